"""Install a wheel in a clean environment and import it: the commands, and what their failure means."""

import re
import shutil
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nativeship.core.findings import Failure, Finding
from nativeship.facts.backends import driver_named
from nativeship.facts.cpus import BASELINE
from nativeship.facts.libraries import is_named
from nativeship.model.variant import Variant
from nativeship.workspace.workspace import remove_folder

_ILLEGAL_INSTRUCTION = (128 + signal.SIGILL, 0xC000001D)
_NOT_FOUND = re.compile(
    r"([\w.+-]+): cannot open shared object|Error loading shared library ([\w.+-]+)"
    r"|Library not loaded: \S*?([\w.+-]+)$"
)
_NOT_FOUND_ON_WINDOWS = re.compile(r"DLL load failed|Could not find module")
_PROBE = Path(__file__).with_name("import_probe.py")


class CleanEnvironment(NamedTuple):
    """A virtual environment in `folder`, beside an empty working folder that hides the project's sources."""

    uv: str
    folder: Path

    @property
    def venv(self) -> str:
        return str(self.folder / "venv")

    @property
    def working_folder(self) -> Path:
        return self.folder / "work"

    def create(self, interpreter: str) -> list[str]:
        remove_folder(self.folder)
        self.working_folder.mkdir(parents=True)
        shutil.copy(_PROBE, self.folder)
        # pytest would go on up to the project's conftest.py, and put the sources on the import path.
        (self.folder / "pytest.ini").write_bytes(b"")
        return [self.uv, "venv", "--quiet", "--no-project", "--python", interpreter, self.venv]

    def install(self, *arguments: str) -> list[str]:
        return [self.uv, "pip", "install", "--python", self.venv, *arguments]

    def run(self, *command: str) -> list[str]:
        """The command, with the environment activated."""
        where = ["--no-project", "--python", self.venv, "--directory", str(self.working_folder)]
        return [self.uv, "run", *where, "--", *command]

    def import_modules(self, distribution: str, modules: Sequence[str]) -> list[str]:
        return self.run("python", "-I", str(self.folder / _PROBE.name), distribution, ",".join(modules))


def missing_here(variant: Variant, status: int, lines: Sequence[str]) -> str | None:
    """What this machine lacks that the variant's users have, if that explains the failed import."""
    if status in _ILLEGAL_INSTRUCTION and variant.march != BASELINE:
        return f"this CPU cannot run {variant.march}"
    for found in filter(None, map(_NOT_FOUND.search, lines)):
        library = found[found.lastindex or 0]
        if driver_named(library) or any(is_named(library, each) for each in variant.settings.external):
            return f"this machine has no {library}"
    # Windows does not say which library is missing. The audit has checked all but these.
    needs_more = variant.settings.external or (variant.builtin and variant.builtin.probe)
    if needs_more and any(map(_NOT_FOUND_ON_WINDOWS.search, lines)):
        return "this machine lacks its driver or one of its `external` libraries"
    return None


def import_failure(wheel: str, version: str, status: int, lines: Sequence[str]) -> Failure:
    message = f"{wheel} installs on Python {version}, but cannot be imported"
    advice = "fix the package or its dependencies; if a module is optional, name the others in `imports`"
    return Failure.of(
        "import-failed", message, detail="\n".join(lines[-20:]) or f"exit code {status}", help=advice
    )


def untested(wheel: str, reason: str) -> Finding:
    message = f"{wheel} was not imported or tested, because {reason}"
    return Finding("wheel-untested", message, (), "test it in a custom job, on a machine that can", "warning")
