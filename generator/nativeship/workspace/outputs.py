"""A file that ships, and the names that it goes by."""

import filecmp
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from nativeship.core.findings import Failure
from nativeship.facts.libraries import is_named
from nativeship.formats.binaries import read_binaries
from nativeship.model.layout import MANIFEST_FILE
from nativeship.workspace.workspace import Workspace


class Output(NamedTuple):
    """A file to ship. `name` is its path below the variant's folder, and `needed` has file names.

    It `is_public` if the spec names it, so that others may load it by that name.
    """

    name: str
    source: Path
    is_binary: bool
    is_library: bool
    soname: str
    needed: tuple[str, ...]
    is_public: bool = False


def output_of(path: Path, name: str) -> Output:
    slices = read_binaries(path)
    needed = (PurePosixPath(each).name for binary in slices for each in binary.needed)
    is_library = bool(slices) and slices[0].is_library
    soname = PurePosixPath(slices[0].soname).name if is_library and slices[0].format != "PE" else ""
    return Output(name, path.resolve(), bool(slices), is_library, soname, tuple(dict.fromkeys(needed)))


def is_external(workspace: Workspace, name: str) -> bool:
    return any(is_named(name.lower(), each.lower()) for each in workspace.variant.settings.external)


def by_soname(output: Output) -> Output:
    """The output under its SONAME, which is the name that other libraries ask for."""
    if not output.soname:
        return output
    return output._replace(name=str(PurePosixPath(output.name).with_name(output.soname)))


def distinct(workspace: Workspace, outputs: Iterable[Output]) -> list[Output]:
    by_name: dict[str, Output] = {}
    for output in outputs:
        first = by_name.setdefault(output.name, output)
        if output.name == MANIFEST_FILE:
            message = f"{workspace.variant.id} cannot ship a file named {MANIFEST_FILE}"
            raise Failure.of(
                "file-conflict", message, help="rename it, or add it with a package's `extra-files`"
            )
        by_name[output.name] = first._replace(is_public=first.is_public or output.is_public)
        if not filecmp.cmp(first.source, output.source, shallow=False):
            message = (
                f"{workspace.variant.id}: {first.source} and {output.source} would both ship as {output.name}"
            )
            raise Failure.of(
                "file-conflict", message, help="narrow `libraries` or `files`, or rename one of them"
            )
    return list(by_name.values())
