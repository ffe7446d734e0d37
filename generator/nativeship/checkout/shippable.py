"""Which of the project's own files may go into a package."""

from collections.abc import Iterable
from pathlib import Path

from nativeship.checkout.state import Checkout, is_new_checkout, with_parents
from nativeship.core.files import named_from
from nativeship.core.findings import Failure, Place

# https://github.com/git-lfs/git-lfs/blob/main/docs/spec.md
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\n"
_LARGEST_LFS_POINTER = 1024


class Shippable:
    """A filter that admits what git tracks, what the spec names, and what this run made.

    `ignored` has the files that it left out. `untracked` and `edited` have those that it admitted although
    the commit does not hold them: they may be tried locally, and not released.
    """

    def __init__(self, root: Path, made: Iterable[str] = ()) -> None:
        """`made` has the files and folders that a build or a job of the spec made, from `root`."""
        self.root, self.checkout = root.resolve(), Checkout.of(root)
        self.made = {self.root / path for path in made}
        self.ignored: set[str] = set()
        self.untracked: set[str] = set()
        self.edited: set[str] = set()

    def admits(self, path: Path, named: bool = False) -> bool:
        """Whether to pack this file. `named` means that the spec names this very file."""
        is_admitted = not self.checkout or self._judge(self.checkout, path.resolve(), named)
        if is_admitted:
            refuse_lfs_pointer(self.root, path)
        return is_admitted

    def _judge(self, checkout: Checkout, path: Path, named: bool) -> bool:
        name = checkout.name_of(path)
        if name in checkout.committed_or_staged:
            self.edited |= checkout.uncommitted.intersection(with_parents(str(name)))
            return True
        if named or is_new_checkout() or not self.made.isdisjoint((path, *path.parents)):
            return True
        if name and name not in checkout.untracked:
            self.ignored.add(name)
            return False
        self.untracked.add(name or path.as_posix())
        return True


def refuse_lfs_pointer(root: Path, path: Path) -> None:
    if (
        path.is_file()
        and path.stat().st_size < _LARGEST_LFS_POINTER
        and path.read_bytes().startswith(_LFS_POINTER)
    ):
        name = named_from(root, path)
        message = f"{name} is a Git LFS pointer, not the file that it stands for"
        raise Failure.of("lfs-pointer", message, Place(name), help="install Git LFS, and run `git lfs pull`")
