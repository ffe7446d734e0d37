"""Run the spec's `test` on the libraries that ship."""

import os
from collections.abc import Mapping
from pathlib import Path

from nativeship.facts.machine import this_system
from nativeship.workspace import qemu
from nativeship.workspace.workspace import Workspace, remove_folder


def run_test(workspace: Workspace, folder: Path, renamed: Mapping[str, str]) -> None:
    """The libraries in `folder` come first on the search path, so the tested bytes are the published ones."""
    variant = workspace.variant
    command = workspace.expand_command(variant.settings.test)
    further = {}
    if variant.os == this_system() and (name := variant.platform.library_path_variable):
        searched = [folder, _aliases(workspace, folder, renamed), workspace.environment.get(name)]
        further[name] = os.pathsep.join(map(str, filter(None, searched)))
    qemu.run_test(workspace, command, further)


def _aliases(workspace: Workspace, folder: Path, renamed: Mapping[str, str]) -> Path | None:
    """Links under the old names, for test programs that were linked against a private library."""
    # Windows takes a program's libraries from its own folder first, and few accounts there may make links.
    if not renamed or not workspace.variant.platform.own_folder:
        return None
    aliases = workspace.work / "aliases"
    remove_folder(aliases)
    aliases.mkdir()
    for old, new in renamed.items():
        (aliases / Path(old).name).symlink_to(folder / new)
    return aliases
