"""Put a build's files in the variant's folder, and make them ready to ship."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from nativeship.build.linkage import relink
from nativeship.build.manifest import PRIVATE_FOLDER, BuiltFile, describe
from nativeship.build.private_names import private_names
from nativeship.core.findings import Finding, listing
from nativeship.formats.binaries.view import mapped, texts_in
from nativeship.workspace.outputs import Output
from nativeship.workspace.workspace import Workspace, remove_folder


class ShippedFiles(NamedTuple):
    """A variant's files in one folder. `renamed` has the new path of each private library, by its old one."""

    folder: Path
    outputs: Sequence[Output]
    renamed: Mapping[str, str]

    def path_of(self, output: Output) -> str:
        return self.renamed.get(output.name, output.name)

    def binaries(self) -> list[Path]:
        return [self.folder / self.path_of(output) for output in self.outputs if output.is_binary]

    def described(self) -> list[BuiltFile]:
        ordered = _in_load_order(self.outputs)
        return [describe(self.folder, self.path_of(output), output.is_library) for output in ordered]


def collect(workspace: Workspace, outputs: Sequence[Output]) -> None:
    """Copy by way of a scratch folder, since a command's files are in the variant's folder already."""
    collected = workspace.work / "collected"
    remove_folder(collected)
    collected.mkdir()
    for output in outputs:
        file = collected / output.name
        file.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(output.source, file)
        file.chmod(0o755 if output.is_binary or output.source.stat().st_mode & 0o100 else 0o644)
    remove_folder(workspace.out)
    workspace.out.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(collected, workspace.out)


def relinked_sets(workspace: Workspace, outputs: Sequence[Output], naming: set[bool]) -> list[ShippedFiles]:
    """One set, or two if some packages want private names and others the original ones.

    `naming` has the values of `Member.private_names` among the variant's packages.
    """
    for output in (each for each in outputs if each.is_binary):
        relink(workspace, workspace.out / output.name, {})
    original = ShippedFiles(workspace.out, outputs, {})
    names = private_names(workspace, outputs) if True in naming else {}
    if not names:
        return [original]
    folder = workspace.out
    if False in naming:
        folder = workspace.out / PRIVATE_FOLDER
        shutil.copytree(workspace.out, folder, ignore=shutil.ignore_patterns(PRIVATE_FOLDER))
    renamed = {}
    for output in (each for each in outputs if each.is_binary):
        path = PurePosixPath(output.name)
        relink(workspace, folder / path, names)
        if new := names.get(path.name.lower()):
            renamed[output.name] = str(path.with_name(new))
            (folder / path).rename(folder / renamed[output.name])
    private = ShippedFiles(folder, outputs, renamed)
    return [original, private] if False in naming else [private]


def checkout_path_warning(workspace: Workspace, files: ShippedFiles) -> Iterator[Finding]:
    """The compiler's own use of the path is mapped away, but a project may put it in a define."""
    spellings = [f"{workspace.top.as_posix()}/", f"{workspace.top}{os.sep}"]
    holders = [file.name for file in files.binaries() if texts_in(mapped(file), spellings)]
    if holders:
        message = f"{workspace.variant.id}: the path of this checkout is in {listing(holders)}"
        advice = "look for a define or a generated source that holds a folder of the source or build tree"
        yield Finding("checkout-path", message, help=advice, severity="warning")


def _in_load_order(outputs: Sequence[Output]) -> list[Output]:
    """The libraries, each after those that it needs, and then the other files."""
    waiting = {output.name: output for output in sorted(outputs) if output.is_library}
    by_file = {PurePosixPath(name).name.lower(): name for name in waiting}
    ordered = []

    def visit(name: str) -> None:
        if output := waiting.pop(name, None):
            for needed in output.needed:
                visit(by_file.get(needed.lower(), ""))
            ordered.append(output)

    for name in list(waiting):
        visit(name)
    return [*ordered, *sorted(output for output in outputs if not output.is_library)]
