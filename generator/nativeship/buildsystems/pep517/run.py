"""Run the project's build backend, once for each Python."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from nativeship.buildsystems.cargo.environment import environment_for_other_tools
from nativeship.buildsystems.pep517 import START_MARK
from nativeship.buildsystems.pep517.cache import cache_environment, cached_compilers
from nativeship.buildsystems.pep517.options import build_options, compiler_environment, version_environment
from nativeship.checkout.shippable import Shippable
from nativeship.checkout.state import Checkout
from nativeship.core.findings import Failure, Finding, listing
from nativeship.core.yamlfile import places_of
from nativeship.facts.machine import in_ci
from nativeship.formats.python.project import PythonProject, supports
from nativeship.model.build_system import BuildResult
from nativeship.model.pythons import Python, pythons_of
from nativeship.workspace.interpreters import UV_ENVIRONMENT, interpreters, uv_of
from nativeship.workspace.project_copy import OUTPUT_FOLDER, copy_project, project_files
from nativeship.workspace.workspace import Workspace, remove_folder

_PRINT_COMPILERS = """\
import sysconfig
for value in sysconfig.get_config_vars("CFLAGS", "CC", "CXX"):
    print(value or "")
"""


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
        **cache_environment(workspace, len(chosen)),
        **(environment_for_other_tools(workspace) if project.uses_rust else {}),
        "CARGO_TARGET_DIR": str(workspace.build / "cargo"),
    }
    files = project_files(Shippable(workspace.root, _made_by_prepare(workspace)))
    wheels = [_build_wheel(workspace, project, files, *each, shared) for each in chosen.items()]
    return BuildResult(wheels=wheels, warnings=warnings)


def _made_by_prepare(workspace: Workspace) -> list[str]:
    checkout = Checkout.of(workspace.root) if workspace.variant.settings.prepare else None
    started = (workspace.work / START_MARK).stat().st_mtime_ns
    names = checkout.others(OUTPUT_FOLDER) if checkout else ()
    return [name for name in names if (workspace.root / name).lstat().st_mtime_ns >= started]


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
    project: PythonProject,
    files: Sequence[str],
    python: Python,
    interpreter: str,
    shared: Mapping[str, str],
) -> Path:
    variant, output = workspace.variant, workspace.build / "wheels" / python.name
    copy = copy_project(workspace.root, files, workspace.build / "source")
    source = copy / workspace.expand(variant.settings.source)
    printed = workspace.output(interpreter, "-Ic", _PRINT_COMPILERS) if project.uses_setuptools else None
    cflags, *compilers = (printed or [""])[-3:]
    # Keeps the checkout's path out of `__FILE__`.
    paths = (
        []
        if variant.toolchain.is_msvc_like or "=" in str(copy)
        else [f"-ffile-prefix-map={workspace.build}=."]
    )
    environment = {**shared, **compiler_environment(variant, workspace.environment, cflags, paths)}
    if compilers and "CCACHE_NOHASHDIR" in shared:
        environment |= cached_compilers(workspace, compilers)
    options = [*map(workspace.expand, build_options(variant, project)), "--python", interpreter]
    command = [uv_of(workspace), "build", *options, "--out-dir", str(output), str(source)]
    workspace.run(f"build for {python.name}", command, environment)
    (wheel,) = output.glob("*.whl")
    return wheel
