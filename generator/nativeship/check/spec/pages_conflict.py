"""`pages` is a destination, and another workflow deploys the repository's Pages site too.

Each deployment replaces the whole site, so the Python index and the other site would erase each other.
Deploy the other site elsewhere, or remove `pages` from `to`.
"""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import Node, places_of, read_yaml
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.nodes import table_at, tables_in, text_at
from nativeship.model.plan import Plan
from nativeship.plan.generated import WORKFLOWS_DIR, Location
from nativeship.plan.graph import pages_job

RULE = "pages-conflict"

# Actions that deploy Pages, each with the input that sends the site to another repository.
_ACTIONS = {
    "actions/deploy-pages": "",
    "peaceiris/actions-gh-pages": "external_repository",
    "jamesives/github-pages-deploy-action": "repository-name",
    "crazy-max/ghaction-github-pages": "repo",
}
_COMMANDS = re.compile(
    r"^[^#\n]*\b(mkdocs gh-deploy|(mike deploy|ghp-import)\b.* (--push|-[a-z]*p[a-z]*)\b"
    r"|git push\b.*\bgh-pages\b)",
    re.MULTILINE,
)


def check(plan: Plan, root: Path) -> Iterator[Finding]:
    our_jobs = set(filter(None, map(pages_job, plan.publications.values())))
    if not our_jobs:
        return
    triggers = filter(None, [plan.spec.publish.release, plan.spec.publish.snapshot])
    in_spec = places_of(*(name for trigger in triggers for name in trigger.to if name == "pages"))
    location = Location.of(root)
    sources = Sources(location.repository)
    for workflow in sources.names(f"{WORKFLOWS_DIR}/*.y*ml"):
        path = location.from_spec(workflow)
        jobs = table_at(sources.parsed(partial(_read, path), workflow), "jobs")
        for name, job in jobs.items():
            is_ours = path == location.pages_workflow or (path == location.workflow and name in our_jobs)
            if not is_ours and _deploys_pages(job):
                message = (
                    f"job `{name}` of {workflow} deploys Pages too, and each deployment replaces the site"
                )
                advice = "deploy that site elsewhere, or remove `pages` from `to`"
                yield Finding(RULE, message, (*in_spec[:1], *places_of(name)), advice)


def _read(shown_as: str, path: Path, _: str) -> Node:
    return read_yaml(path, shown_as)


def _deploys_pages(job: Node) -> bool:
    keys = table_at(job)
    if "uses" in keys:
        # A reusable workflow may be in another repository, so its permissions are all that we can see.
        return text_at(table_at(job, "permissions"), "pages") == "write"
    for step in tables_in(keys.get("steps")):
        action = (text_at(step, "uses") or "").partition("@")[0].lower()
        if action in _ACTIONS and _ACTIONS[action] not in table_at(step, "with"):
            return True
        if _COMMANDS.search(text_at(step, "run") or ""):
            return True
    return False
