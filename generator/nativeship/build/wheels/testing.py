"""Install a finished wheel in a clean environment, import it, and run the project's tests on it."""

import shutil
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from nativeship.core.findings import Failure, Finding
from nativeship.core.records import is_outside
from nativeship.core.yamlfile import places_of
from nativeship.facts.machine import this_arch, this_libc, this_system
from nativeship.facts.systems import machines_of
from nativeship.formats.python.project import supports
from nativeship.formats.python.wheel import WheelName, requires_python, top_level_modules
from nativeship.model.pythons import Python, PythonSettings
from nativeship.workspace.installing import CleanEnvironment, import_failure, missing_here, untested
from nativeship.workspace.interpreters import UV_ENVIRONMENT, interpreters, uv_of
from nativeship.workspace.workspace import Workspace, remove_folder

_PRINT_ABI = "import sysconfig; print(sysconfig.get_config_var('SOABI'))"


def usable_interpreters(workspace: Workspace) -> Mapping[str, str] | None:
    """The Pythons that can run the variant's wheels. None if this machine is of another platform."""
    variant = workspace.variant
    if workspace.in_container:
        return None if variant.toolchain.is_cross else interpreters(workspace)
    if variant.os != this_system() or variant.libc not in (None, this_libc()):
        return None
    if this_arch() in (variant.arch, *machines_of(variant.arch)):
        return interpreters(workspace)
    # Windows runs 32-bit Pythons too.
    return (interpreters(workspace) or None) if variant.toolchain.is_msvc_like else None


def install_and_test(
    workspace: Workspace, wheel: Path, python: Python, available: Mapping[str, str] | None
) -> Iterator[Finding]:
    """Raises `Failure` if the wheel is broken. Yields a warning if this machine cannot tell."""
    shown = f"{workspace.variant.id}: {wheel.name}"
    if available is None:
        yield untested(shown, "this machine is of another platform")
        return
    with zipfile.ZipFile(wheel) as archive:
        names, requires = archive.namelist(), requires_python(archive)
    versions = [each for each in python.versions if each in available and supports(requires, each)]
    versions += _matching_pypy(workspace, python, available)
    if not versions:
        yield untested(shown, f"there is no Python for {python.name}")
    imports = workspace.variant.settings.of(PythonSettings).imports
    modules = top_level_modules(names) if imports is None else imports
    clean = CleanEnvironment(uv_of(workspace), workspace.build / "test" / python.name)
    for version in dict.fromkeys([*versions[:1], *versions[-1:]]):
        for command in (clean.create(available[version]), clean.install(str(wheel))):
            workspace.run(f"install on Python {version}", command, UV_ENVIRONMENT)
        if reason := _import(workspace, clean, wheel, modules, version):
            yield untested(shown, reason)
        elif workspace.variant.settings.test:
            _run_project_tests(workspace, clean, wheel)
    remove_folder(clean.folder)


def _matching_pypy(workspace: Workspace, python: Python, available: Mapping[str, str]) -> list[str]:
    """Two releases of PyPy for one Python version may differ in their ABI."""
    version = f"pypy3.{python.minor}"
    if not python.abi_tag.startswith("pypy") or version not in available:
        return []
    printed = workspace.output(available[version], "-Ic", _PRINT_ABI) or ()
    return [version] if python.abi_tag.replace("_", "-") in printed else []


def _import(
    workspace: Workspace, clean: CleanEnvironment, wheel: Path, modules: Sequence[str], version: str
) -> str | None:
    """Returns why the wheel cannot run here, if so."""
    variant = workspace.variant
    # A library that only the build's search path finds is missing for users.
    search_path = variant.platform.library_path_variable
    environment = {**workspace.environment, **UV_ENVIRONMENT}
    if search_path != "PATH" and not variant.settings.external:
        environment.pop(search_path, None)
    lines: list[str] = []
    command = clean.import_modules(WheelName.of(wheel.name).distribution, modules)
    if not (status := workspace.shell.execute(command, environment, lines.append)):
        return None
    if reason := missing_here(variant, status, lines):
        return reason
    raise import_failure(wheel.name, version, status, lines)


def _run_project_tests(workspace: Workspace, clean: CleanEnvironment, wheel: Path) -> None:
    general = workspace.variant.settings
    settings, source = general.of(PythonSettings), workspace.sources / workspace.expand(general.source)
    extras = [f"{wheel}[{','.join(settings.test_extras)}]"] if settings.test_extras else []
    for arguments in filter(None, [extras, [*map(workspace.expand, settings.test_requires)]]):
        workspace.run(
            "install for the tests", clean.install("--directory", str(source), *arguments), UV_ENVIRONMENT
        )
    for name in settings.test_sources:
        _copy(source, name, clean.working_folder)
    command = workspace.expand_command(general.test)
    workspace.run("test", clean.run(*command), UV_ENVIRONMENT, places_of(general.test[0]), command)


def _copy(source: Path, name: str, folder: Path) -> None:
    if is_outside(name) or not (source / name).exists():
        advice = "give a path inside the project's folder"
        raise Failure.of(
            "missing-source", f"`test-sources`: there is no {name}", *places_of(name), help=advice
        )
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    if (source / name).is_dir():
        shutil.copytree(source / name, folder / name, dirs_exist_ok=True)
    else:
        shutil.copy(source / name, folder / name)
