"""Install what a runner lacks, as `installs.yaml` says."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any

from nativeship.ci import runner
from nativeship.ci.downloads import download, unpack_cuda
from nativeship.core.findings import Failure, Finding
from nativeship.facts.load import load
from nativeship.facts.machine import find_program, this_system
from nativeship.model.variant import Variant

_ADVICE = "install it on the runner, or in a step under `setup`"
_RATTLER = "py-rattler==0.28.0"
_APT_OPTIONS = ("-q", "-y", "--no-install-recommends", "-o", "DPkg::Lock::Timeout=300")


class Installer:
    """Installs the tools and SDKs of one variant."""

    def __init__(self, variant: Variant, progress: Callable[[str], None]) -> None:
        of_sdk = variant.builtin.install_values(variant) if variant.builtin else {}
        self._values = {**os.environ, **variant.toolchain.install_values(variant), **of_sdk}
        self._user_variables = {**os.environ, **variant.settings.env}
        self._progress = progress
        self._apt_is_updated = False

    def install(self, name: str) -> Iterator[Finding]:
        """Install one entry. A runner without the needed package manager gets only a warning."""
        by_system = load("installs")[name]
        entry = by_system.get(this_system()) or by_system.get("any")
        if not entry or any(map(self._is_there, entry.get("unless", ()))):
            return
        if not all(map(self._is_there, entry["has"])):
            self._progress(f"Installing {name}")
            self._fetch(entry)
            for program, *arguments in self._commands(entry):
                if not (found := find_program(program)):
                    message = f"cannot install {name}, since this runner has no {program}"
                    yield Finding("install", message, help=_ADVICE, severity="warning")
                    return
                self._run(name, [found, *arguments])
        runner.export({key: self._expand(value) for key, value in entry.get("env", {}).items()})
        for folder in entry.get("path", ()):
            runner.add_to_path(self._expand(folder))

    def _is_there(self, wanted: str) -> bool:
        """Whether the runner has this file, variable or program."""
        wanted = self._expand(wanted)
        if "/" in wanted:
            return Path(wanted).is_file()
        return bool(self._user_variables.get(wanted) or find_program(wanted))

    def _fetch(self, entry: Mapping[str, Any]) -> None:
        scratch = Path(runner.variable("RUNNER_TEMP"))
        if "apt" in entry and not self._apt_is_updated and shutil.which("apt-get"):
            # It fails if any one source does, and the install may not need that one.
            subprocess.run([*_apt_get(), "update", "-q"], check=False)
            self._apt_is_updated = True
        if file := entry.get("download"):
            self._values["download"] = str(download(file["url"], scratch, file["sha256"]))
        if cuda := entry.get("cuda"):
            folder = Path(self._expand(cuda["folder"]))
            unpack_cuda(self._expand(cuda["manifest"]), cuda["components"], folder, cuda["if-listed"])

    def _commands(self, entry: Mapping[str, Any]) -> Iterator[Sequence[str]]:
        if "apt" in entry:
            yield [*_apt_get(), "install", *_APT_OPTIONS, *map(self._expand, entry["apt"])]
        if "pip" in entry:
            yield ["python", "-m", "pip", "--python", sys.executable, "install", "--quiet", *entry["pip"]]
        if conda := entry.get("conda"):
            library, script = self._expand("${RUNNER_TEMP}/rattler"), Path(__file__).with_name("conda.py")
            yield ["python", "-m", "pip", "install", "--quiet", "--target", library, _RATTLER]
            yield ["python", "-I", str(script), library, self._expand(conda["folder"]), *conda["packages"]]
        yield from ([self._expand(part) for part in command] for command in entry.get("run", ()))

    def _run(self, name: str, command: list[str]) -> None:
        # sdkmanager asks whether its licence is accepted.
        if status := subprocess.run(command, input=b"y\n", check=False).returncode:
            message = f"installing {name} failed: {Path(command[0]).name} exited with {status}"
            raise Failure.of("install", message, help=f"run the job again, or {_ADVICE}")

    def _expand(self, text: str) -> str:
        return Template(text).safe_substitute(self._values)


def _apt_get() -> list[str]:
    return ["sudo", "--non-interactive", "apt-get"] if shutil.which("sudo") and os.geteuid() else ["apt-get"]
