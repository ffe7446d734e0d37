"""The record of what a build was made from, and whether the checkout still has the same."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from nativeship.checkout.content import content_of
from nativeship.checkout.documentation import is_documentation
from nativeship.checkout.globs import Tree
from nativeship.checkout.state import Checkout
from nativeship.core.findings import listing
from nativeship.core.git import git
from nativeship.plan.fingerprint import digest, digest_of_files
from nativeship.plan.inputs import possible_inputs, source_tree


class BuildSources(NamedTuple):
    """What a build was made from. Paths start at the spec's folder.

    `key` is from `build_keys`. `tracked` has git's id of each file that it read, and `untracked` the SHA-256
    of each other one that it did not make itself. `folders` has a digest of the names in each folder that it
    looked into. Where its reads could not all be seen, `unseen` is a digest of every file that it may have
    read. `history` is set if it asked git about the commit. `made` has the untracked files that it wrote, and
    `unpinned` its downloads that may differ another time.
    """

    key: str
    tracked: Mapping[str, str]
    untracked: Mapping[str, str]
    folders: Mapping[str, str]
    unseen: str = ""
    history: str = ""
    made: tuple[str, ...] = ()
    unpinned: tuple[str, ...] = ()
    reads_everything: bool = False

    @property
    def never_reused(self) -> str | None:
        """Why another build of the same files could give other binaries."""
        return f"it downloads {listing(self.unpinned)} at no fixed version" if self.unpinned else None


class CurrentSources:
    """A checkout, in the terms that `BuildSources` records. Outside a repository nothing is tracked."""

    def __init__(self, root: Path) -> None:
        self.root, self.checkout = root, Checkout.of(root)
        self.tracked = self.checkout.tracked if self.checkout else {}
        self.tree = source_tree(self.checkout) if self.checkout else Tree({})

    @cached_property
    def history(self) -> str:
        if not self.checkout:
            return ""
        tags = git(self.root, "tag", "--points-at", "HEAD")
        return digest([self.checkout.commit, tags, bool(self.checkout.uncommitted)])

    @cached_property
    def children(self) -> Mapping[str, list[str]]:
        """The tracked files and folders in each folder."""
        return children_by_folder(self.tree.files)

    @cached_property
    def _children_but_documentation(self) -> Mapping[str, list[str]]:
        return children_by_folder(possible_inputs(self.tree))

    def unseen(self, reads_everything: bool) -> str:
        paths = sorted(self.tree.files) if reads_everything else possible_inputs(self.tree)
        return digest_of_files(self.tree, paths)

    def folders(self, names: Iterable[str], read: Iterable[str]) -> dict[str, str]:
        """A new page of documentation counts only for a build that reads such pages."""
        children = self.children if any(map(is_documentation, read)) else self._children_but_documentation
        return {name: digest(children.get(name, [])) for name in sorted(names)}

    def changes(self, sources: BuildSources) -> Iterator[str]:
        """How the tracked files differ from those of the build, in words."""
        yield from (path for path, state in sources.tracked.items() if self.tracked.get(path) != state)
        folders = self.folders(sources.folders, sources.tracked)
        yield from (f"the files in {name}/" for name, was in sources.folders.items() if folders[name] != was)
        if sources.unseen and sources.unseen != self.unseen(sources.reads_everything):
            yield "a file that it may have read"
        if sources.history and sources.history != self.history:
            yield "the commit that it asked git about"

    def edited_since(self) -> list[str]:
        """The tracked files that have changed or gone since this object was made."""
        now = checkout.tracked if (checkout := Checkout.of(self.root)) else {}
        return [name for name, state in self.tracked.items() if now.get(name) != state]

    def untracked_changes(self, sources: BuildSources) -> Iterator[str]:
        return (name for name, sha256 in sources.untracked.items() if content_of(self.root / name) != sha256)


def children_by_folder(paths: Iterable[str]) -> dict[str, list[str]]:
    children: dict[str, set[str]] = defaultdict(set)
    for path in paths:
        while posixpath.basename(path) not in (".", ".."):
            is_known = (folder := posixpath.dirname(path) or ".") in children
            children[folder].add(path)
            if is_known:
                break
            path = folder
    return {folder: sorted(names) for folder, names in children.items()}
