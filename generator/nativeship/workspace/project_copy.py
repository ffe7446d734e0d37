"""A clean copy of the project, for a build backend to work in.

Backends pack whatever lies in the source folder, and reuse their `build/` folder. In a copy they see
neither leftovers nor the files that git ignores.
"""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from nativeship.core.git import git, git_bytes
from nativeship.model.layout import BUILD_DIR
from nativeship.workspace.workspace import remove_folder


def repository_top(root: Path) -> Path:
    return Path(git(root, "rev-parse", "--show-toplevel") or root).resolve()


def project_files(root: Path) -> list[str]:
    """The files that a backend may see, from the top of the repository."""
    top = repository_top(root)
    output = (root.resolve() / BUILD_DIR).parent.relative_to(top)
    tracked = git_bytes(top, "ls-files", "-z", "--recurse-submodules")
    if tracked is None:
        paths: Iterable[str] = (path.relative_to(top).as_posix() for path in top.rglob("*"))
    else:
        others = git_bytes(top, "ls-files", "-z", "--others", "--exclude-standard") or b""
        paths = os.fsdecode(tracked + others).split("\0")
    present = (path for path in paths if (top / path).is_symlink() or (top / path).is_file())
    return sorted({path for path in present if not Path(path).is_relative_to(output)})


def copy_project(root: Path, files: Iterable[str], target: Path) -> Path:
    """Copy these files of the repository to `target`. Returns the copy of `root`."""
    top = repository_top(root)
    remove_folder(target)
    target.mkdir(parents=True)
    for path in files:
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(top / path, target / path, follow_symlinks=False)
    # Backends ask git for the version and for the list of files.
    if repository := git(top, "rev-parse", "--absolute-git-dir"):
        (target / ".git").write_bytes(os.fsencode(f"gitdir: {repository}\n"))
    return target / root.resolve().relative_to(top)
