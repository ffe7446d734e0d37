"""The platforms that each JVM module is meant to have libraries for, as its files and downloads name them."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from nativeship.check.wiring.heuristics.loaders import is_a_loader, likely_loader_files
from nativeship.check.wiring.naming import Kind, has_word, platform_of, systems_of_library, traits_of
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.gradle import JVM_BUILD_FILES, resource_folder
from nativeship.core.findings import Place
from nativeship.facts.libraries import split_library_name
from nativeship.formats.names import platform_in
from nativeship.formats.paths import shown
from nativeship.formats.sources import Sources, place_of_match

_STRING = r"""["'>]([\w./${}-]*(?:\.dylib|\.dll|\.so|64)[\w./${}-]*)["'<]"""
_APPLE_TARGET = r"\b((?:macos|ios)(?:X64|Arm64))\b"
_OLD_KOTLIN = r"""(?i)(?:\bkotlin|kotlin.?version|multiplatform"\) version)\W+(?:1\.\d|2\.[01]\.)"""
_NOT_SHIPPED = r"(?i)(?:^|/)(?:[\w-]*tests?|examples?|samples?|demos?|docs|benchmarks?|buildSrc)/"


class ExpectedPlatform(NamedTuple):
    """A system, and perhaps an architecture, that `text` names for the module with that build file."""

    build_file: str
    system: str
    architecture: str
    text: str
    place: Place

    @property
    def module(self) -> str:
        return self.build_file.rpartition("/")[0]


def expected_platforms(trace: Trace, filled: set[str]) -> Iterator[ExpectedPlatform]:
    """The platforms that modules name. Folders in `filled` are skipped: the release downloads to them."""
    sources = trace.sources
    builds = [name for name in sources.names_of("build") if name.endswith(JVM_BUILD_FILES)]
    by_folder = {name.rpartition("/")[0]: name for name in builds}
    loaders = [name for name in likely_loader_files(sources) if is_a_loader(sources.searchable_text(name))]
    shipped = (name for name in builds + loaders if not re.search(_NOT_SHIPPED, name))
    texts = [(name, *each) for name in shipped for each in _platform_strings(name, sources)]
    texts += [*_resource_folders(trace, filled), *_unpublished_libraries(trace, loaders)]
    for name, text, place in texts:
        module = name
        while module and module not in by_folder:
            module = module.rpartition("/")[0]
        # Any Mac builds Kotlin for all of Apple's targets.
        named = platform_in("macos" if re.fullmatch(_APPLE_TARGET, text) else text)
        systems = named.systems or systems_of_library(text)
        if module in by_folder and len(systems) == 1 and not re.search(_NOT_SHIPPED, name):
            yield ExpectedPlatform(by_folder[module], systems[0], named.arch, text, place)


def _resource_folders(trace: Trace, filled: set[str]) -> Iterator[tuple[str, str, Place]]:
    """Resource folders that hold a placeholder, or that some job downloads to."""
    for name in trace.sources.all_names:
        if name.endswith("keep") and "/resources/" in name:
            yield name, name.partition("/resources/")[2].rpartition("/")[0], Place(name)
    for download in (each for flow in trace.flows for each in flow.deliveries):
        path = download.leg.in_repository(download.folder)
        if shown(download.folder) not in filled and (resources := resource_folder(path)):
            yield shown(path), shown(path[len(resources) :]), download.folder_at


def _unpublished_libraries(trace: Trace, loaders: list[str]) -> Iterator[tuple[str, str, Place]]:
    """Libraries that some workflow builds, where a loader reads the jar and no release downloads any."""
    if loaders and not any(each.origins for each in trace.publishers if each.channel == "Maven"):
        for upload, kind in (each for flow in trace.flows for each in flow.binaries.items()):
            if kind == Kind.LIBRARY and (platform := platform_of(upload)):
                text = upload.name if traits_of(upload.name).systems else platform.system
                yield loaders[0], text, upload.name.place


def _platform_strings(file: str, sources: Sources) -> Iterator[tuple[str, Place]]:
    """The strings of a file that name a library or a platform's folder. A bare extension does not count."""
    text = sources.searchable_text(file)
    is_a_build = file.endswith(JVM_BUILD_FILES)
    found = [*re.finditer(_STRING, text)] if not is_a_build or "resources" in text else []
    is_multiplatform = is_a_build and "multiplatform" in text.lower()
    if is_multiplatform and ("cinterops" in text or _has_an_old_kotlin(sources)):
        found += re.finditer(_APPLE_TARGET, text)
    for each in {each[1]: each for each in reversed(found)}.values():
        (stem, suffix), named = split_library_name(each[1]), platform_in(each[1])
        is_a_folder = named.os and named.arch and (not is_a_build or "/" in stem)
        before = text[text.rfind("\n", 0, each.start()) + 1 : each.start()]
        is_a_comment = before.lstrip().startswith(("//", "*", "/*", "<!--"))
        is_specific = (stem and suffix) or is_a_folder or each.re.pattern == _APPLE_TARGET
        if is_specific and not is_a_comment and not has_word(each[1], "diagnostics"):
            yield each[1], place_of_match(file, each)


@cache
def _has_an_old_kotlin(sources: Sources) -> bool:
    """Whether Apple's targets need a Mac. Since Kotlin 2.2.20 they do not, unless they use C."""
    suffixes = (".gradle", ".kts", ".toml", ".properties")
    names = (each for each in sources.names_of("build") if each.endswith(suffixes))
    text = "\n".join(each for each in map(sources.searchable_text, names) if "otlin" in each)
    return bool(re.search(_OLD_KOTLIN, text)) and "enableKlibsCrossCompilation" not in text
