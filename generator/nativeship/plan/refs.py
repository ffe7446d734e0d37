"""Which pushes and dispatches publish."""

import re
from collections.abc import Iterator

from nativeship.model.plan import Plan
from nativeship.model.publication import Mode, Publication
from nativeship.plan.ref_filters import passes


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
        if triggered and passes(ref, ref_patterns(publication)):
            return publication.mode
    return None
