"""How a module's Java or Kotlin sources spell the platforms whose libraries they load from the jar."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain
from operator import attrgetter
from pathlib import PurePosixPath
from typing import NamedTuple

from nativeship.core.findings import Place
from nativeship.facts.libraries import is_library_name
from nativeship.facts.wiring import listed, mapped
from nativeship.formats.names import platform_in
from nativeship.formats.paths import Glob, covers, glob_of, shown
from nativeship.formats.sources import Sources, place_of_match

# https://github.com/java-native-access/jna/blob/master/src/com/sun/jna/Platform.java
_JNA_SYSTEMS = {"android": "android", "linux": "linux", "macos": "darwin", "windows": "win32"}
_JNA_ARCHITECTURES = {"aarch64": "aarch64", "arm": "arm", "x86": "x86", "x86_64": "x86-64"}
_OWN_LOADING = ("getResource", "jna.prefix", "extractFromResourcePath")
_RESOURCE_FOLDER = r"(?:main/resources|resources/main)/([\w-]+)(?![\w$-])"

_COMMENT = r"(?s:/\*\*.*?\*/)|(?<!\S)//.*"
_COMPARED = r"""(?x)
    (?: \b(?:contains|startsWith|endsWith|equals|equalsIgnoreCase|matches|indexOf)\( | [=!]=\s* ) "[^"\n]*"
    | \bcase\s+ "[^"\n]*" (?:,\s*"[^"\n]*")*
    | "[^"\n]*" (?:,\s*"[^"\n]*")* (?: \.equals | \s*-> | \s+in\b )
"""
"""A string that is compared with the system's own name. It says nothing about the folders."""


class Spelling(NamedTuple):
    """The name that a loader has for a platform. With no `place`, that loader is JNA."""

    name: str
    place: Place | None


def loader_spelling(name: str, module: str, sources: Sources, *, at_top: bool) -> Spelling | None:
    """What the loader looks for in place of a folder such as `osx-aarch64`, if that differs."""
    named = platform_in(name)
    if named.rest or named.libc or len(named.systems) > 1 or len(named.architectures) > 1:
        return None
    if named.os in mapped("words", "abi-folders") and not name.startswith(named.os):
        return None  # An ABI's own folder, which no loader of the project reads.
    if not _leaves_loading_to_jna(module, sources):
        return _spelling_in_own_loader(name, module, sources)
    if not at_top or named.os not in _JNA_SYSTEMS or named.arch not in _JNA_ARCHITECTURES:
        return None
    right = f"{_JNA_SYSTEMS[named.os]}-{_JNA_ARCHITECTURES[named.arch]}"
    return None if name == right else Spelling(right, None)


def loader_path_for_platform(folder: Glob, sources: Sources) -> tuple[str, Place] | None:
    """A path in the sources with the folder's parent and platform, if no source has the folder's name."""
    *parents, name = folder
    ours = platform_in(name)
    if not (ours.os and ours.arch) or any(name in text for _, text in sources.texts("jvm")):
        return None
    start, meaning = "".join(f"{part}/" for part in parents), attrgetter("os", "arch", "libc", "rest")
    for file, text in sources.texts("jvm"):
        for found in re.finditer(rf'"/?({re.escape(start)}([\w-]+))/', text) if start in text else ():
            if meaning(platform_in(found[2])) == meaning(ours):
                return found[1], place_of_match(file, found).labelled("read from here")
    return None


def loader_package_path(folder: Glob, module: str, sources: Sources) -> tuple[str, Place] | None:
    """The package of a loader that looks below its own package, if the folder is near but outside it."""
    for file, text in _loader_code(module, sources).items():
        own = re.search(
            rf"\b{re.escape(PurePosixPath(file).stem)}\.class\.getPackage(?!\(\)\.get(?!Name))", text
        )
        package = re.search(r"(?m)^package ([\w.]+)", text)
        if own and package and not re.search(r"substring|replace\w*\(\"\W*[a-z]", text[own.end() :]):
            path = tuple(package[1].split("."))
            if folder[:2] == path[:2] and not covers(path, folder):
                return shown(path), place_of_match(file, own).labelled("read from here")
    return None


def named_libraries(module: str, sources: Sources) -> Iterator[tuple[Glob, Place]]:
    """The libraries whose whole paths in the jar a loader spells out."""
    for file, text in _loader_code(module, sources).items():
        for found in re.finditer(r'"/?((?:[\w.-]+/)+[\w.+-]+)"', text):
            if is_library_name(found[1].rpartition("/")[2]):
                yield glob_of(found[1]), place_of_match(file, found).labelled("read from here")


def unknown_word(names: list[str], sources: Sources) -> str | None:
    """A word of the folders' names that is no platform's, and is in no source or build file."""
    for word in (word for name in names for word in platform_in(name).rest):
        texts = (text.lower() for kind in ("jvm", "build") for _, text in sources.texts(kind))
        if word not in listed("words", "loader-folders") and not any(word in text for text in texts):
            return word
    return None


def misspelt_for_jna(workflows: list[str], sources: Sources) -> Iterator[tuple[str, Place, Spelling]]:
    """The resource folders that those workflows or the build files name, and that JNA does not look in."""
    builds = (each for each in sources.top_names if each.endswith((".gradle", ".kts", ".toml", "pom.xml")))
    if not any("java.dev.jna" in sources.searchable_text(each) for each in builds):
        return
    for file, text in chain(((each, sources.text(each)) for each in workflows), sources.texts("build")):
        for found in re.finditer(_RESOURCE_FOLDER, text) if "resources" in text else ():
            if not _leaves_loading_to_jna("", sources):
                return
            if right := loader_spelling(found[1], "", sources, at_top=True):
                yield found[1], place_of_match(file, found), right


@cache
def likely_loader_files(sources: Sources) -> list[str]:
    """The Java and Kotlin files that are worth opening in a search for a loader."""
    is_likely = re.compile("load|native|lib|jni|bridge|platform").search
    return [name for name in sources.names_of("jvm") if is_likely(name.rpartition("/")[2].lower())]


def is_a_loader(text: str) -> bool:
    """Whether a source file loads a library out of its jar."""
    return "System.load(" in text and "getResource" in text


@cache
def _leaves_loading_to_jna(module: str, sources: Sources) -> bool:
    text = "".join(_sources_of(module, sources).values())
    return "com.sun.jna" in text and not any(each in text for each in _OWN_LOADING)


@cache
def _sources_of(module: str, sources: Sources) -> dict[str, str]:
    """The text of a module's sources, without tests. If it has none, that of all the other modules."""
    names = [each for each in sources.names_of("jvm") if not re.search(r"src/\w*[Tt]est", each)]
    own = [each for each in names if each.startswith(f"{module}/src/".lstrip("/"))]
    return {each: sources.searchable_text(each) for each in own or names}


@cache
def _loader_code(module: str, sources: Sources) -> dict[str, str]:
    """The files that ask for the platform or load from the jar, without comments and compared strings."""
    files = _sources_of(module, sources)
    loaders = {file for file, text in files.items() if is_a_loader(text)}
    return {
        file: re.sub(_COMPARED, _only_newlines, re.sub(_COMMENT, _only_newlines, text))
        for file, text in (files.items() if loaders else ())
        if file in loaders or '"os.name"' in text or '"os.arch"' in text
    }


def _only_newlines(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _spelling_in_own_loader(name: str, module: str, sources: Sources) -> Spelling | None:
    """The name as the project's loader spells it, if that has a synonym for one of its words."""
    code, named = _loader_code(module, sources), platform_in(name)
    for word in re.split("[-_]", name, maxsplit=1) if named.os and named.arch else [name]:
        meaning = platform_in(word)[:2]
        is_there = re.compile(rf"(?i)(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])")
        if not any(meaning) or any(map(is_there.search, code.values())):
            continue
        for file, text in code.items():
            for found in re.finditer(r'"([a-z][a-z0-9_-]{2,7})"', text):
                if platform_in(found[1])[:2] == meaning and not platform_in(found[1]).rest:
                    place = place_of_match(file, found).labelled("spelt here")
                    return Spelling(name.replace(word, found[1]), place)
    return None
