"""Names in one part of the spec must be defined in another."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from nativeship.core.findings import Finding, nearest, suggest
from nativeship.core.yamlfile import places_of, texts_in
from nativeship.facts.backends import builtin_backends
from nativeship.facts.cpus import feature_names, features_of
from nativeship.facts.devices import device_named, device_names
from nativeship.facts.registries import builtin_registries
from nativeship.spec.axes import builtin_axes
from nativeship.spec.model import BackendSection, BuildSection, Override, Spec, Target
from nativeship.spec.placeholders import HOLDS_SHELL_CODE, builtin_placeholders, used_names
from nativeship.spec.selector import Selector


def selectors_of(spec: Spec) -> Iterator[Selector]:
    """Every selector that picks among the variants. A target's `exclude` is not one of them."""
    yield from filter(None, (override.match for override in spec.overrides))
    yield from filter(None, (job.variants for job in spec.jobs.values()))
    yield from filter(None, (package.variants for package in spec.packages.values()))
    yield from filter(None, (package.main_variants for package in spec.packages.values()))


def lineage_of(spec: Spec, backend: str) -> tuple[str, ...]:
    """The backend, then what it extends, and so on. A cycle ends where it would repeat."""
    lineage = {backend: None}
    while (entry := spec.backends.get(backend)) and entry.extends and entry.extends not in lineage:
        backend = entry.extends
        lineage[backend] = None
    return tuple(lineage)


def names_used_by_names(spec: Spec) -> dict[str, list[str]]:
    return {name: used_names(" ".join(texts_in(entry))) for name, entry in spec.names.items()}


def check_references(spec: Spec) -> Iterator[Finding]:
    yield from _backends(spec)
    yield from _axes(spec)
    yield from _placeholders(spec)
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
    if circle := _circle({name: [parent] for name, parent in parents.items()}):
        message = f"backend `{circle[0]}` extends itself"
        places = places_of(*(parents[name] for name in circle[1:]))
        yield Finding("backend-cycle", message, places, "remove one `extends` of the circle")


def _circle(uses: Mapping[str, Iterable[str]]) -> list[str]:
    """Names that lead back to the first of them, which ends the list too. Empty if there are none."""
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def _free_axes(spec: Spec) -> list[str]:
    return [axis for target in spec.targets for axis in target.axes]


def _axes(spec: Spec) -> Iterator[Finding]:
    free = _free_axes(spec)
    yield from _taken(free, (*builtin_placeholders(), "exclude"), "a built-in name")
    yield from _taken(spec.names, (*builtin_placeholders(), *free), "a placeholder")
    selectors = [*selectors_of(spec), *filter(None, (target.exclude for target in spec.targets))]
    used = [axis for selector in selectors for clause in selector.all_clauses() for axis in clause.patterns]
    used += [axis for spellings in spec.names.values() for axis in spellings]
    yield from _unknown("axis", used, dict.fromkeys([*builtin_axes(), "id", *free]))
    for name, spellings in spec.names.items():
        if len(spellings) != 1:
            advice = f"write `{name}: {{AXIS: {{VALUE: SPELLING}}}}`"
            yield Finding("invalid-value", f"`{name}` must follow exactly one axis", places_of(name), advice)


def _templates(spec: Spec) -> Iterator[str]:
    """The texts in which every `{name}` must be a placeholder."""
    layers: list[BuildSection | BackendSection | Target | Override] = [
        spec.build,
        *spec.targets,
        *spec.overrides,
    ]
    for layer in (*layers, *filter(None, spec.backends.values())):
        yield from texts_in([value for name, value in layer.settings.items() if name not in HOLDS_SHELL_CODE])
    for package in spec.packages.values():
        yield from texts_in([vars(package), *package.extra_files])
    yield from texts_in([spec.names, *(job.artifact for job in spec.jobs.values())])


def _placeholders(spec: Spec) -> Iterator[Finding]:
    known = dict.fromkeys([*builtin_placeholders(), *_free_axes(spec), *spec.names])
    for template in _templates(spec):
        for name in used_names(template):
            if name not in known:
                advice = suggest(name, known)
                if not nearest(name, known):
                    advice += f"; for the braces themselves, write `{{{{{name}}}}}`"
                message = f"unknown placeholder `{{{name}}}`"
                yield Finding("unknown-placeholder", message, places_of(template), advice)
    if circle := _circle(names_used_by_names(spec)):
        message = f"placeholders stand for each other: {' -> '.join(f'{{{name}}}' for name in circle)}"
        places = places_of(*(name for name in spec.names if name in circle))
        yield Finding("unknown-placeholder", message, places, "spell one of them out")


def _registries(spec: Spec) -> Iterator[Finding]:
    publish = spec.publish
    yield from _taken(publish.registries, builtin_registries(), "a built-in registry")
    used = [name for package in spec.packages.values() for name in package.to or ()]
    used += [name for trigger in (publish.snapshot, publish.release) if trigger for name in trigger.to]
    used += [*publish.size_limits, *publish.parallel_uploads]
    yield from _unknown("registry", used, {**builtin_registries(), **publish.registries})


def _devices(spec: Spec) -> Iterator[Finding]:
    for entry in spec.devices:
        if isinstance(entry, str):
            yield from _unknown("device", [] if device_named(entry) else [entry], device_names())
        elif arches := entry.arches:
            strange = [
                name for name in entry.feature_names if not any(features_of(arch, [name]) for arch in arches)
            ]
            yield from _unknown("feature", strange, feature_names(arches[0]))
