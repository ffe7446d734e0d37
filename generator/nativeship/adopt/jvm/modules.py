"""The modules that a Maven or Gradle build publishes."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import PurePosixPath
from typing import NamedTuple

from nativeship.adopt.bindings import Bindings
from nativeship.adopt.jvm.loader import LOADS_A_FILE
from nativeship.adopt.repository import Repository

UNKNOWN_GROUP = "com.example"
PER_PLATFORM = "{classifier}"
"""Ends the artifact id of a module that is published under one id for each platform."""
BUILDS_NATIVE_CODE = re.compile(r"\b(cmake|make|cargo|meson)\b|build[\w-]*\.(sh|bat|ps1)\b")
_NATIVE_METHOD = re.compile(r"(?m)(^|[;{])[\w \t@]{0,80}\b(native\s[\w.<>\[\] ]++\(|external\s+fun\b)")


class ModuleKind(Enum):
    """What a module gives its users."""

    LIBRARY = auto()
    ANDROID_LIBRARY = auto()
    POM_ONLY = auto()


class JavaModule(NamedTuple):
    """A module that is published. `source` is its package's `from`."""

    group: str
    artifact: str
    kind: ModuleKind
    source: str
    has_native_methods: bool = False
    loader_file: str = ""
    """A source file that loads a native library from a path."""
    min_sdk: str = ""


class BuildFiles(NamedTuple):
    """A Maven reactor or a Gradle build. `bindings` has what it says about the project."""

    modules: Sequence[JavaModule]
    bindings: Bindings
    skip_native: Sequence[str]
    """The arguments that keep it from building the native code."""
    files: Sequence[str]


def scan_sources(repository: Repository, folder: PurePosixPath) -> tuple[bool, str]:
    """Whether a module's sources declare native methods, and the first of them that loads a library."""
    sources_folder = re.compile(re.escape(str(folder / "src")) + r"/(main|java|\w+Main)/.*\.(java|kt)")
    files = filter(sources_folder.fullmatch, repository.files)
    sources = {file: (repository.root / file).read_text("utf-8", "replace") for file in files}
    loaders = (file for file, text in sources.items() if LOADS_A_FILE.search(text))
    return any(map(_NATIVE_METHOD.search, sources.values())), next(loaders, "")
