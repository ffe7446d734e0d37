"""Choose which of a build's files ship, and the name of each."""

import filecmp
import glob
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from nativeship.audit.formats import read_binaries
from nativeship.build.file_api import Reply, Target
from nativeship.build.manifest import MANIFEST_FILE
from nativeship.build.workspace import Workspace
from nativeship.core.findings import Failure, Finding, fail_on_errors, listing
from nativeship.core.yamlfile import places_of

_LOADABLE = ("SHARED_LIBRARY", "MODULE_LIBRARY")
_MAKE_IT_SHARED = "use `add_library(NAME SHARED ...)`, or define `BUILD_SHARED_LIBS: ON`"


class Output(NamedTuple):
    """A file to ship. `name` is its path below the variant's folder, and `needed` has file names."""

    name: str
    source: Path
    is_binary: bool
    is_library: bool
    soname: str
    needed: tuple[str, ...]


def output_of(path: Path, name: str) -> Output:
    slices = read_binaries(path)
    needed = (PurePosixPath(each).name for binary in slices for each in binary.needed)
    is_library = bool(slices) and slices[0].is_library
    soname = PurePosixPath(slices[0].soname).name if is_library and slices[0].format != "PE" else ""
    return Output(name, path.resolve(), bool(slices), is_library, soname, tuple(dict.fromkeys(needed)))


def cmake_outputs(workspace: Workspace, reply: Reply) -> list[Output]:
    """The `libraries`, the `files`, and those of the project's libraries that they need or load."""
    settings = workspace.variant.settings
    asked = [workspace.expand(name) for name in settings.cmake_targets]
    in_build = _with_dependencies(
        reply, asked if asked and set(asked) <= reply.targets.keys() else reply.targets
    )
    built = {
        target.name: _by_soname(output_of(target.artifacts[0], target.artifacts[0].name))
        for target in in_build
        if target.type in _LOADABLE and target.artifacts[0].is_file()
    }
    chosen = _declared(workspace, built, reply) if settings.libraries else list(built)
    plugins = [each.name for each in _with_dependencies(reply, chosen) if each.type == "MODULE_LIBRARY"]
    outputs = [built[name] for name in dict.fromkeys([*chosen, *plugins]) if name in built]
    outputs += map(_by_soname, _further_files(workspace))
    if not outputs:
        message = f"{workspace.variant.id}: the build yields no shared library"
        raise Failure.of("missing-library", message, help=_MAKE_IT_SHARED)
    available = {output.name: output for output in built.values()}
    for output in outputs:
        wanted = (available.pop(name) for name in output.needed if name in available)
        outputs += [each for each in wanted if not is_external(workspace, each.name)]
    return _distinct(workspace, outputs)


def command_outputs(workspace: Workspace) -> list[Output]:
    """Everything that the command left in `{out}`, and the `files`."""
    paths = sorted(path for path in workspace.out.rglob("*") if path.is_file())
    outputs = [output_of(path, path.relative_to(workspace.out).as_posix()) for path in paths]
    outputs += _further_files(workspace)
    _declared(workspace, {output.name: output for output in outputs if output.is_library}, None)
    asked_for = {name for output in outputs for name in (*output.needed, PurePosixPath(output.name).name)}
    return _distinct(
        workspace, (_by_soname(each) if _is_alias(each, asked_for) else each for each in outputs)
    )


def is_external(workspace: Workspace, name: str) -> bool:
    return any(_is_named(name.lower(), each.lower()) for each in workspace.variant.settings.external)


def _is_named(file: str, pattern: str) -> bool:
    """`ggml`, `libggml`, `libggml.so` and `ggml*` all name libggml.so.0."""
    file = PurePosixPath(file).name
    stem = re.sub(r"\.so(\.\d+)*$|(\.\d+)*\.dylib$|\.dll$", "", file)
    spellings = (file, stem, stem.removeprefix("lib"), re.sub(r"(\.\d+)+(?=$|\.dylib$)", "", file))
    return any(fnmatchcase(spelling, pattern) for spelling in spellings)


def _by_soname(output: Output) -> Output:
    """Dependants ask for the SONAME, whatever the file and its symlinks are called."""
    return (
        output._replace(name=str(PurePosixPath(output.name).with_name(output.soname)))
        if output.soname
        else output
    )


def _is_alias(output: Output, asked_for: set[str]) -> bool:
    def stem(name: str) -> str:
        return PurePosixPath(name).name.partition(".")[0]

    return output.soname in asked_for and stem(output.soname) == stem(output.name)


def _with_dependencies(reply: Reply, names: Iterable[str]) -> list[Target]:
    found = list(names)
    for name in found:
        found += [each for each in reply.targets[name].dependencies if each not in found]
    return [reply.targets[name] for name in found]


def _declared(workspace: Workspace, built: dict[str, Output], reply: Reply | None) -> list[str]:
    """The keys of `built` that `libraries` names."""
    chosen, findings = [], []
    for pattern in map(workspace.expand, workspace.variant.settings.libraries):
        matched = [
            key for key, each in built.items() if fnmatchcase(key, pattern) or _is_named(each.name, pattern)
        ]
        chosen += matched
        if not matched:
            message = f"{workspace.variant.id}: the build yields no shared library `{pattern}`"
            findings.append(
                Finding("missing-library", message, places_of(pattern), _advice(pattern, built, reply))
            )
    fail_on_errors(findings)
    return chosen


def _advice(pattern: str, built: dict[str, Output], reply: Reply | None) -> str:
    target = reply.targets.get(pattern) if reply else None
    if target and target.type == "STATIC_LIBRARY":
        return f"it is a static library: {_MAKE_IT_SHARED}"
    if target and target.type in _LOADABLE:
        return f"the target exists, but was not built: add `{pattern}` to `cmake-targets`"
    if built:
        return f"it yields {listing(built)}"
    return "it yields no shared library at all" if reply else "the command must leave it in `{out}`"


def _further_files(workspace: Workspace) -> Iterator[Output]:
    for written in workspace.variant.settings.files:
        # The repository's own path may hold characters that mean something in a glob.
        root = workspace.root.as_posix()
        pattern = workspace.expand(written).replace(root, glob.escape(root))
        names = glob.iglob(pattern, root_dir=workspace.build, recursive=True)  # noqa: PTH207 (may be absolute)
        found = (workspace.build / name for name in names)
        paths = sorted(path for path in found if path.is_file() and workspace.work not in path.parents)
        if not paths:
            message = f"{workspace.variant.id}: the build yields no file that matches `{written}`"
            advice = f"the glob starts at {workspace.variant.build_dir}/"
            raise Failure.of("missing-file", message, *places_of(written), help=advice)
        yield from (output_of(path, path.name) for path in paths)


def _distinct(workspace: Workspace, outputs: Iterable[Output]) -> list[Output]:
    by_name: dict[str, Output] = {}
    for output in outputs:
        first = by_name.setdefault(output.name, output)
        if output.name == MANIFEST_FILE:
            message = f"{workspace.variant.id} cannot ship a file named {MANIFEST_FILE}"
            raise Failure.of(
                "file-conflict", message, help="rename it, or add it with a package's `extra-files`"
            )
        if not filecmp.cmp(first.source, output.source, shallow=False):
            message = (
                f"{workspace.variant.id}: {first.source} and {output.source} would both ship as {output.name}"
            )
            raise Failure.of(
                "file-conflict", message, help="narrow `libraries` or `files`, or rename one of them"
            )
    return list(by_name.values())
