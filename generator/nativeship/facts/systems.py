"""The libraries and symbols that each system supplies."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache

from nativeship.facts import android
from nativeship.facts.load import load, numbers


def file_name(library: str) -> str:
    return library.rpartition("/")[2]


def matches(library: str, globs: Iterable[str]) -> bool:
    """Whether a needed library, by its path or its file name, is among `globs`."""
    names = {library.lower(), file_name(library).lower()}
    return any(fnmatchcase(name, glob.lower()) for glob in globs for name in names)


def is_system_library(library: str, system: str) -> bool:
    own = android.system_libraries() if system == "android" else load("systems")["libraries"][system]
    return matches(library, own) or matches(library, load("systems")["hosts"])


def is_library_name(path: str) -> bool:
    return bool(re.search(r"\.(so(\.\d+)*|dylib|jnilib|dll|pyd)$", path, re.IGNORECASE))


def is_versioned(library: str) -> bool:
    return bool(re.search(r"\.so\.\d", library))


def is_debug_runtime(library: str) -> bool:
    return matches(library, load("systems")["debug-runtimes"])


def way_around_runtime(library: str) -> str | None:
    """How to do without a compiler's runtime. None for any other library."""
    runtimes: dict[str, str] = load("systems")["runtimes"]
    return next((advice for glob, advice in runtimes.items() if matches(library, [glob])), None)


def split_symbol_version(version: str) -> tuple[str, str] | None:
    """`GLIBC_2.34` is `GLIBC` and `2.34`."""
    if version in load("systems")["glibc-markers"]:
        return "GLIBC", load("systems")["glibc-markers"][version]
    found = re.fullmatch(r"([A-Z]+)_(\d{1,4}(?:\.\d{1,4})+)", version, re.ASCII)
    return (found[1], found[2]) if found else None


def newest_symbol_versions(glibc: str) -> Mapping[str, str]:
    """By family, such as `GLIBCXX`, what every distribution with at least this glibc has."""
    rows = load("systems")["symbol-versions"].items()
    return {"GLIBC": glibc, **next((row for version, row in rows if numbers(version) >= numbers(glibc)), {})}


def first_api(symbol: str, version: str) -> int:
    """The first Android API level that has the symbol, or 0 if the data does not say."""
    return int(load("systems")["android-versions"].get(version) or _android_symbols().get(symbol, 0))


@cache
def _android_symbols() -> Mapping[str, str]:
    return {name: api for api, names in load("systems")["android-symbols"].items() for name in names}
