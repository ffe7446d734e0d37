"""The text of a first matrix.yaml."""

import platform
from pathlib import Path

from nativeship.adopt.cmake_project import read_cmake_project
from nativeship.adopt.identity import read_identity
from nativeship.adopt.native_inputs import native_inputs
from nativeship.adopt.scalars import flow
from nativeship.core.git import git
from nativeship.facts.hosts import wheel_glibc
from nativeship.facts.load import numbers
from nativeship.render.schema import SCHEMA_PATH
from nativeship.render.templating import render_template

_OUTPUT_FOLDERS = frozenset({"build", "dist", "target", "node_modules"})


def starter_spec(root: Path, tool: str) -> str:
    files = _project_files(root)
    submodules = [file for file in files if (root / file).is_dir()]
    cmake = read_cmake_project(root, [file for file in files if (root / file).is_file()])
    project = read_identity(root, files, cmake)
    return render_template(
        "init/matrix.yaml.j2",
        flow=flow,
        schema=SCHEMA_PATH,
        project=project,
        cmake=cmake,
        tool=tool,
        inputs=native_inputs(files, submodules),
        host_glibc=_host_glibc_if_needed(),
        branch=git(root, "symbolic-ref", "--short", "HEAD") or "main",
        ready_for_central=all([project.description, project.url, project.license, project.developers])
        and project.group != "com.example",
    )


def _project_files(root: Path) -> list[str]:
    if listed := git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"):
        return sorted(path.rstrip("/") for path in listed.split("\0") if path)
    found = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return sorted(
        path.as_posix() for path in found if path.parts[0] not in _OUTPUT_FOLDERS and path.parts[0][0] != "."
    )


def _host_glibc_if_needed() -> str | None:
    """The host compiler cannot promise an older glibc than its own, and the first `ship` should work."""
    library, version = platform.libc_ver()
    return version if library == "glibc" and numbers(version) > numbers(wheel_glibc()) else None
