"""GitHub's limits on a workflow. Past them a run fails to start, often with no message."""

from collections.abc import Iterator

import yaml

from nativeship.core.findings import Finding
from nativeship.model.plan import Plan

MAX_BYTES = 512_000
MAX_EXPRESSION = 21_000
MAX_ATTESTED = 1_024
MAX_NODES = 50_000
"""As the YamlObjectReader of actions/runner counts them: parser events, with aliases expanded."""

_HOW_TO_SHRINK = "build fewer variants, give `jobs` fewer `variants`, or move steps into scripts"


def exceeded_limits(plan: Plan, workflow: str) -> Iterator[Finding]:
    def finding(problem: str, advice: str) -> Finding:
        return Finding("workflow-limit", problem, (plan.spec.targets[0].place,), advice)

    subject = f"the workflow for {len(plan.variants)} variants would"
    if (size := len(workflow.encode())) > MAX_BYTES:
        yield finding(f"{subject} take {size:,} bytes, and GitHub's limit is {MAX_BYTES:,}", _HOW_TO_SHRINK)
    elif size > MAX_NODES and (nodes := _nodes(workflow)) > MAX_NODES:
        yield finding(
            f"{subject} hold {nodes:,} YAML nodes, and GitHub's limit is {MAX_NODES:,}", _HOW_TO_SHRINK
        )
    conditions = (line for line in workflow.split("\n") if len(line) > MAX_EXPRESSION)
    if any(line.lstrip(" -").startswith("if:") for line in conditions):
        yield finding(
            f"a job's condition would be longer than the {MAX_EXPRESSION:,} characters that GitHub takes",
            "list fewer jobs under `needs`; a later `stage` waits for them all anyway",
        )


def _nodes(workflow: str) -> int:
    total = 0
    anchored: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in iter(yaml.CBaseLoader(workflow).get_event, None):
        total += anchored[event.anchor] if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            anchored[anchor] = total - start + 1
    return total
