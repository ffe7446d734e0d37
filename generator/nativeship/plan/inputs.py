"""The tracked files that a variant's build may read."""

import os
from collections.abc import Sequence
from pathlib import Path

from nativeship.core.git import git_bytes
from nativeship.plan.model import Variant


def input_globs(variant: Variant) -> tuple[str, ...]:
    """Empty if the spec does not narrow them. The `prepare` script is always an input."""
    settings = variant.settings
    return (*settings.inputs, *filter(None, [settings.prepare])) if settings.inputs else ()


def pathspecs(globs: Sequence[str]) -> list[str]:
    return [f":(glob){glob}" for glob in globs]


def tracked_files(root: Path, globs: Sequence[str] = ()) -> dict[str, str] | None:
    """Mode and object id by path, for the files and submodules that match. None outside a repository."""
    listing = git_bytes(root, "ls-files", "--stage", "-z", "--", *pathspecs(globs))
    if listing is None:
        return None
    entries = (entry.partition("\t") for entry in os.fsdecode(listing).split("\0") if entry)
    return {path: state for state, _, path in entries}
