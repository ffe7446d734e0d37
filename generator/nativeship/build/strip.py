"""Strip what ships, and keep each binary as it was for debuggers."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from nativeship.core.findings import Finding, listing
from nativeship.formats.binaries import read_binaries
from nativeship.workspace.outputs import Output
from nativeship.workspace.workspace import Workspace


def strip_all(workspace: Workspace, outputs: Sequence[Output], preferred: str) -> Iterator[Finding]:
    variant, unstripped = workspace.variant, []
    for output in (each for each in outputs if each.is_binary):
        _keep_symbols(workspace, output)
        # MSVC leaves no symbols in a binary.
        is_stripped_here = variant.platform.strip_options and not variant.toolchain.is_msvc_like
        if (
            is_stripped_here
            and _has_symbols(workspace.out / output.name)
            and not _strip(workspace, output, preferred)
        ):
            unstripped.append(output.name)
    if unstripped:
        message = (
            f"{variant.id}: no strip program here can read {listing(unstripped)}, so the symbols ship too"
        )
        yield Finding("not-stripped", message, help="install LLVM, for llvm-strip", severity="warning")


def _keep_symbols(workspace: Workspace, output: Output) -> None:
    kept = workspace.root / workspace.variant.symbols_dir / output.name
    kept.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(workspace.out / output.name, kept)
    if (database := output.source.with_suffix(".pdb")).is_file():
        shutil.copy(database, kept.parent)


def _has_symbols(file: Path) -> bool:
    """Every strip program holds a file's largest section in memory, even if it has nothing to remove."""
    return not all(binary.is_stripped for binary in read_binaries(file))


def _strip(workspace: Workspace, output: Output, preferred: str) -> bool:
    """Strip with the first program that knows the format. The others fail and change nothing."""
    variant, file = workspace.variant, str(workspace.out / output.name)
    programs = filter(None, [preferred, *variant.toolchain.strip_programs(workspace), "llvm-strip", "strip"])
    options = variant.platform.strip_options
    return any(workspace.output(program, *options, file) is not None for program in programs)
