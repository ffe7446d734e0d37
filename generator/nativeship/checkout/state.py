"""The files of a checkout as they are on disk, named by the ids that git gives their content.

Those ids are the same on every system, whatever line ends a checkout has.
"""

import os
import posixpath
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Self

from nativeship.checkout.globs import SUBMODULE
from nativeship.core.git import git, git_output, repository_of
from nativeship.core.layout import SPEC_FILE

RELEASE_VARIABLE = "NATIVESHIP_IS_RELEASE"
"""Set in the build jobs of a release, whose builds are never reused."""
_LINK, _DELETED = "120000", "000000"
_TOOL_FOLDERS = ("node_modules", "__pycache__")
_MARKS_OF_TOOL_FOLDERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


class Checkout:
    """A whole repository at one moment. Paths start at the spec's folder, so some may start with `../`."""

    def __init__(self, root: Path, top: Path) -> None:
        self.root, self.top = root, top
        self._prefix = root.relative_to(top).as_posix()
        self._tool_folders: dict[str, bool] = {}

    @classmethod
    def of(cls, root: Path) -> Self | None:
        """None outside a repository."""
        top = repository_of(root)
        return cls(root.resolve(), top) if top else None

    def name_of(self, path: Path) -> str | None:
        """How an absolute path is named here. None if it is outside the repository."""
        path = Path(os.path.normpath(path))
        if not path.is_relative_to(self.top):
            return None
        return self._from_top(self._as_git_spells(path.relative_to(self.top).as_posix()))

    @cached_property
    def tracked(self) -> dict[str, str]:
        """The mode and object id of each tracked file and submodule, with uncommitted edits."""
        states = {path: state for path, (_, state) in self._index.items()} | self._edits(None)
        return {self._from_top(path): state for path, state in states.items() if state != _DELETED}

    @cached_property
    def commit(self) -> str:
        """Empty before the first commit."""
        return git(self.top, "rev-parse", "--verify", "--quiet", "HEAD") or ""

    @cached_property
    def uncommitted(self) -> frozenset[str]:
        """The tracked files and submodules that differ from the commit."""
        return frozenset(map(self._from_top, self._edits("HEAD") if self.commit else self._index))

    @cached_property
    def committed_or_staged(self) -> frozenset[str]:
        """Every tracked file, those inside submodules too."""
        inner = (f"{path}/{name}" for path, each in self._submodules() for name in each.committed_or_staged)
        own = (
            self._from_top(path)
            for path, (_, state) in self._index.items()
            if not state.startswith(SUBMODULE)
        )
        return frozenset([*own, *inner])

    @cached_property
    def untracked(self) -> frozenset[str]:
        """The files that git neither tracks nor ignores, those inside submodules too."""
        own = self._listed("ls-files", "-z", "--others", "--exclude-standard")
        inner = (f"{path}/{name}" for path, each in self._submodules() for name in each.untracked)
        return frozenset([*own, *inner])

    def others(self, skipped: str = "dist") -> Iterator[str]:
        """Every file that git does not track, but for those of installed tools, `skipped` and any `dist/`."""
        for name in self._listed("ls-files", "-z", "--others", "--directory"):
            if any(each == skipped or _is_output_folder(self.root / each) for each in with_parents(name)):
                continue
            if not (self.root / name).is_dir():
                yield name
            elif not _is_tool_folder(self.root / name):
                for folder, subfolders, files in os.walk(self.root / name):
                    subfolders[:] = [each for each in subfolders if not _is_tool_folder(Path(folder, each))]
                    yield from filter(None, (self.name_of(Path(folder, each)) for each in files))

    def is_ignored(self, name: str) -> bool:
        return git(self.root, "check-ignore", "--quiet", "--", name) is not None

    def belongs_to_a_tool(self, name: str) -> bool:
        """Whether it lies in a virtual environment or the like, which is no part of the project."""
        folder = posixpath.dirname(name)
        if folder not in self._tool_folders:
            is_inside = posixpath.basename(folder) not in ("", "..")
            self._tool_folders[folder] = is_inside and (
                self.belongs_to_a_tool(folder) or _is_tool_folder(self.root / folder)
            )
        return self._tool_folders[folder]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """The known files and folders by their lower-case paths from the top, where case does not count."""
        if git(self.top, "config", "--type=bool", "core.ignoreCase") != "true":
            return {}
        files = (posixpath.normpath(f"{self._prefix}/{name}") for name in ("dist", *self.committed_or_staged))
        return {each.lower(): each for file in files for each in with_parents(file)}

    def _as_git_spells(self, path: str) -> str:
        """Compilers repeat the case of an `#include`, and MSBuild's logs are all in capitals."""
        if not self._spellings or not path:
            return path
        folder, name = posixpath.split(path)
        return self._spellings.get(path.lower()) or posixpath.join(self._as_git_spells(folder), name)

    @cached_property
    def _index(self) -> dict[str, tuple[str, str]]:
        """Git's one-letter flag and the state of each entry, by its path from the top."""
        entries = (entry.partition("\t") for entry in _fields(git_output(self.top, "ls-files", "-zsv")))
        return {path: (state[0], state[2:-2]) for state, _, path in entries}

    def _edits(self, since: str | None) -> dict[str, str]:
        """The state of each file that differs from this commit, or else from the index."""
        options = ["--raw", "-z", "--no-renames", "--ignore-submodules=untracked", *filter(None, [since])]
        fields = _fields(git_output(self.top, "--no-optional-locks", "diff", *options, "--"))
        modes = {path: change.split()[1] for change, path in zip(fields[::2], fields[1::2], strict=True)}
        # Git does not look at a file that is marked assume-unchanged or skip-worktree.
        hidden = {
            path: state
            for path, (flag, state) in self._index.items()
            if (flag.islower() or flag == "S") and (self.top / path).is_file()
        }
        modes |= {path: state.split()[0] for path, state in hidden.items()}
        states = {path: self._unhashed_state(path, mode) for path, mode in modes.items()}
        if files := [path for path, state in states.items() if not state]:
            # Git takes a quoted line as a C string, so that a name may hold a line break.
            quoted = (path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") for path in files)
            names = os.fsencode("".join(f'"{path}"\n' for path in quoted))
            ids = git_output(self.top, "hash-object", "--stdin-paths", paths=names).split()
            states |= {path: f"{modes[path]} {id}" for path, id in zip(files, ids, strict=True)}
        return {path: state for path, state in states.items() if state != hidden.get(path)}

    def _unhashed_state(self, path: str, mode: str) -> str:
        """Empty for an ordinary file."""
        if mode == SUBMODULE and (self.top / path / ".git").exists():
            inner = Checkout(self.top / path, self.top / path)
            edits = inner._edits("HEAD")
            return f"{mode} {inner.commit}{sorted(edits.items()) if edits else ''}"
        if mode == _LINK and (self.top / path).is_symlink():
            return f"{mode} {(self.top / path).readlink().as_posix()}"
        return mode if mode in (_DELETED, SUBMODULE) else ""

    def _submodules(self) -> Iterator[tuple[str, "Checkout"]]:
        for path, (_, state) in self._index.items():
            if state.startswith(SUBMODULE) and (self.top / path / ".git").exists():
                yield self._from_top(path), Checkout(self.top / path, self.top / path)

    def _listed(self, *arguments: str) -> list[str]:
        return [self._from_top(path.rstrip("/")) for path in _fields(git_output(self.top, *arguments))]

    def _from_top(self, path: str) -> str:
        return path if self._prefix == "." else posixpath.relpath(f"/{path}", f"/{self._prefix}")


def is_new_checkout() -> bool:
    """Whether this is a job of the generated workflow, where only the spec's steps change or add files."""
    return os.environ.get("GITHUB_ACTIONS") == "true" and "NATIVESHIP_TOOL" in os.environ


def with_parents(name: str) -> Iterator[str]:
    """A path and the folders on its way. One may be a submodule or a link, which git tracks whole."""
    while posixpath.basename(name) not in (".", ".."):
        yield name
        name = posixpath.dirname(name) or "."
    yield name


def _fields(listing: str) -> list[str]:
    return listing.split("\0")[:-1]


def _is_output_folder(folder: Path) -> bool:
    return folder.name == "dist" and (folder.parent / SPEC_FILE).exists()


def _is_tool_folder(folder: Path) -> bool:
    is_git = folder.name == ".git"
    return (
        is_git
        or folder.name in _TOOL_FOLDERS
        or any(os.path.lexists(folder / each) for each in _MARKS_OF_TOOL_FOLDERS)
    )
