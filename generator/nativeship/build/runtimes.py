"""The shared libraries from outside a project that ship with its build."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from nativeship.facts.backends import driver_named
from nativeship.facts.systems import matches, system_facts
from nativeship.formats.binaries import read_binaries
from nativeship.workspace.outputs import Output, is_external, output_of
from nativeship.workspace.workspace import Workspace

_LOCAL_FOLDERS = ("/usr/local/lib", "/usr/local/lib64")


def with_runtimes(
    workspace: Workspace, outputs: Sequence[Output], compiler: str, *, third_party: bool = False
) -> list[Output]:
    """Add the compiler's runtimes that the outputs need. The audit reports one that is not found.

    With `third_party`, also add any other library that the system lacks, as auditwheel does for a wheel.
    """
    variant = workspace.variant
    runtimes, system = variant.platform.runtimes(variant), system_facts(variant.os, variant.libc or "")
    shipped, seen = list(outputs), {Path(output.name).name for output in outputs}
    for output in shipped:
        for name in output.needed:
            if name in seen or is_external(workspace, name):
                continue
            seen.add(name)
            found = variant.toolchain.runtime_files(workspace, name, compiler)
            if matches(name, runtimes):
                path = next(found, None)
            elif (
                third_party
                and _searches_by_name(output)
                and not (system.supplies(name) or driver_named(name))
            ):
                path = next(_on_search_path(workspace, output, name), None) or next(found, None)
            else:
                continue
            if path:
                shipped.append(output_of(path, Path(output.name).with_name(name).as_posix()))
    return shipped


def _searches_by_name(output: Output) -> bool:
    """Only in ELF does a copy beside a library replace the original without a change to the library."""
    return read_binaries(output.source)[0].format == "ELF"


def _on_search_path(workspace: Workspace, output: Output, name: str) -> Iterator[Path]:
    """Copies of the library from the folders that the linker recorded, or that the dynamic loader tries."""
    folders = list(read_binaries(output.source)[0].rpaths)
    if not workspace.variant.toolchain.is_cross:
        folders += [*workspace.environment.get("LD_LIBRARY_PATH", "").split(":"), *_LOCAL_FOLDERS]
    copy = workspace.work / name
    for folder in folders:
        if folder.startswith("/") and workspace.copy(f"{folder}/{name}", copy):
            yield copy
