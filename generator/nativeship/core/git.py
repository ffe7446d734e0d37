"""Ask git about the user's repository."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from nativeship.core.findings import Failure

if TYPE_CHECKING:
    from subprocess import CompletedProcess


def repository_of(root: Path) -> Path | None:
    """The top folder of the repository that holds `root`."""
    root = root.resolve()
    return next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), None)


def git_bytes(root: Path, *arguments: str) -> bytes | None:
    """What git printed. None outside a repository, or if the answer is no, as for a tag that does not exist.

    Raises `Failure` if git cannot read the repository: no guard may take that for "nothing to report".
    """
    if not repository_of(root):
        return None
    done = _run(root, arguments)
    if done.returncode:
        git_output(root, "rev-parse", "--git-dir")
    return None if done.returncode else done.stdout


def git(root: Path, *arguments: str) -> str | None:
    output = git_bytes(root, *arguments)
    return None if output is None else os.fsdecode(output).rstrip("\n")


def git_output(root: Path, *arguments: str, paths: bytes = b"") -> str:
    """What git printed, for a command that must succeed. `paths` is its standard input."""
    done = _run(root, arguments, paths)
    if done.returncode:
        advice = "fix what git reports: nativeship needs it to know what belongs to the commit"
        raise Failure.of("git", f"git failed in {root}", help=advice, detail=os.fsdecode(done.stderr).strip())
    return os.fsdecode(done.stdout)


def _run(root: Path, arguments: tuple[str, ...], paths: bytes = b"") -> "CompletedProcess[bytes]":
    import subprocess  # Most runs of `plan` and `generate` never get here.

    try:
        return subprocess.run(["git", *arguments], cwd=root, input=paths, capture_output=True, check=False)
    except FileNotFoundError:
        message = f"{root} is in a git repository, and git is not installed"
        raise Failure.of("git", message, help="install git, and put it on PATH") from None
