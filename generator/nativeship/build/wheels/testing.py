"""Install a finished wheel in a clean environment, import it, and run the project's tests on it."""

import shutil
import zipfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from nativeship.core.findings import Failure, Finding
from nativeship.core.records import is_outside
from nativeship.core.yamlfile import places_of
from nativeship.facts.machine import this_arch, this_libc, this_system
from nativeship.formats.python.project import supports
from nativeship.formats.python.wheel import WheelName, requires_python, top_level_modules
from nativeship.model.pythons import Python, PythonSettings
from nativeship.workspace.installing import CleanEnvironment, import_failure, missing_here, untested
from nativeship.workspace.interpreters import UV_ENVIRONMENT, interpreters, uv_of
from nativeship.workspace.workspace import Workspace


class WheelTester:
    """Tests the wheels of one variant."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.variant = workspace, workspace.variant
        self.settings = workspace.variant.settings.of(PythonSettings)

    @cached_property
    def _interpreters(self) -> dict[str, str]:
        return interpreters(self.workspace)

    def test(self, wheel: Path, python: Python) -> Iterator[Finding]:
        """Raises `Failure` if the wheel is broken. Yields a warning if this machine cannot tell."""
        if not self._runs_here():
            yield untested(wheel.name, "this machine is of another platform")
            return
        with zipfile.ZipFile(wheel) as archive:
            names, requires = archive.namelist(), requires_python(archive)
        versions = [
            each for each in python.versions if each in self._interpreters and supports(requires, each)
        ]
        if not versions:
            yield untested(wheel.name, f"there is no Python for {python.name}")
        modules = top_level_modules(names) if self.settings.imports is None else self.settings.imports
        for version in dict.fromkeys([*versions[:1], *versions[-1:]]):
            if reason := self._test_with(version, wheel, modules):
                yield untested(wheel.name, reason)

    def _runs_here(self) -> bool:
        variant = self.variant
        if self.workspace.in_container:
            return not variant.toolchain.is_cross
        # Windows runs 32-bit Pythons too.
        same_arch = variant.arch == this_arch() or (
            variant.toolchain.is_msvc_like and bool(self._interpreters)
        )
        return variant.os == this_system() and same_arch and variant.libc in (None, this_libc())

    def _test_with(self, version: str, wheel: Path, modules: Sequence[str]) -> str | None:
        """Returns why the wheel cannot run here, if so."""
        workspace = self.workspace
        clean = CleanEnvironment(uv_of(workspace), workspace.build / "test")
        workspace.run(
            f"install on Python {version}", clean.create(self._interpreters[version]), UV_ENVIRONMENT
        )
        workspace.run(f"install on Python {version}", clean.install(str(wheel)), UV_ENVIRONMENT)
        # A library that only the build's search path finds is missing for users.
        search_path = self.variant.platform.library_path_variable
        environment = {**workspace.environment, **UV_ENVIRONMENT}
        if search_path != "PATH" and not self.variant.settings.external:
            environment.pop(search_path, None)
        lines: list[str] = []
        command = clean.import_modules(WheelName.of(wheel.name).distribution, modules)
        if status := workspace.shell.execute(command, environment, lines.append):
            if reason := missing_here(self.variant, status, lines):
                return reason
            raise import_failure(wheel.name, version, status, lines)
        if self.variant.settings.test:
            self._run_project_tests(clean, wheel)
        return None

    def _run_project_tests(self, clean: CleanEnvironment, wheel: Path) -> None:
        workspace, settings = self.workspace, self.settings
        source = workspace.root / workspace.expand(self.variant.settings.source)
        extras = [f"{wheel}[{','.join(settings.test_extras)}]"] if settings.test_extras else []
        for arguments in filter(None, [extras, [*map(workspace.expand, settings.test_requires)]]):
            workspace.run(
                "install for the tests", clean.install("--directory", str(source), *arguments), UV_ENVIRONMENT
            )
        for name in settings.test_sources:
            _copy(source, name, clean.working_folder)
        command = workspace.expand_command(self.variant.settings.test)
        workspace.run(
            "test", clean.run(*command), UV_ENVIRONMENT, places_of(self.variant.settings.test[0]), command
        )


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
