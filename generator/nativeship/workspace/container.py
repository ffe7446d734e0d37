"""Where a build's commands run: in a container, with nativeship outside it."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO

from nativeship.core.findings import Failure
from nativeship.facts.machine import find_program, in_ci, this_arch, this_libc, this_system
from nativeship.model.obstacle import Obstacle
from nativeship.model.variables import expand
from nativeship.model.variant import Variant
from nativeship.workspace.shell import OnLine, parse_environment

_PASSED_ON = ("CI", "SOURCE_DATE_EPOCH", "CMAKE_BUILD_PARALLEL_LEVEL", "CCACHE_DISABLE", "CCACHE_DIR")


def image_for(variant: Variant) -> str | None:
    """The image to build in. A default manylinux image is for CI; elsewhere the audit decides."""
    if variant.settings.container:
        return variant.settings.container
    if not variant.container or (this_system(), this_arch()) != ("linux", variant.arch):
        return None
    if variant.libc != this_libc():
        # A `command` may bring a cross compiler of its own.
        return variant.container if not variant.settings.command or _docker_works() else None
    return variant.container if in_ci() and _docker_works() else None


def docker_obstacle(image: str) -> Obstacle | None:
    if this_system() != "windows" and _docker_works():
        return None
    reason = f"it builds in the container {image.partition('@')[0]}, and Docker does not run here"
    remedy = "start Docker on Linux or macOS, or use `toolchain: zig` without a container"
    # Trying costs nothing where there is a client, and its own error says more.
    return Obstacle(reason, remedy, certain=this_system() == "windows" or not find_program("docker"))


@cache
def _docker_works() -> bool:
    if not (docker := find_program("docker")):
        return False
    try:
        return subprocess.run([docker, "info"], capture_output=True, timeout=30, check=False).returncode == 0
    except subprocess.TimeoutExpired:
        return False


@contextmanager
def started_container(
    image: str, root: Path, variant: Variant, tools: Path | None
) -> Iterator["ContainerShell"]:
    """One container serves the whole build, so what `prepare` installs stays. `tools` is mounted in it."""
    caches = [root / os.environ["CCACHE_DIR"]] if os.environ.get("CCACHE_DIR") else []
    for folder in caches:
        folder.mkdir(parents=True, exist_ok=True)
    sdks = variant.builtin.host_folders(variant) if variant.builtin else {}
    mounts = [f"{folder}:{folder}" for folder in (root, *caches)]
    mounts += [f"{folder}:{folder}:ro" for folder in (tools, *sdks.values()) if folder]
    written = [variant.build_dir, variant.out_dir, *map(str, caches)]
    command = [
        *(find_program("docker") or "docker", "run", "--rm", "-i", "-w", str(root)),
        *(argument for mount in mounts for argument in ("-v", mount)),
        *(expand(image, os.environ), "sh"),
    ]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace"
    ) as process:
        assert process.stdin and process.stdout
        try:
            yield ContainerShell(image, process.stdin, process.stdout, written, sdks)
        finally:
            with suppress(BrokenPipeError):
                process.stdin.close()


class ContainerShell:
    """Commands and their environment go in through standard input, so no value shows on a command line."""

    print_environment: Sequence[str] = ("env", "-0")

    def __init__(
        self, image: str, commands: IO[str], output: IO[str], written: Sequence[str], sdks: Mapping[str, str]
    ) -> None:
        self.name, self.commands, self.output = image, commands, output
        self.written, self.sdks = written, sdks

    def environment(self) -> dict[str, str]:
        self._send("true", lambda _: None)  # Docker's own messages come first.
        lines: list[str] = []
        self._send(shlex.join(self.print_environment), lines.append)
        own = parse_environment("\n".join(lines))
        for variable, folder in self.sdks.items():
            own |= {variable: folder, "PATH": f"{own.get('PATH', os.defpath)}:{folder}/bin"}
        return {
            **own,
            **{name: os.environ[name] for name in _PASSED_ON if name in os.environ},
            # Git refuses a checkout that belongs to another user.
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": "safe.directory",
            "GIT_CONFIG_VALUE_0": "*",
        }

    def which(self, program: str, environment: Mapping[str, str]) -> str | None:
        lines: list[str] = []
        lookup = f"(PATH={shlex.quote(environment.get('PATH', ''))}; command -v {shlex.quote(program)})"
        return lines[0] if self._send(lookup, lines.append) == 0 else None

    def execute(self, command: Sequence[str], environment: Mapping[str, str], on_line: OnLine) -> int:
        exports = (
            shlex.quote(f"{name}={value}") for name, value in environment.items() if name.isidentifier()
        )
        status = self._send(f"(export {' '.join(exports)}; exec {shlex.join(command)})", on_line)
        # The container runs as root so that `prepare` can install packages; its files must not stay root's.
        self._send(f'chown -Rh "$(stat -c %u:%g .)" {shlex.join(self.written)}', lambda _: None)
        return status

    def _send(self, script: str, on_line: OnLine) -> int:
        end = os.urandom(8).hex()
        with suppress(BrokenPipeError):
            self.commands.write(f"{script} </dev/null 2>&1; echo {end} $?\n")
            self.commands.flush()
        last = ""
        for line in self.output:
            text, ended, status = line.rstrip("\n").partition(end)
            if text or not ended:
                on_line(text)
            if ended:
                return int(status)
            last = f"{last[-2000:]}{line}"
        advice = "check the image's name, and that it has `sh`"
        raise Failure.of("container", f"the container {self.name} stopped", help=advice, detail=last)
