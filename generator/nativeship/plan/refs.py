"""Which pushes and dispatches publish, by GitHub's rules for branch and tag filters."""

import re
from collections.abc import Iterator

from nativeship.plan.model import Mode, Plan, Publication

_SPECIAL = r"\*\*/?|[*?+]|\[\w[\w-]*\]|\\."
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}


def ref_patterns(publication: Publication) -> Iterator[str]:
    """Its filters, for whole refs. A leading `!` stays in front."""
    for folder, patterns in (("heads", publication.branches), ("tags", publication.tags)):
        for pattern in patterns:
            yield f"{'!' * pattern.startswith('!')}refs/{folder}/{pattern.removeprefix('!')}"


def literal_prefix(pattern: str) -> str:
    """What every ref that matches starts with."""
    return re.split(r"^!|.\?|[*+[\\]", pattern)[0]


def published_by(plan: Plan, event: str, ref: str) -> Mode | None:
    """What a run for this event publishes. Where both would, it is a release."""
    for publication in sorted(plan.publications.values(), key=lambda each: each.mode != "release"):
        triggered = event == "workflow_dispatch" or (event == "push" and not publication.manual)
        if triggered and _matches(publication, ref):
            return publication.mode
    return None


def _matches(publication: Publication, ref: str) -> bool:
    """The last pattern that matches decides."""
    matching = [each for each in ref_patterns(publication) if re.fullmatch(_regex(each.lstrip("!")), ref)]
    return bool(matching) and not matching[-1].startswith("!")


def _regex(pattern: str) -> str:
    """`?` and `+` repeat what stands before them, as in a regular expression."""
    parts: list[str] = []
    for token in re.findall(rf"{_SPECIAL}|.", pattern):
        if token in ("?", "+"):
            parts[-1] = f"(?:{parts[-1]}){token}"
        elif token.startswith("[") and token.endswith("]"):
            parts.append(_one_of(token[1:-1]))
        else:
            parts.append(_WILDCARDS.get(token) or re.escape(token[-1]))
    return "".join(parts)


def _one_of(ranges: str) -> str:
    spans = re.findall(r"(\w)(?:-(\w))?", ranges)
    return "[" + "".join(f"{first}-{max(first, last)}" for first, last in spans) + "]"
