"""When and where snapshots and releases are published."""

from collections.abc import Mapping

from nativeship.facts.registries import Registry, builtin_registries
from nativeship.model.publication import Mode, Publication
from nativeship.plan.version import DEFAULT_TAGS
from nativeship.spec.publishing import Publish, Trigger

PAGES_DIR = "dist/pages"
RECORD_DIR = "dist/publishing"
_DEFAULT_BRANCHES = ("main",)


def plan_registries(publish: Publish) -> dict[str, Registry]:
    own = {
        name: Registry(
            name,
            entry.type,
            entry.url,
            read_url=entry.read_url,
            pypi_rules=entry.pypi_rules,
            write_only=entry.write_only,
        )
        for name, entry in publish.registries.items()
    }
    return {
        name: registry._replace(
            size_limit=int(publish.size_limits.get(name, 0)),
            parallel_uploads=int(publish.parallel_uploads.get(name, 0)),
        )
        for name, registry in {**builtin_registries(), **own}.items()
    }


def plan_publications(publish: Publish, registries: Mapping[str, Registry]) -> dict[Mode, Publication]:
    triggers: dict[Mode, Trigger | None] = {"snapshot": publish.snapshot, "release": publish.release}
    return {mode: _publication(mode, trigger, registries) for mode, trigger in triggers.items() if trigger}


def needs_record_artifact(publication: Publication) -> bool:
    """Whether the workflow must save Central's deployment id, because no GitHub release stores it."""
    types = {registry.type for registry in publication.registries}
    return publication.mode == "release" and "central" in types and not types & {"github", "pages"}


def _publication(mode: Mode, trigger: Trigger, registries: Mapping[str, Registry]) -> Publication:
    branches, tags = trigger.branch, trigger.tags
    if not branches and not tags:
        branches, tags = (_DEFAULT_BRANCHES, ()) if mode == "snapshot" else ((), DEFAULT_TAGS)
    return Publication(
        mode=mode,
        branches=branches,
        tags=tags,
        manual=trigger.manual,
        environment=trigger.environment or mode,
        condition=trigger.if_,
        registries=tuple(registries[name] for name in dict.fromkeys(trigger.to)),
    )
