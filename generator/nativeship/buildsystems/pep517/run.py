"""Run the project's build backend, once for each Python."""

import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from nativeship.buildsystems.cargo.environment import environment_for_other_tools
from nativeship.buildsystems.pep517 import options
from nativeship.buildsystems.pep517.cache import cache_environment, cached_compilers, has_core
from nativeship.checkout.shippable import Shippable
from nativeship.core.files import named_from
from nativeship.core.findings import Failure, Finding, listing
from nativeship.core.yamlfile import places_of
from nativeship.facts.machine import in_ci
from nativeship.formats.python.project import PythonProject, supports
from nativeship.model.build_system import BuildResult
from nativeship.model.pythons import Python, pythons_of
from nativeship.workspace.concurrency import JOBS_VARIABLE, run_concurrently
from nativeship.workspace.interpreters import UV_ENVIRONMENT, interpreters, uv_of
from nativeship.workspace.project_copy import copy_project, project_files
from nativeship.workspace.workspace import Workspace, remove_folder

_PRINT_COMPILERS = """\
import sysconfig
for value in sysconfig.get_config_vars("CFLAGS", "CC", "CXX"):
    print(value or "")
"""
_SOURCES = "source"


def copy_sources(workspace: Workspace) -> Path:
    """A clean copy of the spec's folder. `prepare` runs there, so whatever appears there is the build's."""
    files = project_files(Shippable(workspace.root))
    return copy_project(workspace.root, files, workspace.build / _SOURCES)


def build(workspace: Workspace) -> BuildResult:
    variant = workspace.variant
    source = workspace.expand(variant.settings.source)
    project = PythonProject(workspace.sources, named_from(workspace.root, workspace.root / source))
    if not project.exists:
        message = f"{variant.id}: `{source}` has no pyproject.toml or setup.py"
        advice = "set `source` to the Python project's folder"
        raise Failure.of(
            "missing-source",
            message,
            *places_of(variant.settings.source, variant.settings.system),
            help=advice,
        )
    chosen, warnings = _choose_interpreters(workspace, project)
    if variant.builtin:
        variant.builtin.stage(workspace)
    for folder in ("wheels", "cargo", "ccache"):
        remove_folder(workspace.build / folder)
    shares_core = len(chosen) > 1 and has_core(workspace.build / _SOURCES)
    shared = {
        **UV_ENVIRONMENT,
        **options.version_environment(project, variant.placeholders["version"]),
        **cache_environment(workspace, shares_core),
        **(environment_for_other_tools(workspace) if project.uses_rust else {}),
        "CARGO_TARGET_DIR": str(workspace.build / "cargo"),
    }
    pending = list(chosen.items())
    # The first Python fills the cache for the others.
    alone = int(shares_core and "CCACHE_BASEDIR" in shared)
    if project.uses_rust:  # Cargo locks the target folder that the Pythons share, and uses every core.
        alone = len(pending)
    task = partial(_build_wheel, project=project, shared=shared)
    wheels = [task(workspace, each) for each in pending[:alone]]
    return BuildResult(wheels=wheels + run_concurrently(workspace, task, pending[alone:]), warnings=warnings)


def _choose_interpreters(
    workspace: Workspace, project: PythonProject
) -> tuple[dict[Python, str], list[Finding]]:
    """The oldest interpreter for each wheel, and a warning about the wheels that have none."""
    variant = workspace.variant
    pythons = pythons_of(variant)
    found = interpreters(workspace)
    chosen = {}
    for python in pythons:
        versions = [version for version in python.versions if supports(project.requires_python, version)]
        if not versions:
            message = f"{variant.id}: `{python.name}` is no CPython that the project supports"
            advice = "list the supported ones under `python`; a `command` can build for other interpreters"
            raise Failure.of("python", message, *places_of(python.name), help=advice)
        if usable := [found[version] for version in versions if version in found]:
            chosen[python] = usable[0]
    if not (missing := [python for python in pythons if python not in chosen]):
        return chosen, []
    names, versions = [each.name for each in missing], [each.versions[0] for each in missing]
    cause = f"{listing(names)}: {workspace.shell.name} has no Python {listing(versions)}"
    advice = f"put them on PATH, or run `uv python install {' '.join(versions)}`"
    if in_ci() or not chosen:
        raise Failure.of(
            "missing-python", f"{variant.id}: cannot build {cause}", *places_of(*names), help=advice
        )
    return chosen, [Finding("missing-python", f"{variant.id}: left out {cause}", (), advice, "warning")]


def _build_wheel(
    workspace: Workspace,
    chosen: tuple[Python, str],
    project: PythonProject,
    shared: Mapping[str, str],
) -> Path:
    """Builds in a copy of its own."""
    (python, interpreter), variant = chosen, workspace.variant
    # Cargo compiles a crate again when its path changes.
    folder = workspace.build / ("rust" if project.uses_rust else python.name)
    output = workspace.build / "wheels" / python.name
    remove_folder(folder)
    remove_folder(output)
    shutil.copytree(workspace.build / _SOURCES, folder / _SOURCES, symlinks=True)
    source = folder / project.folder.relative_to(workspace.build)
    printed = workspace.output(interpreter, "-Ic", _PRINT_COMPILERS) if project.uses_setuptools else None
    cflags, *compilers = (printed or [""])[-3:]
    paths = options.path_flags(variant, workspace.build, folder)
    environment = {**shared, **options.compiler_environment(variant, workspace.environment, cflags, paths)}
    if compilers and "CCACHE_BASEDIR" in shared:
        environment |= cached_compilers(workspace, compilers, folder / "cached")
    command = [uv_of(workspace), "build", *map(workspace.expand, options.build_options(variant, project))]
    command += options.folder_options(variant, project, folder)
    if jobs := workspace.environment.get(JOBS_VARIABLE):
        command += options.job_options(project, jobs)
    command += ["--python", interpreter, "--out-dir", str(output), str(source)]
    workspace.run(f"build for {python.name}", command, environment)
    remove_folder(folder / "build")
    (wheel,) = output.glob("*.whl")
    return wheel
