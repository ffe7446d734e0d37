"""Let a build use a program of this machine that it would not find by itself."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from nativeship.facts.machine import this_system
from nativeship.workspace.workspace import Workspace


def add_to_build_path(workspace: Workspace, name: str, program: str | None) -> None:
    """Put `program` on the build's PATH, unless it has its own `name` or cannot run this one."""
    if not program or workspace.which(name):
        return
    usable = Path(program)
    if workspace.in_container and this_system() == "linux":
        usable = _with_its_libraries(usable, workspace.work / "host")
    if workspace.output(str(usable), "--version") is not None:
        workspace.environment["PATH"] += f"{os.pathsep}{usable.parent}"


def _with_its_libraries(program: Path, destination: Path) -> Path:
    """A copy that starts through this machine's loader, and so runs beside a container's older libc."""
    listed = subprocess.run(["ldd", program], capture_output=True, text=True, check=False).stdout
    libraries = [Path(path) for path in re.findall(r"(/.*) \(0x", listed)]
    private, launcher = destination / program.name / "files", destination / program.name / program.name
    private.mkdir(parents=True, exist_ok=True)
    for file in (program, *libraries):
        shutil.copy(file, private)
    command = [str(private / program.name)]
    if loader := next((file for file in libraries if file.name.startswith("ld-")), None):
        command[:0] = [str(private / loader.name), "--library-path", str(private)]
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n', "utf-8")
    launcher.chmod(0o755)
    return launcher
