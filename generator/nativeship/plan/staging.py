"""What a build is given before CMake runs, and how CMake is pointed at it.

A GPU backend gets the SDK's headers, and a library that serves for linking and is never shipped.
"""

from nativeship.model.layout import ROOT_VARIABLE
from nativeship.model.variant import Variant
from nativeship.plan.variables import untyped

ROOT = f"${{{ROOT_VARIABLE}}}"
SDKS = {"opencl": "OpenCL", "vulkan": "Vulkan"}
"""The prefix of the variables in CMake's find module, by backend."""


def work_dir(variant: Variant) -> str:
    """Our own corner of the build folder."""
    return f"{variant.build_dir}/nativeship"


def sdk_dir(variant: Variant) -> str:
    return f"{work_dir(variant)}/sdk"


def is_cross(variant: Variant) -> bool:
    return variant.toolchain in ("ndk", "cross", "zig")


def staged_sdk(variant: Variant) -> str | None:
    """The backend whose SDK is staged. None where the spec or the system says where it is."""
    backend = variant.builtin.name if variant.builtin else ""
    if backend not in SDKS or variant.settings.command or variant.os == "macos":
        return None
    if variant.toolchain == "msvc" and (backend == "vulkan" or variant.arch == "x86"):
        return None
    given = {untyped(name).upper() for name in variant.settings.defines}
    has_library = given & {f"{backend.upper()}_LIBRARY", f"{backend.upper()}_LIBRARIES"}
    has_headers = given & {f"{backend.upper()}_INCLUDE_DIR", f"{backend.upper()}_INCLUDE_DIRS"}
    return None if has_library and has_headers else backend


def link_library(variant: Variant) -> str:
    """The file below `sdk_dir` that the build links against."""
    if variant.os == "windows":
        return "lib/OpenCL.lib" if staged_sdk(variant) == "opencl" else "lib/vulkan-1.lib"
    return "lib/libOpenCL.so" if staged_sdk(variant) == "opencl" else "lib/libvulkan.so"


def sdk_variables(variant: Variant) -> dict[str, str]:
    backend, folder = staged_sdk(variant), f"{ROOT}/{sdk_dir(variant)}"
    if not backend:
        return {}
    # An exported target may name headers in the source or build tree only below the install prefix.
    variables = {"CMAKE_PREFIX_PATH": folder, "CMAKE_INSTALL_PREFIX": folder}
    if not is_cross(variant):
        return variables
    return variables | {
        "CMAKE_FIND_ROOT_PATH": folder,
        f"{SDKS[backend]}_INCLUDE_DIR": f"{folder}/include",
        f"{SDKS[backend]}_LIBRARY": f"{folder}/{link_library(variant)}",
    }


def sdk_flags(variant: Variant) -> tuple[list[str], list[str]]:
    """Compiler and linker flags, for projects that name the headers and library without searching."""
    if not staged_sdk(variant) or variant.toolchain == "msvc":
        return [], []
    folder = f"{ROOT}/{sdk_dir(variant)}"
    # GNU ld follows a library's own needs, by SONAME. At run time that name must not be found in lib/.
    by_soname = ["-Xlinker", f"-rpath-link={folder}/soname"]
    is_gnu = variant.os == "linux" and variant.toolchain != "zig"
    return ["-isystem", f"{folder}/include"], [f"-L{folder}/lib", *(by_soname if is_gnu else [])]
