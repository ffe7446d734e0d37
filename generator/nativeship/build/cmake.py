"""Configure and build a CMake project, so that an incremental build gives what a clean one would."""

import hashlib
import json
import os
import re
from dataclasses import replace
from pathlib import Path

from nativeship.build import file_api
from nativeship.build.machine import this_system
from nativeship.build.qemu import emulator
from nativeship.build.workspace import Workspace
from nativeship.core.findings import Failure
from nativeship.core.yamlfile import places_of
from nativeship.plan.cmake import FLAG_VARIABLES, build_type, cache_variables, cmake_command
from nativeship.plan.model import Variant
from nativeship.plan.toolchains import ZIG_TOOLS

TRACE_FILE = "trace.json"
_LOST_IN_FLAG_VARIABLES = re.compile(r"[;#\[\]\n]")
_CACHED_FROM_ENVIRONMENT = re.compile(
    r"CC|CXX|\w*FLAGS|CMAKE_(?!BUILD_PARALLEL)\w+|\w+_(ROOT|SDK)|VCTOOLSVERSION"
)


class CMakeProject:
    def __init__(self, workspace: Workspace, variant: Variant, source: Path, build: Path) -> None:
        self.workspace, self.source, self.folder = workspace, source, build
        self.variant = _adapted(workspace, variant)

    def configure(self, step: str = "configure") -> None:
        workspace = self.workspace
        if not (self.source / "CMakeLists.txt").is_file():
            message = f"{self._relative(self.source / 'CMakeLists.txt')} does not exist"
            advice = "set `source` to the folder that has it, fetch the submodules, or give a `command`"
            raise Failure.of("missing-file", message, *places_of(self.variant.settings.source), help=advice)
        variables = self._variables()
        further = _flags_beside_toolchain_file(variables) | self._compiler_cache()
        command = cmake_command(
            self.variant, self._relative(self.source), self._relative(self.folder), variables
        )
        command.append("--no-warn-unused-cli")
        stamp, digest = self.folder / "nativeship.stamp", self._digest(command, further)
        self._forget_what_is_stale(stamp, digest)
        if self.variant.settings.inputs:
            command += ["--trace-expand", "--trace-format=json-v1"]
            command.append(f"--trace-redirect={self._relative(workspace.work / TRACE_FILE)}")
        file_api.ask(self.folder)
        stamp.write_text(digest, "ascii")
        try:
            workspace.run(step, command, further)
        except BaseException:
            (self.folder / "CMakeCache.txt").unlink(missing_ok=True)
            raise

    def build(self, step: str = "compile") -> None:
        command = ["cmake", "--build", self._relative(self.folder), "--config", build_type(self.variant)]
        if targets := self.variant.settings.cmake_targets:
            command += ["--target", *map(self.workspace.expand, targets)]
        jobs = self.workspace.environment.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
        self.workspace.run(step, [*command, "--parallel", jobs])

    def reply(self) -> file_api.Reply:
        if reply := file_api.read_reply(self.folder, build_type(self.variant)):
            return reply
        raise Failure.of("build-failed", "CMake did not describe the build", help="use CMake 3.21 or newer")

    def _variables(self) -> dict[str, str]:
        variables = cache_variables(self.variant, self.workspace.variables)
        if self.variant.toolchain == "zig" and this_system() == "windows":
            variables |= {
                name: f"{variables[name]}.cmd" for name in ZIG_TOOLS if "zig-" in variables.get(name, "")
            }
        if toolchain_file := variables.get("CMAKE_TOOLCHAIN_FILE"):
            source = self.workspace.root / self.workspace.expand(self.variant.settings.source)
            if (source / toolchain_file).is_file():
                variables["CMAKE_TOOLCHAIN_FILE"] = (source / toolchain_file).as_posix()
        if launcher := emulator(self.workspace):
            variables.setdefault("CMAKE_CROSSCOMPILING_EMULATOR", ";".join(launcher))
        return variables

    def _compiler_cache(self) -> dict[str, str]:
        """zig has a cache of its own."""
        if self.variant.toolchain == "zig" or not (ccache := self.workspace.which("ccache")):
            return {}
        names = (f"CMAKE_{language}_COMPILER_LAUNCHER" for language in ("C", "CXX", "CUDA"))
        return {name: ccache for name in names if name not in self.workspace.environment}

    def _digest(self, command: list[str], further: dict[str, str]) -> str:
        workspace, variant = self.workspace, self.variant
        read = {
            name: value
            for name, value in (workspace.environment | further).items()
            if name in variant.settings.env or _CACHED_FROM_ENVIRONMENT.fullmatch(name)
        }
        everything = [command, read, workspace.shell.name, variant.glibc]
        return hashlib.sha256(json.dumps(everything, sort_keys=True).encode()).hexdigest()

    def _forget_what_is_stale(self, stamp: Path, digest: str) -> None:
        """CMake's cache keeps a define that is no longer given, and an option's former default."""
        has_same_settings = stamp.is_file() and stamp.read_text("ascii") == digest
        if not has_same_settings:
            # The compiler may be another under the same name, which neither Ninja nor make would notice.
            for file in list(self.folder.glob("**/CMakeFiles/**/*.o*")):
                if file.suffix in (".o", ".obj") and file.is_file():
                    file.unlink()
        if not has_same_settings or self._was_edited_after(stamp.stat().st_mtime_ns):
            (self.folder / "CMakeCache.txt").unlink(missing_ok=True)

    def _was_edited_after(self, time: int) -> bool:
        reply = file_api.read_reply(self.folder, build_type(self.variant))
        return not reply or any(
            not file.exists() or file.stat().st_mtime_ns > time for file in reply.cmake_files
        )

    def _relative(self, path: Path) -> str:
        root = self.workspace.root
        return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _adapted(workspace: Workspace, variant: Variant) -> Variant:
    """With make where Ninja is missing, and with the flags that CMake would garble in response files."""

    def intact(flag: str) -> str:
        if not _LOST_IN_FLAG_VARIABLES.search(text := workspace.expand(flag)):
            return flag
        escaped = text.replace("\\", "\\\\") if variant.toolchain != "msvc" else text
        content = '"{}"\n'.format(escaped.replace('"', '\\"')).encode()
        file = workspace.work / f"{hashlib.sha256(content).hexdigest()[:16]}.rsp"
        if not file.exists():
            file.write_bytes(content)
        return f"@{file.as_posix()}"

    settings = variant.settings
    make = "NMake Makefiles" if variant.toolchain == "msvc" else "Unix Makefiles"
    generator = settings.generator or (None if workspace.which("ninja") else make)
    cflags, ldflags = (tuple(map(intact, flags)) for flags in (settings.cflags, settings.ldflags))
    return replace(variant, settings=replace(settings, generator=generator, cflags=cflags, ldflags=ldflags))


def _flags_beside_toolchain_file(variables: dict[str, str]) -> dict[str, str]:
    """Take out the flag variables that would replace a toolchain file's own, and give them as environment.

    CMake adds CFLAGS to such a file's `_INIT` flags. The NDK's file sets none, and ignores CFLAGS.
    """
    file = Path(variables.get("CMAKE_TOOLCHAIN_FILE", ""))
    text = file.read_text("utf-8", "replace") if file.is_file() else ""
    seeded = [name for name in FLAG_VARIABLES if name in variables and _seeds(text, name)]
    return {FLAG_VARIABLES[name]: variables.pop(name) for name in seeded}


def _seeds(toolchain_file: str, variable: str) -> bool:
    """The variable's middle part may be a loop's variable."""
    _, middle, rest = variable.split("_", 2)
    return bool(re.search(rf"CMAKE_({middle}|\$\{{\w+\}})_{rest}_INIT", toolchain_file))
