"""Globs that cover a project's native sources and leave out its documents and bindings."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from nativeship.plan.inputs import NATIVE_SUFFIX, is_native_source
from nativeship.plan.tracked import Tree

_BINDING = re.compile(r"\.(java|kt)$")
_NEVER_READ = re.compile(
    r"^(\.|LICEN|COPYING|README|CHANGE|AUTHORS|NOTICE|CONTRIBUT|mvnw|gradlew)"
    r"|\.(java|kts?|gradle|md|rst|adoc|html|pdf|png|svg|xml|toml|ya?ml)$"
)


def native_inputs(files: Sequence[str], submodules: Sequence[str], named: Iterable[str]) -> list[str]:
    """Too wide only costs a rebuild, and too narrow fails the build, so it errs wide.

    `named` are paths that the CMake files mention, which count whatever their kind.
    """
    paths = [PurePosixPath(file) for file in files if file not in submodules]
    globs = [*_globs(PurePosixPath(), paths), *submodules]
    tree = Tree(dict.fromkeys(files, ""))
    covered = {path for glob in globs for path in tree.matching(glob)}
    for path in sorted(named):
        found = tree.matching(path) if re.fullmatch(r"\w[\w ./+-]*", path) else []
        if found and covered.isdisjoint(found) and not any(map(_BINDING.search, found)):
            globs.append(path if found == [path] else f"{path}/**")
            covered.update(found)
    return globs


def _globs(folder: PurePosixPath, paths: list[PurePosixPath]) -> Iterator[str]:
    if not any(is_native_source(path.name) for path in paths):
        return
    if folder.parts and not any(_BINDING.search(path.name) for path in paths):
        yield f"{folder}/**"
        return
    here: dict[str, None] = {}
    below: dict[str, list[PurePosixPath]] = {}
    for path in paths:
        if path.parent != folder:
            below.setdefault(path.parts[len(folder.parts)], []).append(path)
        elif NATIVE_SUFFIX.search(path.name):
            here[f"*{path.suffix}"] = None
        elif not _NEVER_READ.search(path.name):
            here[path.name] = None
    yield from (str(folder / name) for name in here)
    for name, inside in below.items():
        if not name.startswith("."):
            yield from _globs(folder / name, inside)
