"""A clean copy of the project, for a build backend to work in.

Backends pack whatever lies in the source folder, and reuse their `build/` folder. In a copy they see
no leftovers, no file that git ignores, and none of nativeship's own.
"""

import os
import posixpath
import shutil
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from nativeship.checkout.shippable import Shippable
from nativeship.core.git import repository_of
from nativeship.core.layout import DESCRIPTORS_DIRS
from nativeship.model.generated import is_generated
from nativeship.model.layout import BUILD_DIR
from nativeship.workspace.git_copy import copy_git_folder, hide_left_out
from nativeship.workspace.workspace import remove_folder

OUTPUT_FOLDER = posixpath.dirname(BUILD_DIR)


def project_files(shippable: Shippable) -> list[str]:
    """The files and links of the whole repository that may ship, from the spec's folder."""
    root, checkout = shippable.root, shippable.checkout
    if checkout:
        names = {*checkout.committed_or_staged, *checkout.others()}
    else:
        names = {path.relative_to(root).as_posix() for path in root.rglob("*")}

    def may_ship(name: str) -> bool:
        if _is_ours(root, name):
            return False
        if (root / name).is_symlink():
            return not checkout or name in checkout.committed_or_staged
        return (root / name).is_file() and shippable.admits(root / name)

    return sorted(name for name in names if not name.startswith(f"{OUTPUT_FOLDER}/") and may_ship(name))


def _is_ours(root: Path, name: str) -> bool:
    """Whether it is a generated file, or the copy of the tool that `init` vendors."""
    path = PurePosixPath(name)
    is_among_ours = not set(DESCRIPTORS_DIRS).isdisjoint(path.parts)
    return path.match("nativeship-*.whl") or (is_among_ours and is_generated(root / name))


def copy_project(root: Path, files: Iterable[str], target: Path) -> Path:
    """Copy these files, so that `target` is the top of the repository. Returns the copy of `root`."""
    top = repository_of(root)
    copy = target / root.resolve().relative_to(top or root.resolve())
    remove_folder(target)
    copy.mkdir(parents=True)
    folders: set[Path] = set()
    for name in files:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(root / name, copy / name, follow_symlinks=False)
        folders.update(Path(os.path.normpath(copy / name)).relative_to(target).parents[:-1])
    if top:
        copy_git_folder(top, target, target / ".git")
        hide_left_out(top, target)
        for number, folder in enumerate(each for each in sorted(folders) if (top / each / ".git").exists()):
            copy_git_folder(top / folder, target / folder, target / ".git" / "modules" / str(number))
    return copy
