"""Find the resource that a project's own Java or Kotlin code loads its native library from."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from nativeship.adopt.jvm.spellings import Spellings, is_library_name
from nativeship.adopt.repository import Repository
from nativeship.core.findings import Place
from nativeship.facts.load import load
from nativeship.facts.platforms import library_file
from nativeship.formats.holes import HOLE, has_hole
from nativeship.formats.jvm.code import Call, Code
from nativeship.formats.jvm.strings import Strings

LOADS_A_FILE = re.compile(
    r"\b(System|getRuntime\(\))\s*\.\s*load\s*\(|\bNative\.(load|register)\s*\(|\blibraryLookup\s*\("
)

_ABOUT_LOADING = re.compile(
    r"os\.(name|arch)|(System|Runtime\(\))\s*\.\s*load|oadLibrary|oadNative|mapLibraryName|dylib|libraryLookup"
)
_READS_A_RESOURCE = ("getResourceAsStream", "getResource", "getSystemResourceAsStream", "getSystemResource")
_VERSION = re.compile(r"«[^»]*version[^»]*»", re.IGNORECASE)
_TESTS = re.compile(r"(^|/)(\w+Test|test\w*|[\w-]+-testing|buildSrc|build-logic)/")
_MAX_FILES = 60
_MAX_LENGTH = 2_000_000


class Resource(NamedTuple):
    """Where a library must lie in the jar. `file` is empty if the code does not show its name."""

    folder: str
    file: str
    place: Place


class Loader:
    """The code that has to do with loading, in a repository or below one of its folders."""

    def __init__(self, repository: Repository, folder: str = "") -> None:
        self.repository, self.folder = repository, folder and f"{folder}/"
        self._found: dict[str, dict[str, Place]] = {}

    @cached_property
    def _texts(self) -> dict[str, str]:
        files = (
            each
            for each in self.repository.own_files
            if each.endswith((".java", ".kt")) and each.startswith(self.folder)
        )
        paths = {file: self.repository.root / file for file in files if not _TESTS.search(file)}
        small = (file for file, path in paths.items() if path.stat().st_size < _MAX_LENGTH)
        return {file: paths[file].read_text("utf-8-sig", "replace") for file in small}

    @cached_property
    def file(self) -> str:
        """The first source file that loads a library from a path. Empty if there is none."""
        return next((file for file, text in self._texts.items() if LOADS_A_FILE.search(text)), "")

    @cached_property
    def _code(self) -> list[Code]:
        """The files that load or name the platform, and the classes whose static members the former use."""
        texts = self._texts
        loading = [file for file, text in texts.items() if _ABOUT_LOADING.search(text)]
        loading.sort(key=lambda file: not LOADS_A_FILE.search(texts[file]))
        readers = (texts[file] for file in loading if "getResource" in texts[file])
        used = {name for text in readers for name in re.findall(r"\b([A-Z]\w*+)\.", text)}
        helpers = (file for file in texts if file.rpartition("/")[2].partition(".")[0] in used)
        return [Code(file, texts[file]) for file in list(dict.fromkeys([*loading, *helpers]))[:_MAX_FILES]]

    def resource(self, platform: Spellings, landed: Sequence[str] = ()) -> Resource | None:
        """None unless the code leads to one folder. Of several, the one that a build `landed` in counts."""
        if (key := f"{platform.axes} {platform.bits}") not in self._found:
            self._found[key] = dict(self._paths(platform))
        paths = self._found[key]
        known = platform.best([each for each in paths if not has_hole(posixpath.dirname(each))])
        places = {platform.best([path])[0]: place for path, place in paths.items() if platform.fit(path)}
        folders = list(dict.fromkeys(map(posixpath.dirname, known)))
        if folders[1:]:
            folders = [each for each in folders if each and any(f"/{each}/" in f"/{one}/" for one in landed)]
        if len(folders) != 1:
            return None if paths else self._by_a_library(platform)
        inside = [each for each in known if posixpath.dirname(each) == folders[0]]
        return Resource(folders[0], _file_name(inside, platform), places[inside[0]])

    @cached_property
    def _reads(self) -> list[tuple[Call, bool]]:
        """The calls that read a resource, each with whether its file also loads a library."""
        about_loading = (each for each in self._code if _ABOUT_LOADING.search(self._texts[each.file]))
        return [
            (call, bool(LOADS_A_FILE.search(self._texts[code.file])))
            for code in about_loading
            # Code that lists its own jar picks the entries by their start.
            for name in (*_READS_A_RESOURCE, *["startsWith"] * ("JarFile" in code.calls))
            for call in code.calls.get(name, ())
            if call.arguments
        ]

    def _paths(self, platform: Spellings) -> Iterator[tuple[str, Place]]:
        strings = Strings(self._code, platform.given, platform.narrow)
        for call, loads in self._reads:
            for text in strings.of(call.arguments[0], call.block):
                folder, name = posixpath.split(text.rstrip("/"))
                if is_library_name(name) or (loads and name.endswith("»") and folder):
                    yield _from_the_top(text, call), call.place
                elif "." not in name and platform.fit(name) + bool(platform.bits) > 2:
                    # The code extracts the platform's whole folder.
                    yield f"{_from_the_top(text, call)}/{HOLE}", call.place

    def _by_a_library(self, platform: Spellings) -> Resource | None:
        """The folder in which a library such as JNA looks, if the code calls one."""
        for pattern, spelling, template in load("jvm-platforms")["loaders"]:
            for file, text in self._texts.items():
                if found := re.search(pattern, text):
                    place = Place(file, text.count("\n", 0, found.end()) + 1)
                    return Resource(platform.spelled(spelling, found.expand(template)).lstrip("/"), "", place)
        return None


def _from_the_top(path: str, call: Call) -> str:
    """A class, unlike a class loader, takes a path without a leading `/` to be in its package."""
    owner = [each.text for each in call.owner[-2:] if each.is_word][-1:]
    by_class = not path.startswith(("/", "«")) and owner in (["class"], ["java"], ["javaClass"], ["getClass"])
    package = call.block.code.package.replace(".", "/") if by_class else ""
    return posixpath.normpath(f"/{package}/{path}").lstrip("/")


def _file_name(paths: Sequence[str], platform: Spellings) -> str:
    """Code often picks `lib` or no prefix by a condition; the system's custom decides that."""
    names = [_VERSION.sub("{version}", posixpath.basename(each)) for each in paths]
    wants_prefix = library_file("", platform.axes["os"]).startswith("lib")
    if names[1:]:
        names = [
            each for each in names if (f"lib{each}" not in names if wants_prefix else each[3:] not in names)
        ]
    return names[0] if len(names) == 1 and not has_hole(names[0]) else ""
