"""Where a shipped binary looks for libraries: beside itself, and not in the build folder."""

import mmap
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from nativeship.build.outputs import Output
from nativeship.build.workspace import Workspace
from nativeship.core.findings import Finding, listing
from nativeship.core.yamlfile import places_of
from nativeship.formats.binaries import read_binaries
from nativeship.model.variant import Variant
from nativeship.plan.cmake import OWN_FOLDER


def drop_build_paths(workspace: Workspace, file: Path) -> None:
    """What stays is `$ORIGIN` or `@loader_path`, and whatever else the project asked for."""
    binary = read_binaries(file)[0]
    # An empty entry, which CMake adds as padding, means the working directory.
    dropped = [path for path in binary.rpaths if not path or Path(path).is_relative_to(workspace.root)]
    if binary.format == "ELF" and dropped:
        kept = dict.fromkeys(path for path in binary.rpaths if path not in dropped)
        _shorten(file, ":".join(binary.rpaths), ":".join(kept) or OWN_FOLDER["linux"])
    elif binary.format == "Mach-O" and dropped and workspace.which("install_name_tool"):
        options = (argument for path in dict.fromkeys(dropped) for argument in ("-delete_rpath", path))
        workspace.run("collect", ["install_name_tool", *options, str(file)])


def unfound_siblings(variant: Variant, outputs: Sequence[Output]) -> Iterator[Finding]:
    """CMake builds get `$ORIGIN` from us. A `command` has to ask for it."""
    shipped = {Path(output.name).name for output in outputs}
    for output in outputs if variant.os == "linux" else ():
        siblings = [name for name in output.needed if name in shipped]
        if siblings and not read_binaries(output.source)[0].rpaths:
            message = (
                f"{variant.id}: {output.name} needs {listing(siblings)}, and does not look beside itself"
            )
            advice = "link it with `-Wl,-rpath,$ORIGIN`; without that, only a `loader` can load it"
            yield Finding("no-rpath", message, places_of(variant.settings.command[0]), advice, "warning")


def _shorten(file: Path, old: str, new: str) -> None:
    """In place, as `cmake --install` does. What follows the last `/` stays: a symbol may share it."""
    before, after = os.fsencode(old), os.fsencode(new)
    with file.open("r+b") as stream, mmap.mmap(stream.fileno(), 0) as content:
        start = content.find(before + b"\0")
        if start >= 0 and len(after) < len(before):
            padded = (after + b"\0").ljust(before.rfind(b"/") + 1, b"\0")
            content[start : start + len(padded)] = padded
