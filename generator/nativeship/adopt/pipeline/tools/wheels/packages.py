"""The Python projects that a pipeline builds wheels from, and their packages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from packaging.utils import canonicalize_name

from nativeship.adopt.draft import Entry, Note
from nativeship.adopt.pipeline.model import Build
from nativeship.adopt.python import compiled_bindings
from nativeship.adopt.starter import Survey


def survey_of_wheels(builds: Iterable[Build], survey: Survey) -> Survey:
    """The survey with the Python project that the pipeline builds, in place of the one nearest the root."""
    if not (folders := list(_by_folder(builds))):
        return survey
    others = [each for each in survey.bindings if "python" not in each.packages]
    return replace(survey, bindings=[*others, compiled_bindings(survey.repository, folders[0])])


def wheel_packages(
    builds: Sequence[Build], survey: Survey, has_sdist: bool, notes: list[Note]
) -> Iterator[tuple[str, Entry, list[Build]]]:
    """Each package's name, its entry and the builds that it holds."""
    project = survey_of_wheels(builds, survey).empty_draft().project["name"]
    for index, (folder, members) in enumerate(_by_folder(builds).items()):
        name = canonicalize_name(compiled_bindings(survey.repository, folder).name or project)
        named = {"distribution": name} if name != project else {}
        yield name if index else "python", {"type": "wheel", **named}, _without_clashes(members, notes)
        if has_sdist:
            source = {"from": folder} if folder != "." else {}
            yield f"{name}-sdist" if index else "sdist", {"type": "sdist", **named, **source}, []


def _without_clashes(builds: Sequence[Build], notes: list[Note]) -> list[Build]:
    """Of builds whose wheels would have one name, the first. A step may have renamed the others'."""
    kept: list[Build] = []
    for build in builds:
        if rival := next((each for each in kept if _wheels(each) & _wheels(build)), None):
            advice = "give it a package with its own `distribution`, and drop `publish: false`"
            notes.append(
                Note(f"`{build.variant.id}` names its wheels as `{rival.variant.id}`: {advice}", build.place)
            )
        else:
            kept.append(build)
    return kept


def _wheels(build: Build) -> set[tuple[object, ...]]:
    """For each of its wheels, what decides the file's name."""
    axes, settings = build.variant.axes, build.variant.settings
    platform = [value for name, value in axes.items() if name not in ("backend", "march")]
    return {
        (python, *platform, settings.get("glibc"), settings.get("macos")) for python in build.variant.pythons
    }


def _by_folder(builds: Iterable[Build]) -> dict[str, list[Build]]:
    """The folder with the most builds comes first."""
    groups: dict[str, list[Build]] = {}
    for build in (each for each in builds if each.makes_wheels and not each.left_out):
        groups.setdefault(build.variant.settings.get("source", "."), []).append(build)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))
