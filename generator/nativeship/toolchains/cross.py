"""GNU cross compilers for Linux and Windows, as Debian and Ubuntu name them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from nativeship.facts.machine import find_program
from nativeship.model.defines import named_compiler
from nativeship.model.obstacle import Obstacle
from nativeship.model.toolchain import Toolchain
from nativeship.model.variant import Variant
from nativeship.toolchains.jni import stage_jni
from nativeship.toolchains.march import gnu_march_flags

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace


_TOOLS = {"CC": "gcc", "CXX": "g++", "AR": "ar", "RANLIB": "ranlib"}


class Cross(Toolchain):
    """GCC under its target's triple, such as `aarch64-linux-gnu-gcc`."""

    name = "cross"
    systems = ("linux", "windows")
    is_cross = linker_follows_dependencies = True

    def locate(self, variant: Variant) -> Obstacle | None:
        from nativeship.workspace.container import image_for

        is_mingw = variant.os == "windows" and variant.arch != "aarch64"
        if variant.libc != "glibc" and not is_mingw:
            return Obstacle(
                "`cross` builds only for Linux with glibc and for Windows on x86", "set `toolchain: zig`"
            )
        compiler = self.programs(variant)["CC"]
        if named_compiler(variant, "C") or image_for(variant) or find_program(compiler):
            return None
        remedy = f"apt-get install {self._package(variant)}"
        return Obstacle(f"{compiler} is missing", remedy, certain=not variant.settings.prepare)

    def enter(self, workspace: "Workspace", folder: Path | None) -> None:
        stage_jni(workspace)

    def march_flags(self, variant: Variant, language: str) -> list[str]:
        return gnu_march_flags(variant)

    def programs(self, variant: Variant) -> Mapping[str, str]:
        return {name: f"{self.triple(variant)}-{tool}" for name, tool in _TOOLS.items()}

    def installs(self, variant: Variant) -> Sequence[str]:
        return () if variant.container else ("cross",)

    def install_values(self, variant: Variant) -> Mapping[str, str]:
        return {"compiler": self.programs(variant)["CXX"], "package": self._package(variant)}

    def strip_programs(self, workspace: "Workspace") -> Sequence[str]:
        return [f"{self.triple(workspace.variant)}-strip"]

    def _package(self, variant: Variant) -> str:
        """Debian's and Ubuntu's package of the compiler."""
        triple = self.triple(variant).replace("_", "-")
        is_mingw = variant.os == "windows"
        return f"g++-mingw-w64-{triple.removesuffix('-w64-mingw32')}" if is_mingw else f"g++-{triple}"


TOOLCHAIN = Cross()
