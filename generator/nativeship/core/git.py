"""Ask git about the user's repository."""

import os
from pathlib import Path


def git_bytes(root: Path, *arguments: str) -> bytes | None:
    """What git printed, or None if it failed, is missing or `root` is in no repository."""
    import subprocess  # Most runs of `plan` and `generate` never get here.

    try:
        done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=False)
    except FileNotFoundError:
        return None
    return done.stdout if done.returncode == 0 else None


def git(root: Path, *arguments: str) -> str | None:
    output = git_bytes(root, *arguments)
    return None if output is None else os.fsdecode(output).rstrip("\n")
