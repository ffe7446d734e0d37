"""Scripts that run a compiler with fixed arguments, since build systems take one program for a compiler."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from nativeship.facts.machine import this_system
from nativeship.model.layout import ROOT
from nativeship.model.variant import Variant

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace

_TOOLS = {"CC": "cc", "CXX": "c++", "AR": "ar", "RANLIB": "ranlib"}


def launchers(variant: Variant, names: Iterable[str] = tuple(_TOOLS)) -> dict[str, str]:
    """The scripts' paths, in the form of `Toolchain.programs`."""
    return {name: f"{ROOT}/{variant.work_dir}/{variant.toolchain.name}-{_TOOLS[name]}" for name in names}


def write_launchers(workspace: "Workspace", commands: Mapping[str, Sequence[str]], prelude: str = "") -> None:
    """Write a script for each command. `prelude` is shell code that may change its arguments first."""
    from subprocess import list2cmdline

    for name, launcher in launchers(workspace.variant, commands).items():
        path = workspace.root / workspace.expand(launcher)
        if this_system() == "windows":
            path.with_suffix(".cmd").write_text(f"@{list2cmdline(commands[name])} %*\n", "utf-8")
        else:
            path.write_text(f'#!/bin/sh\n{prelude}exec {shlex.join(commands[name])} "$@"\n', "utf-8")
            path.chmod(0o755)
