"""The tags of the GitHub releases that we make."""

import re

from packaging.version import InvalidVersion, Version

from nativeship.plan.version import version_of_tag
from nativeship.publish.model import Run

SNAPSHOT = "snapshot-"
_PRERELEASE = r"(?:a|alpha|b|beta|m|milestone|rc|pre|preview|dev)[._-]?\d*"
_VERSION_TAG = rf"(?:.*?[-_/v])??\d+(?:\.\d+)*(?:[._-]?(?:{_PRERELEASE}|post\d+))*"


def tag_of(run: Run, channel: str) -> str:
    """Each snapshot has a tag of its own, since the tag of an immutable release cannot be reused."""
    tag = run.tag or f"{SNAPSHOT}{run.plan.version.python}"
    return run.plan.spec.publish.channel_tag.format(tag=tag, channel=channel) if channel else tag


def channel_of(tag: str, template: str) -> str:
    """The channel that a release belongs to, even one that the spec no longer has. Empty if it has none.

    Tags of the default form count under any template. In `v1.0-rc1`, `rc1` is not a channel.
    """
    channel = rf"(?!(?:{_PRERELEASE}|post\d+|\d+)$)([\w.+-]+)"
    pattern = re.escape(template).replace(r"\{tag\}", _VERSION_TAG).replace(r"\{channel\}", channel)
    found = re.fullmatch(r"channel/([^/]+)/.+", tag) or re.fullmatch(pattern, tag, re.IGNORECASE)
    return found[1] if found else ""


def is_prerelease(version: str) -> bool:
    return bool(re.search(rf"\d[._-]?{_PRERELEASE}$", version, re.IGNORECASE))


def is_later(other: str, tag: str) -> bool:
    """Whether `other` is a final release of the same series of tags, and of a higher version."""
    theirs, ours = version_of_tag(other), version_of_tag(tag)
    try:
        is_higher = Version(theirs) > Version(ours) and not Version(theirs).is_prerelease
    except InvalidVersion:
        return False
    return is_higher and other.removesuffix(theirs) == tag.removesuffix(ours)
