"""Which pushes and dispatches publish."""

import re
from collections.abc import Iterator

from nativeship.model.plan import Plan
from nativeship.model.publication import Mode, Publication
from nativeship.plan.ref_filters import passes


def ref_patterns(publication: Publication) -> Iterator[str]:
    """The branch and tag filters as patterns for full refs. A leading `!` stays in front."""
    for folder, patterns in (("heads", publication.branches), ("tags", publication.tags)):
        for pattern in patterns:
            yield f"{'!' * pattern.startswith('!')}refs/{folder}/{pattern.removeprefix('!')}"


def literal_prefix(pattern: str) -> str:
    """The text that every matching ref starts with."""
    return re.split(r"^!|.\?|[*+[\\]", pattern)[0]


def published_by(plan: Plan, event: str, ref: str) -> Mode | None:
    """What a run for this event and ref publishes. A release wins over a snapshot."""
    for publication in sorted(plan.publications.values(), key=lambda each: each.mode != "release"):
        triggered = event == "workflow_dispatch" or (event == "push" and not publication.manual)
        if triggered and passes(ref, ref_patterns(publication)):
            return publication.mode
    return None
