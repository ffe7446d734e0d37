"""Make ccache ready for a build that compiles through it."""

import os
from pathlib import Path

from nativeship.checkout.state import RELEASE_VARIABLE
from nativeship.facts.machine import find_program
from nativeship.model.layout import BUILD_DIR
from nativeship.workspace.host_programs import add_to_build_path
from nativeship.workspace.workspace import Workspace


def prepare_ccache(workspace: Workspace) -> None:
    """Direct mode overlooks a new header that hides another, so it is used only in a cache of this commit.

    https://ccache.dev/manual/latest.html#_the_direct_mode
    """
    environment = workspace.environment
    if folder := environment.get("CCACHE_DIR", ""):
        add_to_build_path(workspace, "ccache", find_program("ccache"))
    is_new = os.environ.get(RELEASE_VARIABLE) or Path(folder).is_relative_to(workspace.root / BUILD_DIR)
    if not is_new and "CCACHE_DIRECT" not in environment:
        workspace.environment["CCACHE_NODIRECT"] = "1"
