"""Run a build's commands in a container, with nativeship outside it."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO

from nativeship.core.findings import Failure
from nativeship.core.git import git
from nativeship.facts.machine import find_program, in_ci, this_arch, this_libc, this_system
from nativeship.model.obstacle import Obstacle
from nativeship.model.variables import expand
from nativeship.model.variant import Variant
from nativeship.workspace.sharing import Shared, jdk_for, shared_with
from nativeship.workspace.shell import OnLine, parse_environment

# Not its path on the host, where the image or `prepare` may put a JDK of its own.
_JDK = "/opt/nativeship/jdk"
_OWNER = '"$(stat -c %u:%g .)"'


def image_for(variant: Variant) -> str | None:
    """The image to build in. The default manylinux image is used only in CI."""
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
    # Where there is a client, try anyway: its own error says more.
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
    """Start one container for the whole build, so that what `prepare` installs stays.

    `root` is the spec's folder, and `tools` the toolchain's. Each folder has the same path inside.
    """
    repository = Path(git(root, "rev-parse", "--show-toplevel") or root)
    caches = [root / os.environ["CCACHE_DIR"]] if os.environ.get("CCACHE_DIR") else []
    for folder in caches:
        folder.mkdir(parents=True, exist_ok=True)
    shared, jdk = shared_with(variant), jdk_for(variant)
    # A linked worktree keeps its history outside the checkout.
    history = root / (git(root, "rev-parse", "--git-common-dir") or ".")
    mounts = _mounts([repository, *caches], [history.resolve(), tools, *shared.folders])
    mounts += [f"{jdk}:{_JDK}:ro"] if jdk else []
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
        written = [variant.build_dir, variant.out_dir]
        shell = ContainerShell(image, process.stdin, process.stdout, written, shared, bool(jdk))
        try:
            yield shell
        finally:
            with suppress(Failure):
                shell.restore_owner([repository, *caches])
            with suppress(BrokenPipeError):
                process.stdin.close()


def _mounts(writable: Sequence[Path], read_only: Sequence[Path | None]) -> list[str]:
    """The values of `docker run -v`. A folder inside a mounted one is left out: Docker refuses duplicates."""
    modes: dict[Path, str] = {}
    for folders, mode in ((writable, ""), (sorted(filter(None, read_only)), ":ro")):
        for folder in folders:
            if not any(map(folder.is_relative_to, modes)):
                modes[folder] = mode
    return [f"{folder}:{folder}{modes[folder]}" for folder in sorted(modes)]


class ContainerShell:
    """A shell in a running container.

    Commands and their environment go in through standard input, so no value shows on a command line.
    It runs as root, so that `prepare` can install packages.
    """

    print_environment: Sequence[str] = ("env", "-0")

    def __init__(
        self,
        image: str,
        commands: IO[str],
        output: IO[str],
        written: Sequence[str],
        shared: Shared,
        has_jdk: bool,
    ) -> None:
        self.name, self.commands, self.output = image, commands, output
        self.written, self.shared, self.has_jdk = written, shared, has_jdk

    def environment(self) -> dict[str, str]:
        self._send("true", lambda _: None)  # Docker's own messages come first.
        lines: list[str] = []
        self._send(shlex.join(self.print_environment), lines.append)
        own = parse_environment("\n".join(lines))
        # The image's programs come first, since they match its libc.
        path = [own.get("PATH", os.defpath), *self.shared.path]
        if self.has_jdk and "JAVA_HOME" not in own and not self.which("javac", own):
            own["JAVA_HOME"] = _JDK
            path.append(f"{_JDK}/bin")
        return {
            **own,
            **self.shared.variables,
            "PATH": ":".join(path),
            # Git refuses a checkout that belongs to another user.
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": "safe.directory",
            "GIT_CONFIG_VALUE_0": "*",
        }

    def restore_owner(self, folders: Sequence[Path]) -> None:
        """Give the checkout's owner what root wrote in these folders, such as generated sources."""
        find = f"find {shlex.join(map(str, folders))} -xdev -user 0 -exec chown -h {_OWNER} {{}} +"
        self._send(f"[ -O . ] || {find}", lambda _: None)

    def which(self, program: str, environment: Mapping[str, str]) -> str | None:
        lines: list[str] = []
        lookup = f"(PATH={shlex.quote(environment.get('PATH', ''))}; command -v {shlex.quote(program)})"
        return lines[0] if self._send(lookup, lines.append) == 0 else None

    def execute(self, command: Sequence[str], environment: Mapping[str, str], on_line: OnLine) -> int:
        exports = (
            shlex.quote(f"{name}={value}") for name, value in environment.items() if name.isidentifier()
        )
        status = self._send(f"(export {' '.join(exports)}; exec {shlex.join(command)})", on_line)
        # nativeship writes in these folders between commands.
        self._send(f"chown -Rh {_OWNER} {shlex.join(self.written)}", lambda _: None)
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
