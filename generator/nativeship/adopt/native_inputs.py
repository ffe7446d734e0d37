"""Globs that cover a project's native sources and leave out its documents and bindings."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

_NATIVE = re.compile(
    r"\.([ch](c|h|pp|xx)?|in[cl]?|s|asm|mm?|cu|cl|comp|metal|cmake|def|map|rc)$", re.IGNORECASE
)
_BINDING = re.compile(r"\.(java|kt)$")
_NEVER_READ = re.compile(
    r"^(\.|LICEN|COPYING|README|CHANGE|AUTHORS|NOTICE|CONTRIBUT|mvnw|gradlew)"
    r"|\.(java|kts?|gradle|md|rst|adoc|html|pdf|png|svg|xml|toml|ya?ml)$"
)


def native_inputs(files: Sequence[str], submodules: Sequence[str]) -> list[str]:
    """Too wide only costs a rebuild, and too narrow fails the build, so it errs wide."""
    paths = [PurePosixPath(file) for file in files if file not in submodules]
    return [*_globs(PurePosixPath(), paths), *submodules]


def _globs(folder: PurePosixPath, paths: list[PurePosixPath]) -> Iterator[str]:
    if not any(_NATIVE.search(path.name) or path.name == "CMakeLists.txt" for path in paths):
        return
    if folder.parts and not any(_BINDING.search(path.name) for path in paths):
        yield f"{folder}/**"
        return
    here: dict[str, None] = {}
    below: dict[str, list[PurePosixPath]] = {}
    for path in paths:
        if path.parent != folder:
            below.setdefault(path.parts[len(folder.parts)], []).append(path)
        elif _NATIVE.search(path.name):
            here[f"*{path.suffix}"] = None
        elif not _NEVER_READ.search(path.name):
            here[path.name] = None
    yield from (str(folder / name) for name in here)
    for name, inside in below.items():
        if not name.startswith("."):
            yield from _globs(folder / name, inside)
