"""The tags of the GitHub releases that we make. None of our own matches the usual `v*`."""

from packaging.version import InvalidVersion, Version

from nativeship.plan.version import version_of_tag
from nativeship.publish.model import Run

SNAPSHOT = "snapshot-"
_CHANNEL = "channel"


def tag_of(run: Run, channel: str) -> str:
    """Each snapshot has a tag of its own, since an immutable release never gives its tag back."""
    tag = run.tag or f"{SNAPSHOT}{run.plan.version.python}"
    return f"{_CHANNEL}/{channel}/{tag}" if channel else tag


def channel_of(tag: str) -> str:
    first, *others = tag.split("/")
    return others[0] if first == _CHANNEL and len(others) > 1 else ""


def is_later(other: str, tag: str) -> bool:
    """Whether `other` is a final release of the same series of tags, and of a higher version."""
    theirs, ours = version_of_tag(other), version_of_tag(tag)
    try:
        is_higher = Version(theirs) > Version(ours) and not Version(theirs).is_prerelease
    except InvalidVersion:
        return False
    return is_higher and other.removesuffix(theirs) == tag.removesuffix(ours)
