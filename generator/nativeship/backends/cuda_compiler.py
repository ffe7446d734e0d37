"""Give nvcc a GCC that it accepts. It refuses one that is newer than itself, as runners and images have."""

import re
from pathlib import Path

from nativeship.workspace.workspace import Workspace


def choose_host_compiler(workspace: Workspace, toolkit: Path) -> None:
    """Change nothing if the usual compiler will do, or if the spec or `prepare` has chosen one."""
    environment = workspace.environment
    if environment.keys() & {"CUDAHOSTCXX", "NVCC_CCBIN"}:
        return
    header = "\n".join(workspace.output("cat", f"{toolkit}/include/crt/host_config.h") or ())
    limit = re.search(r"#if __GNUC__ > (\d+)", header)
    # nvcc runs the `gcc` on PATH, whatever CXX says.
    version = re.match(r"\d+", "".join(workspace.output("gcc", "-dumpversion") or ()))
    if not limit or not version or int(version[0]) <= int(limit[1]):
        return
    newest = int(limit[1])
    names = [name for major in range(newest, newest - 3, -1) for name in (f"g++-{major}", _toolset(major))]
    compiler = next(filter(None, map(workspace.which, names)), None)
    # PyPA's images are AlmaLinux, which has each version of GCC as a package.
    is_default_image = workspace.in_container and not workspace.variant.settings.container
    if not compiler and is_default_image and workspace.which("dnf"):
        workspace.run("prepare", ["dnf", "install", "-y", f"gcc-toolset-{newest}-gcc-c++"])
        compiler = _toolset(newest)
    if compiler:
        environment |= dict.fromkeys(["CUDAHOSTCXX", "NVCC_CCBIN"], compiler)


def _toolset(major: int) -> str:
    return f"/opt/rh/gcc-toolset-{major}/root/usr/bin/g++"
