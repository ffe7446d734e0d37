"""What the workflow must know about the repository that holds the spec."""

import re
from collections.abc import Iterator
from pathlib import Path

from nativeship.core.findings import Finding, Place
from nativeship.core.git import git
from nativeship.core.layout import SPEC_FILE
from nativeship.model.generated import MARK, is_generated
from nativeship.plan.generated import Location

# GitHub's actions read paths as globs, and cache keys may have no comma.
_USABLE_FOLDER = re.compile(r"[\w.][\w. +@/-]*")
_LFS_ATTRIBUTE = re.compile(rb"^[^#\n]*\sfilter=lfs\b", re.MULTILINE)
_SOURCE_OF_WORKFLOW = re.compile(rf"{MARK} from (.*{re.escape(SPEC_FILE)})\.")


def uses_lfs(location: Location) -> bool:
    """Whether the repository, or a submodule that is checked out, keeps files in Git LFS."""
    repository = location.repository
    # These two count before they are committed, so that the first `generate` is already right.
    names = {".gitattributes", location.from_repository(".gitattributes")}
    if (repository / ".git").exists():
        tracked = git(repository, "ls-files", "-z", "--recurse-submodules", ":(glob)**/.gitattributes")
        names.update((tracked or "").split("\0"))
    files = filter(Path.is_file, (repository / name for name in names))
    return any(_LFS_ATTRIBUTE.search(file.read_bytes()) for file in files)


def location_faults(location: Location) -> Iterator[Finding]:
    """The reasons why a spec in this folder can have no workflow."""
    place, folder = (Place(SPEC_FILE),), location.folder
    if not _USABLE_FOLDER.fullmatch(folder):
        message = f"GitHub's actions would misread the path `{folder}`"
        advice = "move the project to a folder whose path has only letters, digits, spaces and `._+@-`"
        yield Finding("invalid-value", message, place, advice)
    workflow = location.repository / location.from_repository(location.workflow)
    source = is_generated(workflow) and _SOURCE_OF_WORKFLOW.search(workflow.read_text("utf-8", "replace"))
    if (
        source
        and source[1] != location.from_repository(SPEC_FILE)
        and (location.repository / source[1]).exists()
    ):
        message = f"{source[1]} already has the workflow name `{location.name}`"
        yield Finding("name-taken", message, place, "rename one of the two folders")
