"""Copy third-party libraries into a wheel, with auditwheel, delocate or delvewheel."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from nativeship.facts.backends import builtin_backends
from nativeship.facts.machine import this_system
from nativeship.workspace.interpreters import UV_ENVIRONMENT, uv_of
from nativeship.workspace.workspace import Workspace, remove_folder


def repair(workspace: Workspace, wheel: Path, tag: str) -> Path:
    """The repaired wheel, or `wheel` itself where no tool for its platform runs."""
    variant = workspace.variant
    tool = next((tool for prefix, tool in _TOOLS.items() if tag.startswith(prefix)), None)
    if not tool or not (workspace.in_container or variant.os == this_system()):
        return wheel
    output = workspace.work / "repaired" / wheel.stem
    remove_folder(output)
    drivers = [glob for backend in builtin_backends().values() for glob in backend.libraries]
    external = [glob for name in variant.settings.external for glob in (name, f"{name}.*", f"lib{name}.*")]
    command = [*tool(workspace, [*drivers, *external]), "--wheel-dir", str(output), str(wheel)]
    workspace.run("repair", command, UV_ENVIRONMENT)
    (repaired,) = output.glob("*.whl")
    return repaired


def _auditwheel(workspace: Workspace, excluded: Sequence[str]) -> list[str]:
    if not workspace.in_container:
        program = [sys.executable, "-m", "auditwheel"]
    elif workspace.which("auditwheel"):
        program = ["auditwheel"]
    else:
        program = [uv_of(workspace), "tool", "run", "--with", "patchelf", "auditwheel"]
    # The audit checks the instruction set, against the variant's march.
    options = ["--plat", "auto", "--disable-isa-ext-check", "--zip-compression-level", "0"]
    return [*program, "repair", *options, *(f"--exclude={glob}" for glob in excluded)]


def _delocate(workspace: Workspace, excluded: Sequence[str]) -> list[str]:
    # It takes parts of a path, not globs.
    parts = dict.fromkeys(glob.partition("*")[0] for glob in excluded)
    return ["delocate-wheel", *(f"--exclude={part}" for part in parts if part)]


def _delvewheel(workspace: Workspace, excluded: Sequence[str]) -> list[str]:
    return [sys.executable, "-m", "delvewheel", "repair", "--exclude", os.pathsep.join(excluded)]


_TOOLS: dict[str, Callable[[Workspace, Sequence[str]], list[str]]] = {
    "manylinux": _auditwheel,
    "musllinux": _auditwheel,
    "macosx": _delocate,
    "win": _delvewheel,
}
