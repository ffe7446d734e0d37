"""The commands that install a wheel in a clean environment and import it."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nativeship.workspace.workspace import remove_folder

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
        return [self.uv, "venv", "--quiet", "--no-project", "--python", interpreter, self.venv]

    def install(self, *arguments: str) -> list[str]:
        return [self.uv, "pip", "install", "--python", self.venv, *arguments]

    def run(self, *command: str) -> list[str]:
        """The command, with the environment activated."""
        where = ["--no-project", "--python", self.venv, "--directory", str(self.working_folder)]
        return [self.uv, "run", *where, "--", *command]

    def import_modules(self, distribution: str, modules: Sequence[str]) -> list[str]:
        return self.run("python", "-I", str(self.folder / _PROBE.name), distribution, ",".join(modules))
