"""Read what Gradle build files say literally, in Groovy or Kotlin. Only running Gradle could tell more."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

BUILD_FILES = ("build.gradle", "build.gradle.kts")
SETTINGS_FILES = ("settings.gradle", "settings.gradle.kts")

_QUOTED = r"""["']([^"'$\n]+)["'](?![ \t]*\+)"""
_ARTIFACT_ID = re.compile(
    r"""\bcoordinates\s*\([^,\n]*,\s*(?:artifactId\s*=\s*)?([^,\n]+)"""
    r"""|(?<!["'])\bartifactId\b[ \t]*=?[ \t]*([^;}\n]+)"""
)
_APPLIED_FILE = re.compile(r"""\bapply\s*\(?\s*from\s*[:=]\s*["'](\$\{?root[\w.]+\}?/)?([^"'$\n]+)["']""")
_STRING = r"""(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)


class GradleProject:
    """One project of a Gradle build. `folder` is relative to `root`."""

    def __init__(self, root: Path, folder: PurePosixPath, name: str, parent: "GradleProject | None") -> None:
        self.root, self.folder, self.name, self.parent = root, folder, name, parent
        self.file = _first_file(root, folder, BUILD_FILES)

    @cached_property
    def script(self) -> str:
        """Its build file, and then the scripts and convention plugins that it applies, without comments."""
        own = _code(self.root / self.file) if self.file else ""
        top = self.root / (self.parent or self).folder
        applied = [
            (top if at_top else self.root / self.folder) / name for at_top, name in _APPLIED_FILE.findall(own)
        ]
        for plugin in re.findall(r"""\bid\s*\(?\s*["']([\w.-]+)["']""", own):
            applied += sorted(top.glob(f"build*/src/main/*/{plugin}.gradle*"))
        return "\n".join([own, *map(_code, applied)])

    @cached_property
    def properties(self) -> dict[str, str]:
        own = read_properties(self.root / self.folder / "gradle.properties")
        return {**(self.parent.properties if self.parent else {}), **own}

    def assigned(self, name: str) -> str:
        """The literal that its script gives to a property of the project, as in `version = "1.0"`."""
        found = re.search(rf"(?m)^[ \t]*(?:project\.)?{name}\s*(?:=|\s)\s*{_QUOTED}", self._own_statements)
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
        # A version catalog's alias is the user's choice, and usually resembles the plugin's id.
        aliases = "|".join(re.sub(r"\W", r"\\W?", each) for each in plugins if "-" in each)
        by_alias = rf"alias\(libs\.plugins\.[\w.]*(?i:{aliases or '$'})"
        pattern = rf"""(["'`]({names})["'`]|^[ \t]*({names})[ \t]*$|{by_alias})"""
        found = (
            re.search(rf"{pattern}(?![^\n]*apply\W+false)", each, re.MULTILINE) for each in self._scripts
        )
        return any(found)

    @property
    def _scripts(self) -> list[str]:
        """Its own script, and what its parent's says for all subprojects."""
        parent = self.parent.script if self.parent else ""
        return [self.script, *re.split(r"\b(?:sub|all)projects\b", parent, maxsplit=1)[1:]]

    @property
    def is_android(self) -> bool:
        return bool(re.search(r"(?m)^android\s*\{", self.script))

    @cached_property
    def group(self) -> str:
        found = re.search(rf"\b(?:coordinates\s*\(|groupId\s*=?)\s*{_QUOTED}", self.script)
        own = found[1] if found else self.assigned("group")
        inherited = self.parent.group if self.parent else ""
        return own or self.properties.get("GROUP") or self.properties.get("group") or inherited

    @property
    def artifacts(self) -> list[str | None]:
        """The artifact ids of its publications. None stands for one that the script computes."""
        written = [
            "".join(found).strip() for script in self._scripts for found in _ARTIFACT_ID.findall(script)
        ]
        archives = re.search(rf"\barchives(?:Base)?Name\s*(?:=|\.set\()\s*{_QUOTED}", self.script)

        def value(expression: str) -> str | None:
            if literal := re.match(_QUOTED, expression):
                return literal[1]
            if re.search(r"\barchives(Base)?Name\b", expression):
                return archives[1] if archives else self.name
            return self.name if re.fullmatch(r"(project\.)?name", expression) else None

        return list(dict.fromkeys(map(value, written))) or [self.properties.get("POM_ARTIFACT_ID", self.name)]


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
