"""The CMake variables that choose each toolchain's compilers and target."""

from collections.abc import Callable

from nativeship.facts.load import load
from nativeship.facts.platforms import architectures
from nativeship.model.variant import Variant
from nativeship.plan.staging import ROOT, work_dir
from nativeship.plan.variables import value_of

NDK_VARIABLE = "ANDROID_NDK_HOME"
NDK_TOOLCHAIN_FILE = "build/cmake/android.toolchain.cmake"
ZIG_TOOLS = {
    "CMAKE_C_COMPILER": "cc",
    "CMAKE_CXX_COMPILER": "c++",
    "CMAKE_AR": "ar",
    "CMAKE_RANLIB": "ranlib",
}

_COMPILER_VARIABLES = {"C": "CC", "CXX": "CXX"}
_APPLE_ARCHITECTURES = {"aarch64": "arm64", "x86_64": "x86_64", "universal2": "arm64;x86_64"}
_VISUAL_STUDIO_PLATFORMS = {"x86_64": "x64", "x86": "Win32", "aarch64": "ARM64"}
_SYSTEM_NAMES = {"linux": "Linux", "macos": "Darwin", "windows": "Windows", "android": "Android"}


def toolchain_variables(variant: Variant) -> dict[str, str]:
    variables = _BY_TOOLCHAIN[variant.toolchain](variant)
    if variant.macos:
        variables["CMAKE_OSX_ARCHITECTURES"] = _APPLE_ARCHITECTURES[variant.arch]
        variables["CMAKE_OSX_DEPLOYMENT_TARGET"] = variant.macos
        variables["CMAKE_MACOSX_RPATH"] = "ON"
    for language in _COMPILER_VARIABLES:
        if variant.os == "windows" and variant.toolchain != "msvc":
            variables[f"CMAKE_SHARED_LIBRARY_PREFIX_{language}"] = ""  # Java and ctypes look for x.dll.
        if named_compiler(variant, language):
            variables.pop(f"CMAKE_{language}_COMPILER", None)
    return variables


def named_compiler(variant: Variant, language: str) -> str | None:
    """The compiler that the spec itself names for C or CXX."""
    defined = value_of(f"CMAKE_{language}_COMPILER", variant.settings.defines)
    return defined or variant.settings.env.get(_COMPILER_VARIABLES[language])


def uses_visual_studio(variant: Variant) -> bool:
    return (variant.settings.generator or "").startswith("Visual Studio")


def visual_studio_platform(variant: Variant) -> str | None:
    return _VISUAL_STUDIO_PLATFORMS.get(variant.arch) if uses_visual_studio(variant) else None


def gnu_triple(variant: Variant) -> str:
    triple = architectures()[variant.arch].gnu_triple
    return triple.replace("linux-gnu", "w64-mingw32") if variant.os == "windows" else triple


def gnu_tool(variant: Variant, tool: str) -> str:
    return f"{gnu_triple(variant)}-{tool}"


def cross_package(variant: Variant) -> str:
    """Debian's and Ubuntu's package of the cross compiler."""
    triple = gnu_triple(variant).replace("_", "-")
    return (
        f"g++-mingw-w64-{triple.removesuffix('-w64-mingw32')}" if variant.os == "windows" else f"g++-{triple}"
    )


def zig_launcher(variant: Variant, tool: str) -> str:
    """CMake takes one program for a compiler, so each of zig's is a script. Windows adds `.cmd`."""
    return f"{work_dir(variant)}/zig-{tool}"


def zig_target(variant: Variant) -> str:
    arch = load("zig")["architectures"].get(variant.arch, variant.arch)
    if variant.os == "linux":
        abi = ("musl" if variant.libc == "musl" else "gnu") + ("eabihf" if arch == "arm" else "")
        return f"{arch}-linux-{abi}" + (f".{variant.glibc}" if variant.glibc else "")
    if variant.macos:
        return f"{arch}-macos.{variant.macos}" + ("" if "." in variant.macos else ".0")
    return f"{arch}-windows-gnu"


def _host(variant: Variant) -> dict[str, str]:
    return {}


def _msvc(variant: Variant) -> dict[str, str]:
    # Left to itself, CMake would take a MinGW compiler on PATH before cl.
    return {} if uses_visual_studio(variant) else {"CMAKE_C_COMPILER": "cl", "CMAKE_CXX_COMPILER": "cl"}


def _ndk(variant: Variant) -> dict[str, str]:
    return {
        "CMAKE_TOOLCHAIN_FILE": f"${{{NDK_VARIABLE}}}/{NDK_TOOLCHAIN_FILE}",
        "ANDROID_ABI": variant.abi or "",
        "ANDROID_PLATFORM": f"android-{variant.api}",
        "ANDROID_STL": variant.settings.stl or "c++_static",
        "CMAKE_PLATFORM_NO_VERSIONED_SONAME": "ON",
    }


def _cross(variant: Variant) -> dict[str, str]:
    compilers = {"CMAKE_C_COMPILER": gnu_tool(variant, "gcc"), "CMAKE_CXX_COMPILER": gnu_tool(variant, "g++")}
    return _other_system(variant) | compilers


def _zig(variant: Variant) -> dict[str, str]:
    variables = _other_system(variant)
    variables |= {name: f"{ROOT}/{zig_launcher(variant, tool)}" for name, tool in ZIG_TOOLS.items()}
    variables["CMAKE_FIND_ROOT_PATH"] = f"{ROOT}/{work_dir(variant)}"
    variables |= {f"CMAKE_FIND_ROOT_PATH_MODE_{kind}": "ONLY" for kind in ("LIBRARY", "INCLUDE", "PACKAGE")}
    variables["CMAKE_FIND_ROOT_PATH_MODE_PROGRAM"] = "NEVER"
    variables["CMAKE_LINK_DEPENDS_USE_LINKER"] = "OFF"
    if variant.os == "macos":
        # CMake insists on install_name_tool, which it never runs once the first link is the final one.
        variables["CMAKE_INSTALL_NAME_TOOL"] = "install_name_tool"
        variables |= {"CMAKE_BUILD_WITH_INSTALL_RPATH": "ON", "CMAKE_BUILD_WITH_INSTALL_NAME_DIR": "ON"}
        # Away from a Mac, older CMakes take the target to be from before @rpath.
        variables["CMAKE_INSTALL_NAME_DIR"] = "@loader_path"
    return variables


def _other_system(variant: Variant) -> dict[str, str]:
    processor = {"x86": "i686", "arm": "armv7l"}.get(variant.arch, variant.arch)
    return {"CMAKE_SYSTEM_NAME": _SYSTEM_NAMES[variant.os], "CMAKE_SYSTEM_PROCESSOR": processor}


_BY_TOOLCHAIN: dict[str, Callable[[Variant], dict[str, str]]] = {
    "host": _host,
    "msvc": _msvc,
    "ndk": _ndk,
    "cross": _cross,
    "zig": _zig,
}
