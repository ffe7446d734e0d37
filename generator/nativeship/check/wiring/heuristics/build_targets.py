"""Which architectures a job builds for, as far as its steps and the repository's build files show."""

import re
from functools import cache

from nativeship.check.wiring.heuristics.cargo_output import output_folder
from nativeship.check.wiring.heuristics.mentions import runs_a_program
from nativeship.check.wiring.naming import has_word, traits_of
from nativeship.core.yamlfile import Table, texts_in
from nativeship.facts.wiring import listed
from nativeship.formats.holes import is_literal
from nativeship.formats.names import platform_in
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.evaluate import interpolate
from nativeship.formats.workflows.model import (
    ArtifactDownload,
    ArtifactUpload,
    CargoCommand,
    Copy,
    Leg,
    Opaque,
)
from nativeship.formats.workflows.nodes import table_at, text_at

_NAMES_A_TARGET = r"(?i)target(?![/\\])|arch(?!ive)|arm|x86|x64|amd64|win32|cross|qemu|universal|\./\.github/"
_OTHER_MACHINE = r"(?i)docker|qemu|on-arch|vm|lipo|arch -|--default-host|(?:stable|nightly)-\w+-"
_UNIVERSAL = r"(?i)universal|lipo|OSX_ARCHITECTURES|64;\w+64|-arch |\bARCHS"
_NATIVE_SOURCES = (".c", ".cc", ".cpp", ".go", ".rs")
_TARGET_OPTION = r"""(?:--target[= ]|\bCC=|\bCXX=|_COMPILER=|--host=)["']?(\w+-[\w-]+)"""


@cache
def stated_architectures(leg: Leg) -> set[str]:
    """The architectures of the target triples and cross-compilers that the leg's commands are given."""
    triples = map(platform_in, re.findall(_TARGET_OPTION, _build_settings(leg)))
    return {each.arch for each in triples if each.os and each.arch}


def mentioned_architectures(leg: Leg) -> set[str]:
    """The 64-bit architectures that the leg's build steps name in any way."""
    words = set(re.findall(r"(?:aarch|amd|arm|x86.|x)_?64", _build_settings(leg).lower()))
    return set(platform_in(" ".join(words)).architectures)


def may_be_universal(leg: Leg) -> bool:
    """Whether the leg may put several architectures into one file, as builds for macOS can."""
    return bool(re.search(_UNIVERSAL, _build_settings(leg)))


def may_cross_compile(upload: ArtifactUpload, sources: Sources) -> bool:
    """Whether the upload's job may build for another architecture than the runner's."""
    leg = upload.leg
    downloads_binaries = any(map(_may_bring_binaries, leg.all(ArtifactDownload)))
    if "container" in leg.job.table or downloads_binaries or not any(map(runs_a_program, upload.earlier)):
        return True
    text = _build_settings(leg)
    if upload.paths and all(len(output_folder(each)) == 1 for each in upload.paths) and leg.all(CargoCommand):
        # With a target, Cargo would have written to a folder that is named for it.
        return bool(re.search(_OTHER_MACHINE, text)) or any("target" in each.target for each in leg.all(Copy))
    runs_a_script = any(each.file for each in leg.all(Opaque))
    if "cibuildwheel" in text and not runs_a_script:
        return _sets_cibuildwheel_archs(leg, sources)
    inputs = " ".join(name for each in _build_steps(leg) for name in table_at(each, "with"))
    if re.search(_NAMES_A_TARGET, f"{text} {inputs}") or traits_of(text).architectures:
        return True
    if re.search(r"cargo build|maturin", text) and not runs_a_script:
        return False  # They take no target from the repository's other build files.
    has_visible_sources = leg.is_on_a_mac or any(each.endswith(_NATIVE_SOURCES) for each in sources.all_names)
    return not has_visible_sources or has_cross_compiler("architectures", sources)


@cache
def has_cross_compiler(target: str, sources: Sources) -> bool:
    """Whether a build file shows a way to build for a system, or for other `architectures`."""
    words = listed("cross-compilers", "any") | listed("cross-compilers", target)
    return any(word in text for _, text in sources.texts("build") for word in words)


def _may_bring_binaries(download: ArtifactDownload) -> bool:
    name = download.wanted
    return not is_literal(name) or has_word(name, "libraries", "outputs") or traits_of(name).names_a_build


def _sets_cibuildwheel_archs(leg: Leg, sources: Sources) -> bool:
    """https://cibuildwheel.pypa.io/en/stable/options/#archs"""
    settings = str([leg.job.table, leg.job.workflow.table.get("env")])
    if re.search(r"CIBW_ARCHS|CIBW_PLATFORM|--(?:archs?|only|platform)\b|'only'|architecture", settings):
        return True
    return any("archs" in text for name, text in sources.texts("build") if name.endswith(".toml"))


def _build_steps(leg: Leg) -> list[Table]:
    return [each for each in leg.written_steps if not _only_handles_files(each)]


@cache
def _build_settings(leg: Leg) -> str:
    """The text of the leg's build steps, its variables and the scripts that it runs."""
    variables = texts_in([each.get("env") for each in (leg.job.table, leg.job.workflow.table)])
    texts = [*map(leg.text_of, _build_steps(leg)), *(interpolate(each, leg.scope) for each in variables)]
    texts += (each.script for each in leg.all(Opaque))
    return "\n".join([*texts, *(" ".join(each.words) for _, each in leg.commands if each.script)])


def _only_handles_files(step: Table) -> bool:
    """Whether the step only lists, moves, caches or uploads files, and so builds nothing."""
    if uses := text_at(step, "uses"):
        return "upload-artifact" in uses or "cache" in uses
    lines = (text_at(step, "run") or "").splitlines()
    return all(each.split()[0] in ("cp", "ls", "mkdir", "mv") for each in lines if each.strip())
