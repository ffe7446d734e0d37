"""Where a shipped binary looks for libraries: beside itself, and not in the build folder."""

import mmap
import os
from pathlib import Path

from nativeship.formats.binaries import read_binaries
from nativeship.workspace.workspace import Workspace


def drop_build_paths(workspace: Workspace, file: Path) -> None:
    """What stays is `$ORIGIN` or `@loader_path`, and whatever else the project asked for."""
    binary = read_binaries(file)[0]
    # An empty entry, which CMake adds as padding, means the working directory.
    dropped = [path for path in binary.rpaths if not path or Path(path).is_relative_to(workspace.root)]
    if binary.format == "ELF" and dropped:
        kept = dict.fromkeys(path for path in binary.rpaths if path not in dropped)
        _shorten(file, ":".join(binary.rpaths), ":".join(kept) or "$ORIGIN")
    elif binary.format == "Mach-O" and dropped and workspace.which("install_name_tool"):
        options = (argument for path in dict.fromkeys(dropped) for argument in ("-delete_rpath", path))
        workspace.run("collect", ["install_name_tool", *options, str(file)])


def _shorten(file: Path, old: str, new: str) -> None:
    """In place, as `cmake --install` does. What follows the last `/` stays: a symbol may share it."""
    before, after = os.fsencode(old), os.fsencode(new)
    with file.open("r+b") as stream, mmap.mmap(stream.fileno(), 0) as content:
        start = content.find(before + b"\0")
        if start >= 0 and len(after) < len(before):
            padded = (after + b"\0").ljust(before.rfind(b"/") + 1, b"\0")
            content[start : start + len(padded)] = padded
