"""A git folder for a copy of a repository.

Backends ask git for the version and the list of files, and some run `git submodule update`. With the
checkout's own git folder, that command would move each submodule's work tree to the copy.

https://git-scm.com/docs/gitrepository-layout
"""

import os
import shutil
from pathlib import Path

from nativeship.core.git import git_output

_COPIED = ("HEAD", "config", "index", "sharedindex.*", "info", "packed-refs", "refs", "reftable", "shallow")


def copy_git_folder(repository: Path, copy: Path, git_folder: Path) -> None:
    """Make `copy` a repository with the same refs and index. It borrows the objects."""
    printed = git_output(repository, "rev-parse", "--git-common-dir", "--git-dir")
    common, own = ((repository / line).resolve() for line in printed.splitlines())
    (git_folder / "objects" / "info").mkdir(parents=True)
    (git_folder / "objects" / "info" / "alternates").write_bytes(os.fsencode(f"{common / 'objects'}\n"))
    # A linked worktree has its own HEAD and index.
    for folder in dict.fromkeys([common, own]):
        for path in (path for pattern in _COPIED for path in folder.glob(pattern)):
            if path.is_dir():
                shutil.copytree(path, git_folder / path.name, dirs_exist_ok=True)
            else:
                shutil.copy2(path, git_folder)
    for name, value in {"core.bare": "false", "core.worktree": _relative(copy, git_folder)}.items():
        git_output(repository, "config", "--file", str(git_folder / "config"), name, value)
    if git_folder.parent != copy:
        (copy / ".git").write_bytes(os.fsencode(f"gitdir: {_relative(git_folder, copy)}\n"))


def hide_left_out(repository: Path, copy: Path) -> None:
    """Have git overlook the tracked files that were not copied, or `git describe` would say `-dirty`."""
    deleted = git_output(copy, "ls-files", "-z", "--deleted").split("\0")[:-1]
    if left_out := "".join(f"{name}\0" for name in deleted if (repository / name).is_file()):
        git_output(copy, "update-index", "--skip-worktree", "-z", "--stdin", paths=os.fsencode(left_out))


def _relative(path: Path, start: Path) -> str:
    return Path(os.path.relpath(path, start)).as_posix()
