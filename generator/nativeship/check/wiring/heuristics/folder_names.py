"""Check a path against the folder names in a repository's layout, build files and steps."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, takewhile

from nativeship.check.wiring.heuristics.loaders import likely_loader_files
from nativeship.check.wiring.heuristics.mentions import is_in_a_file, later_texts, mentions
from nativeship.check.wiring.naming import is_a_typo, traits_of
from nativeship.check.wiring.trace.gradle import GRADLE_BUILD_FILES, resource_folder
from nativeship.facts.wiring import listed
from nativeship.formats.holes import is_literal
from nativeship.formats.paths import Glob, glob_of, is_outside, shown
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import Effect, Opaque, Step

_SET_BUILD_FOLDERS = ("CMakePresets.json", "Makefile", "justfile")
_PROJECT_FILES = (*GRADLE_BUILD_FILES, "CMakeLists.txt", "Cargo.toml", "pom.xml", "pyproject.toml")
_OUTPUTS = {"build": GRADLE_BUILD_FILES, "target": ("Cargo.toml", "pom.xml")}
"""The output folders of builds, each with the build files that it lies beside."""


def unusual_folder(folder: Glob, sources: Sources) -> str | None:
    """The first folder of the path that the checkout lacks, and that no build tool makes by default."""
    if is_outside(folder) or ":" in "".join(folder[:1]):
        return None
    above_outputs = takewhile(lambda each: each[1] not in _OUTPUTS, enumerate(folder, 1))
    absent = (name for depth, name in above_outputs if not sources.locate(folder[:depth]))
    name = next((each for each in absent if each.lower() not in listed("words", "usual-folders")), None)
    return name if name and traits_of(name).rest and not sources.submodule_at(folder) else None


def may_be_made(name: str, reader: Step, sources: Sources) -> bool:
    """Whether another step of the job, a script or a build file may name the folder."""
    return (
        mentions(_job_text(reader), name)
        or any(each.runs_a_missing_script for each in reader.leg.all(Opaque))
        or is_in_a_file(name, "build", sources)
        or not sources.names_of("build")
    )


def _job_text(reader: Step) -> str:
    """The settings and the other steps of the reader's job, with the scripts that they run."""
    leg, job = reader.leg, reader.leg.job
    steps = (each for each in job.steps if each is not reader.table)
    others = [value for step in steps for key, value in step.items() if key not in ("id", "name")]
    settings = str([others, leg.row, job.table.get("env"), job.workflow.table.get("env"), job.defaults])
    return "\n".join([settings.replace("\\n", " "), *(each.text for each in leg.all(Opaque))])


def moved_folder(path: Glob, reader: Step, sources: Sources) -> Glob | None:
    """The path that was meant, if this one leads through a folder that the repository has elsewhere."""
    depth = sources.depth_of(path)
    if len(path) < depth + 2 or is_outside(path[: depth + 2]) or sources.submodule_at(path):
        return None
    parent, (missing, child, *rest) = path[:depth], path[depth:]
    is_usual = missing in _OUTPUTS or missing.lower() in listed("words", "usual-folders") - {"src"}
    if is_usual or _may_start_a_path(missing, reader):
        return None
    # A module that its parent lists may be generated.
    makers = [*_SET_BUILD_FOLDERS, *(shown((*parent, name)) for name in _PROJECT_FILES if parent)]
    if any(mentions(sources.searchable_text(each), missing) for each in makers):
        return None
    if parent and _is_in_a_build_file((*parent, missing, child), sources):
        return None
    # The folder may have moved into another one.
    inside = f"/{shown((missing, child))}/"
    if deeper := next((name for name in sources.all_names if inside in name), None):
        return glob_of(deeper.partition(inside)[0]) + path[depth:]
    # Or its contents may have moved up into its parent.
    is_a_project = not parent or any(sources.file((*parent, name)) for name in _PROJECT_FILES)
    is_its_output = is_a_project and child in (*_OUTPUTS, "dist", "wheelhouse")
    fits_in_parent = is_its_output or sources.locate((*parent, child, *rest[:1]))
    if fits_in_parent and not _is_in_a_build_file((missing, child), sources):
        return (*parent, child, *rest)
    return None


def _may_start_a_path(name: str, reader: Step) -> bool:
    """Whether the job's other steps have a path that starts with the name, or run an unseen script."""
    is_named = re.search(rf"(?<![\w.-])(?<![a-z]/){re.escape(name)}(?![\w-])", _job_text(reader))
    return bool(is_named) or any(each.runs_a_missing_script for each in reader.leg.all(Opaque))


def _is_in_a_build_file(path: Glob, sources: Sources) -> bool:
    return any(shown(path) in text for _, text in sources.texts("build"))


def corrected_path(effect: Effect, path: Glob, sources: Sources) -> Glob | None:
    """The path that a step meant to fill, if one of its segments is a typo that nothing else repeats."""
    for at, name in enumerate(path):
        if not is_literal(name) or sources.locate(path[: at + 1]):
            continue
        candidates = chain(_names_in_layout(path, at, sources), _names_in_texts(effect, path, at, sources))
        right = next((each for each in candidates if is_a_typo(name, each)), None)
        if right and not _is_segment_mentioned(effect, path, at, sources):
            return (*path[:at], right, *path[at + 1 :])
    return None


def _names_in_layout(path: Glob, at: int, sources: Sources) -> Iterator[str]:
    """The names that the repository or the usual layout has for the segment `path[at]`."""
    parent = path[:at]
    if parent[-2:-1] == ("src",):
        yield from sorted(listed("words", "packed-folders"))
    for name, files in _OUTPUTS.items():
        if any(sources.file((*parent, each)) for each in files):
            yield name
    for sibling in sources.folders_in(parent) if path[at + 1 :] else ():
        if sources.locate((*parent, sibling, path[at + 1])):
            yield sibling


def _names_in_texts(effect: Effect, path: Glob, at: int, sources: Sources) -> Iterator[str]:
    """The names that the workflow and the build's files have beside the neighbour of `path[at]`."""
    if path[1:] and path[at] not in listed("words", "packed-folders"):
        neighbour = f"{path[at - 1]}/" if at else f"/{path[1]}"
        starts_the_jar = resource_folder(path) == path[:at]
        texts = texts_that_may_name(effect, path, at, sources, only_loaders=True)
        for text in chain([sources.text(effect.job.place.file)], texts):
            if starts_the_jar:
                yield from re.findall(r'"/([\w.-]+)["/]', text)  # A loader's path starts here.
            yield from _names_beside(neighbour, text)


@cache
def _names_beside(neighbour: str, text: str) -> list[str]:
    """The names in the text that follow the neighbour `parent/`, or come before `/child`."""
    pieces = text.split(neighbour)
    if neighbour.endswith("/"):
        return sorted({re.split(r"[^\w.-]", each[:80], maxsplit=1)[0] for each in pieces[1:]})
    return sorted({re.split(r"[^\w.-]", each[-80:])[-1] for each in pieces[:-1]})


def texts_that_may_name(
    effect: Effect, path: Glob, at: int, sources: Sources, only_loaders: bool = False
) -> Iterator[str]:
    """The texts that may name `path[at]`: later steps, build files and, inside a jar, the sources."""
    yield from (text for step, text in later_texts(effect) if step is not effect.step)
    yield from (text for _, text in sources.texts("jvm-build"))
    if not listed("words", "packed-folders").isdisjoint(path[:at]):
        names = _likely_loaders(path[:at], sources) if only_loaders else sources.names_of("jvm")
        yield from map(sources.searchable_text, names)


@cache
def _likely_loaders(folder: Glob, sources: Sources) -> list[str]:
    """The sources of the module that packs the folder, and those elsewhere that are named like a loader."""
    module = takewhile(lambda each: each != "src" and each not in listed("words", "packed-folders"), folder)
    start = "".join(f"{each}/" for each in module)
    own = (name for name in sources.names_of("jvm") if name.startswith(start))
    return [*own, *likely_loader_files(sources)]


def _is_segment_mentioned(effect: Effect, path: Glob, at: int, sources: Sources) -> bool:
    """Whether a later step or a file has the segment beside a neighbour, or at the start of a value."""
    name = re.escape(path[at])
    forms = [rf"""["'}}>][./]*{name}["'/<]"""]
    forms += [rf"{re.escape(path[at - 1])}[/\\]+{name}(?![\w-])"] if at else []
    forms += [rf"(?<![\w-]){name}[/\\]+(?:{re.escape(each)}|[*${{%])" for each in path[at + 1 :][:1]]
    return any(
        path[at] in text and re.search("|".join(forms), text)
        for text in texts_that_may_name(effect, path, at, sources)
    )
