"""The platforms, toolchains, build systems, backends and package types that nativeship has.

To add one, write its module and list its name here. A module is imported when it is first looked up,
so any layer may use these registries, and listing their names costs nothing.
"""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from nativeship.model.backend import Backend
    from nativeship.model.build_system import BuildSystem
    from nativeship.model.packages import PackageType
    from nativeship.model.platform import Platform
    from nativeship.model.toolchain import Toolchain

T = TypeVar("T")


class Implementations(Mapping[str, T]):
    """The implementations of one protocol. Each is `attribute` in the module `<package>.<name>`."""

    def __init__(self, package: str, attribute: str, *names: str) -> None:
        self._package, self._attribute = package, attribute
        self._loaded: dict[str, T | None] = dict.fromkeys(names)

    def __getitem__(self, name: str) -> T:
        if (found := self._loaded[name]) is None:
            found = self._loaded[name] = getattr(import_module(f"{self._package}.{name}"), self._attribute)
        return found

    def __contains__(self, name: object) -> bool:
        return name in self._loaded

    def __iter__(self) -> Iterator[str]:
        return iter(self._loaded)

    def __len__(self) -> int:
        return len(self._loaded)


PLATFORMS: "Implementations[Platform]" = Implementations(
    "nativeship.platforms", "PLATFORM", "android", "linux", "macos", "windows", "freebsd", "pyodide"
)
TOOLCHAINS: "Implementations[Toolchain]" = Implementations(
    "nativeship.toolchains", "TOOLCHAIN", "host", "msvc", "ndk", "cross", "zig", "emscripten", "none"
)
BUILD_SYSTEMS: "Implementations[BuildSystem]" = Implementations(
    "nativeship.buildsystems", "BUILD_SYSTEM", "cmake", "pep517", "cargo", "meson", "command"
)
BACKENDS: "Implementations[Backend]" = Implementations(
    "nativeship.backends", "BACKEND", "cpu", "opencl", "vulkan", "cuda", "metal"
)
PACKAGE_TYPES: "Implementations[PackageType[Any]]" = Implementations(
    "nativeship.packagetypes", "PACKAGE_TYPE", "jar", "aar", "maven", "wheel", "sdist", "archive", "file"
)
