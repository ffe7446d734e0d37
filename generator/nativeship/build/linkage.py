"""Edit how a finished binary finds its libraries, with the tool for its format."""

import sys
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from nativeship.build.wasm_linkage import rename_needed
from nativeship.core.findings import Failure
from nativeship.facts.machine import find_program
from nativeship.formats.binaries import read_binaries
from nativeship.formats.binaries.model import Binary
from nativeship.workspace.workspace import Workspace

_SMALLEST_PAGE = 4096


def relink(workspace: Workspace, file: Path, names: Mapping[str, str]) -> None:
    """Drop its search paths into the checkout, and give libraries the new `names`, its own name included.

    The file must be stripped already: some versions of strip damage a file that has been edited.
    """
    binary = read_binaries(file)[0]
    # A relative entry, which CMake and Meson add as padding, starts at the working directory.
    dropped = [
        path
        for path in binary.rpaths
        if not path.startswith(("/", "$", "@")) or Path(path).is_relative_to(workspace.top)
    ]
    needed = {old: new for old in binary.needed if (new := _renamed(old, names))}
    # Cargo names a macOS library by the path that it was built at.
    is_at_build_path = Path(binary.soname).is_relative_to(workspace.top)
    soname = _renamed(binary.soname, names) or (file.name if is_at_build_path else None)
    if needed and binary.format == "WebAssembly":
        rename_needed(file, needed)
    for command in _EDITORS.get(binary.format, lambda *_: [])(binary, dropped, needed, soname):
        workspace.run("collect", [*command, str(file)], on_host=True)


def _renamed(name: str, names: Mapping[str, str]) -> str | None:
    return names.get(PurePosixPath(name).name.lower())


def _elf(
    binary: Binary, dropped: list[str], needed: Mapping[str, str], soname: str | None
) -> list[list[str]]:
    # patchelf may corrupt a file if it is given several kinds of edit at once.
    edits = [["--set-soname", soname]] if soname else []
    if needed:
        edits.append([word for change in needed.items() for word in ("--replace-needed", *change)])
    kept = list(dict.fromkeys(path for path in binary.rpaths if path not in dropped))
    if dropped or (needed and "$ORIGIN" not in kept):
        edits.append(["--set-rpath", ":".join(dict.fromkeys(["$ORIGIN", *kept]))])
    page_size = ["--page-size", str(max(binary.page_size, _SMALLEST_PAGE))]
    return [[_tool("pip install patchelf", "patchelf"), *page_size, *edit] for edit in edits]


def _mach_o(
    binary: Binary, dropped: list[str], needed: Mapping[str, str], soname: str | None
) -> list[list[str]]:
    edits = ["-id", f"@rpath/{soname}"] if soname else []
    edits += (word for old, new in needed.items() for word in ("-change", old, f"@loader_path/{new}"))
    edits += (word for path in dict.fromkeys(dropped) for word in ("-delete_rpath", path))
    # Both tools sign the file again, as Apple's Arm machines require.
    versioned = (f"llvm-install-name-tool-{major}" for major in range(30, 12, -1))  # As Debian names them.
    names = ("install_name_tool", "llvm-install-name-tool", *versioned)
    return [[_tool("install Xcode's command line tools, or LLVM", *names), *edits]] if edits else []


def _pe(binary: Binary, dropped: list[str], needed: Mapping[str, str], soname: str | None) -> list[list[str]]:
    edits = [word for change in needed.items() for word in ("-change", *change)]
    return [[sys.executable, "-m", "delvewheel", "replace-needed", "--strip", *edits]] if edits else []


def _tool(remedy: str, *names: str) -> str:
    if not (found := find_program(*names)):
        raise Failure.of("missing-tool", f"{names[0]} is needed to finish the libraries", help=remedy)
    return found


_EDITORS = {"ELF": _elf, "Mach-O": _mach_o, "PE": _pe}
