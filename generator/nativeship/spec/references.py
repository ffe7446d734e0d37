"""Names in one part of the spec must be defined in another."""

from collections.abc import Collection, Iterable, Iterator

from nativeship.core.findings import Finding, suggest
from nativeship.core.yamlfile import places_of
from nativeship.facts.backends import builtin_backends
from nativeship.facts.cpus import feature_names, features_of
from nativeship.facts.devices import device_named, device_names
from nativeship.facts.registries import builtin_registries
from nativeship.spec.axes import BUILTIN_AXES
from nativeship.spec.model import Spec
from nativeship.spec.packages import Jar
from nativeship.spec.selector import Selector

BUILTIN_PLACEHOLDERS = (
    *BUILTIN_AXES,
    "id",
    "classifier",
    "resolved-march",
    "name",
    "version",
    "build",
    "out",
)


def selectors_of(spec: Spec) -> Iterator[Selector]:
    """Every selector that picks among the variants. A target's `exclude` is not one of them."""
    yield from (override.match for override in spec.overrides)
    yield from filter(None, (job.variants for job in spec.jobs.values()))
    yield from filter(None, (package.variants for package in spec.packages.values()))
    yield from filter(None, (package.main for package in spec.packages.values() if isinstance(package, Jar)))


def lineage_of(spec: Spec, backend: str) -> tuple[str, ...]:
    """The backend, then what it extends, and so on. A cycle ends where it would repeat."""
    lineage = {backend: None}
    while (entry := spec.backends.get(backend)) and entry.extends and entry.extends not in lineage:
        backend = entry.extends
        lineage[backend] = None
    return tuple(lineage)


def check_references(spec: Spec) -> Iterator[Finding]:
    yield from _backends(spec)
    yield from _axes(spec)
    yield from _registries(spec)
    yield from _devices(spec)


def _unknown(kind: str, used: Iterable[str], known: Collection[str]) -> Iterator[Finding]:
    for name in used:
        if name not in known:
            yield Finding(
                f"unknown-{kind}", f"unknown {kind} `{name}`", places_of(name), suggest(name, known)
            )


def _taken(names: Iterable[str], taken: Collection[str], kind: str) -> Iterator[Finding]:
    for name in names:
        if name in taken:
            yield Finding("name-taken", f"`{name}` is already {kind}", places_of(name), "choose another name")


def _backends(spec: Spec) -> Iterator[Finding]:
    parents = {name: entry.extends for name, entry in spec.backends.items() if entry and entry.extends}
    used = [*parents.values(), *(name for target in spec.targets for name in target.backend)]
    yield from _unknown("backend", used, {**builtin_backends(), **spec.backends})
    for name, parent in parents.items():
        if parents.get(lineage_of(spec, name)[-1]) == name:
            message = f"backend `{name}` extends itself"
            yield Finding("backend-cycle", message, places_of(parent), "remove one `extends` of the circle")


def _axes(spec: Spec) -> Iterator[Finding]:
    free = [axis for target in spec.targets for axis in target.axes]
    yield from _taken(free, (*BUILTIN_PLACEHOLDERS, "exclude"), "a built-in name")
    yield from _taken(spec.names, (*BUILTIN_PLACEHOLDERS, *free), "a placeholder")
    selectors = [*selectors_of(spec), *filter(None, (target.exclude for target in spec.targets))]
    used = [axis for selector in selectors for clause in selector.all_clauses() for axis in clause.patterns]
    used += [axis for spellings in spec.names.values() for axis in spellings]
    yield from _unknown("axis", used, dict.fromkeys([*BUILTIN_AXES, "id", *free]))
    for name, spellings in spec.names.items():
        if len(spellings) != 1:
            advice = f"write `{name}: {{AXIS: {{VALUE: SPELLING}}}}`"
            yield Finding("invalid-value", f"`{name}` must follow exactly one axis", places_of(name), advice)


def _registries(spec: Spec) -> Iterator[Finding]:
    publish = spec.publish
    yield from _taken(publish.registries, builtin_registries(), "a built-in registry")
    used = [name for package in spec.packages.values() for name in package.to or ()]
    used += [name for trigger in (publish.snapshot, publish.release) if trigger for name in trigger.to]
    yield from _unknown(
        "registry", [*used, *publish.size_limits], {**builtin_registries(), **publish.registries}
    )


def _devices(spec: Spec) -> Iterator[Finding]:
    for entry in spec.devices:
        if isinstance(entry, str):
            yield from _unknown("device", [] if device_named(entry) else [entry], device_names())
        elif arches := entry.arches:
            strange = [
                name for name in entry.feature_names if not any(features_of(arch, [name]) for arch in arches)
            ]
            yield from _unknown("feature", strange, feature_names(arches[0]))
