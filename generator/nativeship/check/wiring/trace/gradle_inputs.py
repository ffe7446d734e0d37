"""The files and folders that a Gradle build file packs or publishes, where it spells their paths out."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from nativeship.formats.paths import Glob, glob_of

_TAKES_FILES = re.compile(r"(?<![\w-])(?<!apply )(srcDirs?|setSrcDirs|from|artifact)\b[ \t]*(?:\+?=)?(.*)")
_TOKEN = re.compile(r""""(?:\$\{[^}]*\}|[^"])*"|'[^']*'|[\w.]+|\S""")
_INTERPOLATION = re.compile(r"\$\{([^}]*)\}|\$([A-Za-z]\w*(?:\.\w+Dir)?)")
_PROPERTY_READERS = ("findProperty", "gradleProperty", "property")
_MAX_DEPTH = 4


class GradleInput(NamedTuple):
    """A path that a build takes. The files of a source folder keep their paths in the jar."""

    path: Glob
    is_source_folder: bool


class BuildFile(NamedTuple):
    """A build file's text, the folders of its project and its build, and the `-P` properties."""

    text: str
    folder: Glob
    root: Glob
    properties: Mapping[str, str]

    def inputs(self) -> Iterator[GradleInput]:
        for keyword, rest in _TAKES_FILES.findall(self.text):
            for tokens in _arguments(_TOKEN.findall(rest)):
                if (path := self._path(tokens)) and path not in (self.folder, self.root):
                    yield GradleInput(path, keyword not in ("from", "artifact"))

    def _path(self, tokens: list[str], depth: int = 0) -> Glob | None:
        """The path in an expression: its first folder, then each string, however Gradle joins them."""
        path = None
        for index, token in enumerate(tokens):
            caller = tokens[max(index - 2, 0)].rpartition(".")[2]
            if token[0] not in "\"'":
                path = self._folder_named(token, depth) if path is None else path
            elif caller in _PROPERTY_READERS:
                value = self.properties.get(token[1:-1])
                path = glob_of(value, self.folder) if value else path
            elif caller == "project":
                path = glob_of(token[1:-1].strip(":").replace(":", "/"), self.root)
            elif caller in ("named", "getByName") or tokens[index - 1 : index] == ["["]:
                return None
            else:
                path = self._joined(path, token[1:-1], depth)
        return path

    def _joined(self, path: Glob | None, text: str, depth: int) -> Glob | None:
        if start := _INTERPOLATION.match(text):
            path, text = self._path(_TOKEN.findall(start[1] or start[2]), depth), text[start.end() :]
            if path is None:
                return None
        return glob_of(_INTERPOLATION.sub("*", text).lstrip("/"), self.folder if path is None else path)

    def _folder_named(self, name: str, depth: int) -> Glob | None:
        """The folder that a name such as `rootProject.buildDir` or one of the file's variables stands for."""
        parts = name.split(".")
        is_root = not {"rootDir", "rootProject"}.isdisjoint(parts)
        path: Glob | None = self.root if is_root else self.folder
        if not {"buildDir", "buildDirectory"}.isdisjoint(parts):
            path = (*(path or ()), "build")
        elif not is_root and {"projectDir", "projectDirectory"}.isdisjoint(parts):
            assigned = rf"\b(?:val|var|def|ext)[ .]+{parts[0]}\b[^=\n]*=(.*)"
            found = re.search(assigned, self.text) if depth < _MAX_DEPTH and parts[0].isidentifier() else None
            path = self._path(_TOKEN.findall(found[1]), depth + 1) if found else None
        return path and path[: len(path) - parts.count("parentFile")]


def _arguments(tokens: list[str]) -> Iterator[list[str]]:
    """The items of a list or a call. The commas in `File(folder, name)` join one path."""
    current: list[str] = []
    for token in tokens:
        if token in ("{", "/"):
            break
        if token == "," and "File" not in current:
            yield current
            current = []
        elif current or token not in "([":
            current.append(token)
    yield current
