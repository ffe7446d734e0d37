"""Strip what ships, and keep each binary as it was for debuggers."""

import shutil
from collections.abc import Iterator, Sequence

from nativeship.build.selection import Output
from nativeship.build.toolchains.ndk import ndk_files
from nativeship.build.workspace import Workspace
from nativeship.core.findings import Finding, listing
from nativeship.plan.toolchains import gnu_tool


def strip_all(workspace: Workspace, outputs: Sequence[Output], preferred: str) -> Iterator[Finding]:
    variant, unstripped = workspace.variant, []
    for output in (each for each in outputs if each.is_binary):
        file, kept = workspace.out / output.name, workspace.root / variant.symbols_dir / output.name
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, kept)
        if (database := output.source.with_suffix(".pdb")).is_file():
            shutil.copy(database, kept.parent)
        options = ["-S", "-x"] if variant.os == "macos" else ["--strip-unneeded"]
        # MSVC leaves no symbols in a binary. A strip that does not know the format fails and changes nothing.
        attempts = (
            workspace.output(program, *options, str(file)) for program in _programs(workspace, preferred)
        )
        if variant.toolchain != "msvc" and all(printed is None for printed in attempts):
            unstripped.append(output.name)
    if unstripped:
        message = (
            f"{variant.id}: no strip program here can read {listing(unstripped)}, so the symbols ship too"
        )
        yield Finding("not-stripped", message, help="install LLVM, for llvm-strip", severity="warning")


def _programs(workspace: Workspace, preferred: str) -> list[str]:
    variant = workspace.variant
    in_ndk = map(str, ndk_files(workspace, "bin/llvm-strip*"))
    gnu = [gnu_tool(variant, "strip")] if variant.os in ("linux", "android") else []
    return list(filter(None, [preferred, *in_ndk, "llvm-strip", *gnu, "strip"]))
