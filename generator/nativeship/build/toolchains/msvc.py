"""Visual Studio's compilers. The build enters their developer environment itself."""

import os
import subprocess
from pathlib import Path

from nativeship.build.machine import Obstacle, find_program, this_arch, this_system
from nativeship.build.workspace import Workspace
from nativeship.core.findings import Failure
from nativeship.model.variant import Variant

_VCVARSALL = "VC/Auxiliary/Build/vcvarsall.bat"
_ARCHITECTURES = {"x86_64": "amd64", "x86": "x86", "aarch64": "arm64"}


def locate(variant: Variant) -> Path | Obstacle:
    if variant.os != "windows":
        return Obstacle("`msvc` builds only for Windows", "remove `toolchain`")
    if this_system() != "windows":
        return Obstacle("it needs Windows with Visual Studio", "let CI build it, or set `toolchain: zig`")
    component = (
        f"Microsoft.VisualStudio.Component.VC.Tools.{'ARM64' if variant.arch == 'aarch64' else 'x86.x64'}"
    )
    installer = Path(os.environ.get("PROGRAMFILES(X86)", ""), "Microsoft Visual Studio", "Installer")
    if vswhere := find_program(str(installer / "vswhere.exe"), "vswhere"):
        query = [vswhere, "-latest", "-products", "*", "-requires", component]
        query += ["-property", "installationPath", "-utf8"]
        done = subprocess.run(query, capture_output=True, encoding="utf-8", check=False)
        if done.returncode == 0 and done.stdout.strip():
            return Path(done.stdout.strip())
    reason = f"no Visual Studio has the C++ tools for {variant.arch}"
    return Obstacle(reason, f"add {component} in the Visual Studio Installer")


def enter(workspace: Workspace, folder: Path | None) -> None:
    if not folder:
        return
    machine, target = _ARCHITECTURES[this_arch()], _ARCHITECTURES[workspace.variant.arch]
    pair = target if machine == target else f"{machine}_{target}"
    # /u makes `set` print UTF-16, whatever the code page.
    command = [find_program("cmd") or "cmd", "/d", "/u", "/c", "call", str(folder / _VCVARSALL), pair]
    done = subprocess.run(
        [*command, ">nul", "&&", "set"], env=workspace.environment, capture_output=True, check=False
    )
    entries = (line.partition("=") for line in done.stdout.decode("utf-16-le", "replace").splitlines())
    environment = {name.upper(): value for name, equals, value in entries if name and equals}
    if done.returncode or "VCTOOLSINSTALLDIR" not in environment:
        advice = f'run `"{folder / _VCVARSALL}" {pair}` to see why'
        raise Failure.of("build-failed", f"Visual Studio's environment for {pair} did not start", help=advice)
    workspace.environment = environment
