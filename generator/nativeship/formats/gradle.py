"""Read what Gradle build files say literally, in Groovy or Kotlin. Only running Gradle could tell more."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

BUILD_FILES = ("build.gradle", "build.gradle.kts")
SETTINGS_FILES = ("settings.gradle", "settings.gradle.kts")

_QUOTED = r"""["']([^"'$\n]+)["']"""
_STRING = r"""(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)


class GradleProject:
    """One project of a Gradle build. `folder` is relative to `root`."""

    def __init__(self, root: Path, folder: PurePosixPath, name: str, parent: "GradleProject | None") -> None:
        self.root, self.folder, self.name, self.parent = root, folder, name, parent
        self.file = _first_file(root, folder, BUILD_FILES)
        self.script = _code(root / self.file) if self.file else ""

    @cached_property
    def properties(self) -> dict[str, str]:
        own = read_properties(self.root / self.folder / "gradle.properties")
        return {**(self.parent.properties if self.parent else {}), **own}

    def assigned(self, name: str) -> str:
        """The literal that its script gives to a property of the project, as in `version = "1.0"`."""
        found = re.search(rf"(?m)^\s*(?:project\.)?{name}\s*(?:=|\s)\s*{_QUOTED}", self._own_statements)
        return found[1] if found else ""

    @cached_property
    def _own_statements(self) -> str:
        """The script without the blocks that configure other things, which have a `version` of their own."""
        kept, blocks = [], []
        for token in re.finditer(rf"{_STRING}|(\w*)\s*\{{|\}}|[\w.]+|.", self.script, re.DOTALL):
            if token[1] is not None:
                blocks.append(token[1])
            elif token[0] == "}":
                blocks[-1:] = []
            elif set(blocks) <= {"allprojects", "subprojects"}:
                kept.append(token[0])
                continue
            kept.append("\n")
        return "".join(kept)

    def applies(self, *plugins: str) -> bool:
        """Whether its script applies one of these plugins, or its parent's does for all subprojects."""
        names = "|".join(map(re.escape, plugins))
        pattern = rf"""["'`]({names})["'`](?![^\n]*apply\W+false)|^\s*({names})\s*$"""
        shared = (
            re.split(r"\b(?:sub|all)projects\b", self.parent.script, maxsplit=1)[1:] if self.parent else []
        )
        return any(re.search(pattern, script, re.MULTILINE) for script in (self.script, *shared))

    @property
    def is_android(self) -> bool:
        return bool(re.search(r"(?m)^android\s*\{", self.script))

    @property
    def group(self) -> str:
        found = re.search(rf"\b(?:coordinates\s*\(|groupId\s*=?)\s*{_QUOTED}", self.script)
        own = found[1] if found else self.assigned("group")
        inherited = self.parent.group if self.parent else ""
        return own or self.properties.get("GROUP") or self.properties.get("group") or inherited

    @property
    def artifacts(self) -> list[str]:
        """The artifact ids of its publications."""
        named = re.findall(rf"\bcoordinates\s*\([^,\n]*,\s*(?:artifactId\s*=\s*)?{_QUOTED}", self.script)
        named += re.findall(rf"\bartifactId\s*(?:=|\s)\s*{_QUOTED}", self.script)
        return list(dict.fromkeys(named)) or [self.properties.get("POM_ARTIFACT_ID", self.name)]


def root_folder(root: Path, file: str) -> PurePosixPath:
    """The folder of the build that a build file belongs to: the nearest with a settings file."""
    folders = PurePosixPath(posixpath.normpath(file)).parents
    return next((each for each in folders if _first_file(root, each, SETTINGS_FILES)), folders[0])


def projects_of(root: Path, file: str) -> Iterator[GradleProject]:
    """The root project of a build file's build, and the projects that its settings include."""
    folder = root_folder(root, file)
    settings_file = _first_file(root, folder, SETTINGS_FILES)
    settings = _code(root / settings_file) if settings_file else ""
    named = re.search(rf"rootProject\.name\s*=\s*{_QUOTED}", settings)
    yield (top := GradleProject(root, folder, named[1] if named else (root / folder).resolve().name, None))
    for statement in re.finditer(rf"\binclude\b\s*\(?((?:\s*{_QUOTED}\s*,?)+)", settings):
        for path in re.findall(_QUOTED, statement[1]):
            parts = path.strip(":").split(":")
            yield GradleProject(root, folder.joinpath(*parts), parts[-1], top)


def version_in(path: Path) -> str:
    """The version in a gradle.properties or a build file. Empty if none is written there."""
    if path.name in BUILD_FILES:
        return GradleProject(path.parent, PurePosixPath(), "", None).assigned("version")
    properties = read_properties(path)
    return properties.get("version") or properties.get("VERSION_NAME", "")


def read_properties(path: Path) -> dict[str, str]:
    return dict(re.findall(r"(?m)^[ \t]*([\w.-]+)[ \t]*[=: \t][ \t]*(.*?)[ \t]*$", _text(path)))


def _first_file(root: Path, folder: PurePosixPath, names: tuple[str, ...]) -> str:
    return next((str(folder / name) for name in names if (root / folder / name).is_file()), "")


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def _code(path: Path) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or "", _text(path))
