"""uv, and the Python interpreters that it finds where a build runs."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from nativeship.core.findings import Failure
from nativeship.facts.machine import this_arch
from nativeship.facts.platforms import architecture_named
from nativeship.workspace.host_programs import add_to_build_path
from nativeship.workspace.shell import Shell
from nativeship.workspace.workspace import Workspace

UV_ENVIRONMENT = {"UV_PYTHON_DOWNLOADS": "never", "UV_NO_PROGRESS": "1", "UV_LINK_MODE": "copy"}
_MANYLINUX_PYTHONS = "/opt/python"


def host_uv() -> str:
    """The uv that was installed with nativeship."""
    from uv import find_uv_bin

    return find_uv_bin()


def uv_of(workspace: Workspace) -> str:
    """The uv to run in this build. The manylinux images have their own."""
    if not workspace.in_container:
        return host_uv()
    add_to_build_path(workspace, "uv", host_uv())
    if not (program := workspace.which("uv")):
        advice = "install uv in the image, or with `prepare`"
        raise Failure.of("cannot-build", f"the container {workspace.shell.name} has no uv", help=advice)
    return program


def interpreters(workspace: Workspace) -> dict[str, str]:
    """The Pythons for the variant, by version: `3.12`, `3.14t` or `pypy3.11`. The first on PATH wins."""
    variant = workspace.variant
    # A 32-bit Python is a program of its own. Otherwise the compiler's flags choose the architecture.
    arch = variant.arch if variant.toolchain.is_msvc_like or workspace.in_container else this_arch()
    folders = workspace.environment.get("PATH", os.defpath).split(os.pathsep)
    if workspace.in_container:
        names = workspace.output("ls", _MANYLINUX_PYTHONS) or ()
        folders += (f"{_MANYLINUX_PYTHONS}/{name}/bin" for name in names)
    else:
        folders = _with_pyenv_versions(folders)
    return _listed(
        workspace.shell, uv_of(workspace), {**workspace.environment, "PATH": os.pathsep.join(folders)}, arch
    )


def _with_pyenv_versions(folders: Sequence[str]) -> list[str]:
    """pyenv's shims are slow, and fail for the versions that are installed but not selected."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    installed = sorted(map(str, pyenv.glob("versions/3.[189]*/bin")), reverse=True)
    shims = str(pyenv / "shims")
    return [each for folder in folders for each in (installed if folder == shims else [folder])] + installed


def _listed(shell: Shell, uv: str, environment: Mapping[str, str], arch: str) -> dict[str, str]:
    lines: list[str] = []
    status = shell.execute(
        [uv, "python", "list", "--only-installed", "--output-format=json"], environment, lines.append
    )
    if status:
        advice = "run `uv python list` to see the cause"
        raise Failure.of(
            "cannot-build", "uv could not list the Pythons", detail="\n".join(lines), help=advice
        )
    search = environment["PATH"].split(os.pathsep)
    found = json.loads(next(line for line in lines if line.startswith("[")))

    def rank(entry: dict[str, str]) -> int:
        folder = str(Path(entry["path"]).parent)
        return search.index(folder) if folder in search else len(search)

    paths: dict[str, str] = {}
    for entry in sorted(found, key=rank):
        suffix = {"default": "", "freethreaded": "t"}.get(entry["variant"])
        prefix = {"cpython": "", "pypy": "pypy"}.get(entry["implementation"])
        its_arch = architecture_named(entry["arch"])
        if prefix is not None and suffix is not None and its_arch and its_arch.name == arch:
            version = "{major}.{minor}".format(**entry["version_parts"])
            paths.setdefault(f"{prefix}{version}{suffix}", entry["path"])
    return paths
