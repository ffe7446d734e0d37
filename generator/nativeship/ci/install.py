"""Install what a runner lacks, as `installs.yaml` says."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any

from nativeship.build.machine import find_program, this_system
from nativeship.ci import runner
from nativeship.core.files import sha256_of
from nativeship.core.findings import Failure, Finding
from nativeship.facts.load import load
from nativeship.facts.platforms import architectures
from nativeship.plan.model import Variant

_ADVICE = "install it on the runner, or in a step under `setup`"


class Installer:
    def __init__(self, variant: Variant, progress: Callable[[str], None]) -> None:
        triple = architectures()[variant.arch].gnu_triple
        ndk = variant.ndk.version if variant.ndk else ""
        self._values = {**os.environ, "triple": triple, "package": triple.replace("_", "-"), "ndk": ndk}
        self._user_variables = {**os.environ, **variant.settings.env}
        self._progress = progress
        self._apt_is_updated = False

    def install(self, name: str) -> Iterator[Finding]:
        """Warns where the runner has no means to install it: the build may manage, or says what it lacks."""
        by_system = load("installs")[name]
        entry = by_system.get(this_system()) or by_system.get("any")
        if not entry or any(map(self._user_variables.get, entry.get("or-set", ()))):
            return
        if not self._has(entry):
            for program, *arguments in self._commands(entry):
                if not (found := find_program(program)):
                    message = f"cannot install {name}, since this runner has no {program}"
                    yield Finding("install", message, help=_ADVICE, severity="warning")
                    return
                self._run(name, [found, *arguments])
        runner.export({key: self._expand(value) for key, value in entry.get("env", {}).items()})
        for folder in entry.get("path", ()):
            runner.add_to_path(self._expand(folder))

    def _has(self, entry: Mapping[str, Any]) -> bool:
        wanted = map(self._expand, entry["has"])
        return all(Path(each).is_file() if "/" in each else find_program(each) for each in wanted)

    def _commands(self, entry: Mapping[str, Any]) -> Iterator[Sequence[str]]:
        if "apt" in entry:
            sudo = ["sudo", "--non-interactive"] if shutil.which("sudo") and os.geteuid() else []
            if not self._apt_is_updated:
                yield [*sudo, "apt-get", "update", "-q"]
                self._apt_is_updated = True
            packages = map(self._expand, entry["apt"])
            yield [*sudo, "apt-get", "install", "-q", "-y", "--no-install-recommends", *packages]
        if "pip" in entry:
            yield ["python", "-m", "pip", "--python", sys.executable, "install", "--quiet", *entry["pip"]]
        if "download" in entry:
            yield from self._download(**entry["download"])
        yield from ([self._expand(part) for part in command] for command in entry.get("run", ()))

    def _download(self, url: str, sha256: str) -> Iterator[Sequence[str]]:
        file = Path(runner.variable("RUNNER_TEMP"), url.rpartition("/")[2])
        yield [
            "curl",
            "--fail",
            "--silent",
            "--show-error",
            "--location",
            "--retry",
            "3",
            "-o",
            str(file),
            url,
        ]
        if sha256_of(file) != sha256:
            raise Failure.of("install", f"{url} does not have the digest that is pinned", help=_ADVICE)
        self._values["download"] = str(file)

    def _run(self, name: str, command: list[str]) -> None:
        self._progress(f"Installing {name}: {' '.join(command)}")
        # sdkmanager asks whether its licence is accepted.
        if status := subprocess.run(command, input=b"y\n", check=False).returncode:
            message = f"installing {name} failed: {Path(command[0]).name} exited with {status}"
            raise Failure.of("install", message, help=f"run the job again, or {_ADVICE}")

    def _expand(self, text: str) -> str:
        return Template(text).safe_substitute(self._values)
