"""Compiler flags that keep the checkout's path out of `__FILE__` and debug information."""

from nativeship.workspace.workspace import Workspace


def path_map_flags(workspace: Workspace) -> list[str]:
    """For GCC 8 and Clang 10 or newer. Variants then also share their objects in a compiler cache."""
    top, build = workspace.top.as_posix(), workspace.build.as_posix()
    if "=" in build:  # Compilers disagree on which `=` ends the path.
        return []
    # The last three give one result whether ccache has made a path relative or not.
    return [f"-ffile-prefix-map={each}" for each in (f"{top}=.", f"{build}=.", f"{build}/=", "./=")]
