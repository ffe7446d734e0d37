"""The text of a first matrix.yaml."""

import platform
from pathlib import Path

from nativeship.adopt.cmake_project import read_cmake_project
from nativeship.adopt.identity import PLACEHOLDER_GROUP, read_identity
from nativeship.adopt.native_inputs import native_inputs
from nativeship.adopt.project_files import project_files
from nativeship.adopt.scalars import flow
from nativeship.core.git import git
from nativeship.facts.hosts import wheel_glibc
from nativeship.facts.load import numbers
from nativeship.plan.version import version_of_tag
from nativeship.render.schema import SCHEMA_PATH
from nativeship.render.templating import render_template


def starter_spec(root: Path, tool: str) -> str:
    files = project_files(root)
    submodules = [file for file in files if (root / file).is_dir()]
    present = [file for file in files if (root / file).is_file()]
    cmake = read_cmake_project(root, present)
    project = read_identity(root, present, cmake)
    has_credits = all([project.description, project.url, project.license, project.developers])
    return render_template(
        "init/matrix.yaml.j2",
        flow=flow,
        schema=SCHEMA_PATH,
        project=project,
        cmake=cmake,
        tool=tool,
        inputs=native_inputs(files, submodules, cmake.named_paths),
        host_glibc=_host_glibc_if_needed(),
        branch=_main_branch(root),
        tags=_release_tags(root),
        ready_for_central=has_credits and project.group != PLACEHOLDER_GROUP,
    )


def _main_branch(root: Path) -> str:
    """Not simply the current one, which may be where nativeship is being tried."""
    if default := git(root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD"):
        return default.removeprefix("origin/")
    usual = git(root, "branch", "--list", "--format=%(refname:short)", "main", "master") or ""
    return usual.partition("\n")[0] or git(root, "symbolic-ref", "--short", "HEAD") or "main"


def _release_tags(root: Path) -> str:
    """A filter for tags like the latest that holds a version."""
    latest = git(root, "describe", "--tags", "--abbrev=0", "--match=*[0-9].[0-9]*") or "v1"
    return f"{latest.removesuffix(version_of_tag(latest)) or '[0-9]'}*"


def _host_glibc_if_needed() -> str | None:
    """The host compiler cannot promise an older glibc than its own, and the first `ship` should work."""
    library, version = platform.libc_ver()
    return version if library == "glibc" and numbers(version) > numbers(wheel_glibc()) else None
