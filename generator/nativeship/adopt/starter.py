"""A first spec for a repository, from its native build and its bindings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from nativeship.adopt import java, python
from nativeship.adopt.bindings import Bindings
from nativeship.adopt.draft import Block, Draft, Entry, Note
from nativeship.adopt.identity import CREDITS, project_entry
from nativeship.adopt.jvm.starter_paths import follow_the_loader
from nativeship.adopt.layers import arrange
from nativeship.adopt.repository import Repository
from nativeship.adopt.variants import DraftVariant, variants_of
from nativeship.core.findings import Failure, listing
from nativeship.facts.backends import CPU
from nativeship.facts.load import load
from nativeship.model.build_system import DetectedProject
from nativeship.registry import BUILD_SYSTEMS, PACKAGE_TYPES

NO_COMMAND = ("false",)
"""Stands for a build that was not found, so that the spec loads and the build fails."""

_CHOOSE_THE_BUILD = {"system", "command"}
_LANGUAGES = (java, python)
_ARCHIVE = Bindings(packages={"downloads": {"type": "archive"}}, registries=["github"])


@dataclass(frozen=True)
class Survey:
    """What a repository's files say, leaving its workflows aside."""

    repository: Repository
    native: DetectedProject | None
    bindings: Sequence[Bindings]

    @property
    def build(self) -> Entry | None:
        """The settings for all variants, or None if nothing in the repository is known to build."""
        settings = {key: value for each in self.bindings for key, value in each.build.items()}
        if settings.keys() & _CHOOSE_THE_BUILD:
            return settings
        if self.native:
            return {**self.native.settings, **settings}
        return {"command": list(NO_COMMAND)} if any(each.is_native for each in self.bindings) else None

    def empty_draft(self) -> Draft:
        """A draft with `project` alone."""
        sources = list(self.bindings)
        if native := self.native:
            shared = ("name", "description", "url", "license", "version_from")
            sources.append(Bindings(**{key: getattr(native, key) for key in shared}))
        return Draft(project=project_entry(self.repository, sources, native.version if native else ""))


def survey(repository: Repository) -> Survey:
    found = (language.find_bindings(repository) for language in _LANGUAGES)
    projects = (system.recognise(repository.root, repository.own_files) for system in BUILD_SYSTEMS.values())
    native = min(filter(None, projects), key=_depth, default=None)
    return Survey(repository, native, list(filter(None, found)))


def _depth(project: DetectedProject) -> tuple[bool, int]:
    """The build nearest the root comes first. A Makefile there often only wraps one that we can drive."""
    return "command" in project.settings, len(PurePosixPath(str(project.settings.get("source", ""))).parts)


def starter_draft(found: Survey) -> Draft:
    """The spec for a repository with no pipeline: what its bindings call for, or an archive."""
    if (build := found.build) is None:
        message = f"found no native build in or below {found.repository.root}"
        advice = "run it at the repository's root, or write matrix.yaml by hand, with `build.command`"
        raise Failure.of("no-build", message, help=advice)
    bindings = [each for each in found.bindings if each.packages] or [_ARCHIVE]
    draft = found.empty_draft()
    # Other bindings need a library, which the wheels' own build does not yield.
    wheels = next((each for each in bindings if each.build.keys() & _CHOOSE_THE_BUILD and bindings[1:]), None)
    others = [each for each in bindings if each is not wheels]
    if wheels:
        build = replace(found, bindings=others).build or {"command": list(NO_COMMAND)}
    draft.backends = (
        {name: dict(each) for name, each in found.native.backends.items()} if found.native else {}
    )
    variants = _variants(others, found.native.default_backend if found.native else CPU)
    if "command" in build and found.native:
        # A Makefile or a `configure` script needs a POSIX shell and compiler.
        posix = load("importing")["systems-that-run-scripts"]
        variants = [each for each in variants if each.axes["os"] in posix or "api" in each.axes]
    draft.packages = {name: _block(entry) for each in others for name, entry in each.packages.items()}
    if wheels:
        arrange(_beside_wheels(variants, build, wheels, draft), draft)
    else:
        draft.build = build
        arrange(variants, draft)
    draft.comments["targets"] = (
        "Lists multiply: try `backend: [cpu, opencl]` or `march: [baseline, x86-64-v3]`."
    )
    draft.notes += [note for each in found.bindings for note in each.notes]
    follow_the_loader(draft, variants, found.repository)
    if build.get("command") == list(NO_COMMAND):
        draft.notes.append(
            Note("found no native build: write `command`, which leaves its libraries in `{out}`")
        )
    _publish(draft, found.repository, [name for each in bindings for name in each.registries])
    return draft


def _beside_wheels(
    libraries: Sequence[DraftVariant], build: Entry, wheels: Bindings, draft: Draft
) -> list[DraftVariant]:
    """Add the wheels' variants and packages. Neither kind of variant gets the other's build."""
    for variant in libraries:
        variant.settings = {**build, **variant.settings}
    added = list(variants_of(wheels.targets))
    for variant in added:
        variant.settings = {**wheels.build, **variant.settings}
        variant.settings["id"] = f"{variant.settings.get('id', '{id}')}-python"
    for name, entry in wheels.packages.items():
        selector = {"variants": {"id": "*-python"}} if PACKAGE_TYPES[entry["type"]].takes_wheels else {}
        draft.packages[name] = Block({**entry, **selector})
    return [*libraries, *added]


def _block(entry: Any) -> Any:
    return Block(entry) if isinstance(entry, Mapping) else entry


def _variants(bindings: Sequence[Bindings], backend: str) -> list[DraftVariant]:
    variants: dict[str, DraftVariant] = {}
    for each in bindings:
        for variant in variants_of(each.targets):
            if variant.axes["backend"] == CPU:
                variant.axes["backend"] = backend
            variants.setdefault(variant.id, variant)
    return list(variants.values())


def _publish(draft: Draft, repository: Repository, registries: Sequence[str]) -> None:
    wanted = list(dict.fromkeys(registries))
    if "central" in wanted and (missing := [key for key in CREDITS if key not in draft.project]):
        keys = listing(f"`{key}`" for key in missing)
        draft.comments["publish"] = f"Add `central` once `project` has {keys}, which Maven Central requires."
        wanted = list(dict.fromkeys("github" if name == "central" else name for name in wanted))
    if "central" in wanted:
        draft.publish["snapshot"] = {"branch": repository.main_branch, "to": "central"}
    if wanted:
        draft.publish["release"] = {
            "tags": repository.release_tags,
            "to": wanted if wanted[1:] else wanted[0],
        }
