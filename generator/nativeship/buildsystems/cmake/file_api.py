"""What CMake's File API says about a configured build."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

_API = ".cmake/api/v1"
_CLIENT = "client-nativeship"
_KINDS = ("codemodel-v2", "cache-v2", "cmakeFiles-v1", "toolchains-v1")


class CMakeTarget(NamedTuple):
    """A CMake target, of a `type` such as SHARED_LIBRARY. `dependencies` are other targets' names."""

    name: str
    type: str
    artifacts: tuple[Path, ...]
    dependencies: tuple[str, ...]

    @property
    def is_loadable(self) -> bool:
        return self.type in ("SHARED_LIBRARY", "MODULE_LIBRARY")


class Compiler(NamedTuple):
    """A language's compiler. `id` is CMake's, such as GNU."""

    id: str
    major: int
    program: Path


class CodeModel(NamedTuple):
    """A configured build. `cmake_files` are the project's own files that configuring read."""

    targets: dict[str, CMakeTarget]
    cache: dict[str, str]
    cmake_files: tuple[Path, ...]
    compilers: dict[str, Compiler]

    @property
    def default_target(self) -> str:
        return "ALL_BUILD" if self.cache["CMAKE_GENERATOR"].startswith(("Visual Studio", "Xcode")) else "all"

    @property
    def binaries(self) -> list[Path]:
        """The files of the shared libraries and programs."""
        linked = (each for each in self.targets.values() if each.is_loadable or each.type == "EXECUTABLE")
        return [file for target in linked for file in target.artifacts]

    def with_dependencies(self, names: Sequence[str]) -> list[CMakeTarget]:
        """Every target, if one of the names is the generator's own, such as `all` or `install`."""
        found = list(names if set(names) <= self.targets.keys() else self.targets)
        for name in found:
            found += [each for each in self.targets[name].dependencies if each not in found]
        return [self.targets[name] for name in found]


def ask(build: Path) -> None:
    """Have the next configure write a reply."""
    folder = build / _API / "query" / _CLIENT
    folder.mkdir(parents=True, exist_ok=True)
    for kind in _KINDS:
        (folder / kind).touch()


def read_reply(build: Path, configuration: str) -> CodeModel | None:
    """None if there is none. One that is damaged is removed, since CMake would not write it anew."""
    try:
        return _read_reply(build, configuration)
    except (FileNotFoundError, ValueError, KeyError):
        shutil.rmtree(build / _API / "reply", ignore_errors=True)
        return None


def _read_reply(build: Path, configuration: str) -> CodeModel:
    folder = build / _API / "reply"

    def read(reference: dict[str, str]) -> Any:
        return json.loads((folder / reference["jsonFile"]).read_bytes())

    replies = json.loads(max(folder.glob("index-*.json")).read_bytes())["reply"][_CLIENT]
    model, cache, files, toolchains = (read(replies[kind]) for kind in _KINDS)
    configurations = model["configurations"]
    chosen = next((each for each in configurations if each["name"] == configuration), configurations[0])
    names = {target["id"]: target["name"] for target in chosen["targets"]}
    targets = (
        CMakeTarget(
            target["name"],
            target["type"],
            tuple(build / artifact["path"] for artifact in target.get("artifacts", ())),
            tuple(names[each["id"]] for each in target.get("dependencies", ()) if each["id"] in names),
        )
        for target in map(read, chosen["targets"])
    )
    own = (each for each in files["inputs"] if not each.get("isCMake") and not each.get("isGenerated"))
    return CodeModel(
        {target.name: target for target in targets},
        {entry["name"]: entry["value"] for entry in cache["entries"]},
        tuple(Path(files["paths"]["source"], each["path"]) for each in own),
        {each["language"]: _compiler(each["compiler"]) for each in toolchains["toolchains"]},
    )


def _compiler(described: dict[str, Any]) -> Compiler:
    major = described.get("version", "").partition(".")[0]
    return Compiler(described.get("id", ""), int(major or 0), Path(described.get("path", "")))
