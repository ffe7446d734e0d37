"""Run the project's build backend, once for each Python."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from nativeship.buildsystems.pep517.options import build_options, compiler_environment, version_environment
from nativeship.checkout.shippable import Shippable
from nativeship.core.findings import Failure, Finding, listing
from nativeship.core.yamlfile import places_of
from nativeship.facts.machine import find_program, in_ci
from nativeship.formats.python.project import PythonProject, supports
from nativeship.model.build_system import BuildResult
from nativeship.model.pythons import Python, pythons_of
from nativeship.workspace.host_programs import add_to_build_path
from nativeship.workspace.interpreters import UV_ENVIRONMENT, interpreters, uv_of
from nativeship.workspace.project_copy import copy_project, project_files
from nativeship.workspace.workspace import Workspace, remove_folder

_PRINT_CFLAGS = "import sysconfig; print(sysconfig.get_config_var('CFLAGS') or '')"


def build(workspace: Workspace) -> BuildResult:
    variant = workspace.variant
    source = workspace.expand(variant.settings.source)
    project = PythonProject(workspace.root, source)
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
    shared = {
        **UV_ENVIRONMENT,
        **version_environment(project, variant.placeholders["version"]),
        **_compiler_cache(workspace, len(chosen)),
        "CARGO_TARGET_DIR": str(workspace.build / "cargo"),
    }
    files = project_files(Shippable(workspace.root))
    wheels = [_build_wheel(workspace, project, files, *each, shared) for each in chosen.items()]
    return BuildResult(wheels=wheels, warnings=warnings)


def _choose_interpreters(
    workspace: Workspace, project: PythonProject
) -> tuple[dict[Python, str], list[Finding]]:
    """The oldest interpreter for each wheel, and a warning about the wheels that have none."""
    variant = workspace.variant
    pythons = pythons_of(variant)
    found = interpreters(workspace)
    requires = project.field("requires-python", "python_requires", "options")
    chosen = {}
    for python in pythons:
        versions = [version for version in python.versions if supports(requires, version)]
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


def _compiler_cache(workspace: Workspace, builds: int) -> dict[str, str]:
    """Puts ccache before the compilers, so that code without Python.h is compiled for one Python only."""
    environment, toolchain = workspace.environment, workspace.variant.toolchain
    if toolchain.has_own_cache or toolchain.is_msvc_like or (builds == 1 and "CCACHE_DIR" not in environment):
        return {}
    add_to_build_path(workspace, "ccache", find_program("ccache"))
    if not (ccache := workspace.which("ccache")):
        return {}
    launchers = {f"CMAKE_{language}_COMPILER_LAUNCHER": ccache for language in ("C", "CXX", "CUDA")}
    # The backends build in folders with random names.
    ours = {**launchers, "CCACHE_DIR": str(workspace.build / "ccache"), "CCACHE_NOHASHDIR": "1"}
    return {name: value for name, value in ours.items() if name not in environment}


def _build_wheel(
    workspace: Workspace,
    project: PythonProject,
    files: Sequence[str],
    python: Python,
    interpreter: str,
    shared: Mapping[str, str],
) -> Path:
    variant, output = workspace.variant, workspace.build / "wheels" / python.name
    copy = copy_project(workspace.root, files, workspace.build / "source")
    source = copy / workspace.expand(variant.settings.source)
    cflags = workspace.output(interpreter, "-Ic", _PRINT_CFLAGS) if project.uses_setuptools else None
    environment = {**shared, **compiler_environment(variant, workspace.environment, (cflags or [""])[-1])}
    options = [*map(workspace.expand, build_options(variant, project)), "--python", interpreter]
    command = [uv_of(workspace), "build", *options, "--out-dir", str(output), str(source)]
    workspace.run(f"build for {python.name}", command, environment)
    (wheel,) = output.glob("*.whl")
    return wheel
