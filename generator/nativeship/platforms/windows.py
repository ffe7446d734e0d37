"""Windows."""

from collections.abc import Mapping

from nativeship.model.platform import Platform
from nativeship.model.variant import Variant
from nativeship.spec.settings import Layer


class Windows(Platform):
    """Windows, for which a variant claims no minimum version."""

    name = "windows"
    library_path_variable = "PATH"

    def default_toolchain(self, axes: Mapping[str, str], settings: Layer) -> str:
        return "msvc"

    def wheel_tag(self, variant: Variant) -> str:
        return self.facts.ports[variant.arch].wheel

    def compile_flags(self, variant: Variant) -> list[str]:
        # A JVM loads its own msvcp140.dll first. Without this, one older than 14.40 crashes on the first
        # lock of a std::mutex: https://github.com/microsoft/STL/releases/tag/vs-2022-17.10
        return ["-D_DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR"] if variant.toolchain.is_msvc_like else []

    def cmake_variables(self, variant: Variant) -> Mapping[str, str]:
        # MinGW would name the file libx.dll, and Java and ctypes look for x.dll.
        languages = () if variant.toolchain.is_msvc_like else ("C", "CXX")
        return {f"CMAKE_SHARED_LIBRARY_PREFIX_{language}": "" for language in languages}


PLATFORM = Windows()
