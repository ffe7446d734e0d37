"""How CMake is configured for a variant. The build, the presets and `plan --explain` all read it here.

Without an environment, `${VAR}` stays in the result.
"""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from nativeship.buildsystems.cmake import CMakeSettings
from nativeship.buildsystems.flags import (
    assembler_flags,
    command_line,
    compile_flags,
    link_flags,
    module_flags,
)
from nativeship.model.defines import named_compiler
from nativeship.model.variables import VARIABLE, expand, untyped, value_of
from nativeship.model.variant import Variant

Environment = Mapping[str, str] | None

DEFAULT_GENERATOR = "Ninja"
FLAG_KEEPER = Path(__file__).with_name("keep_flags.cmake")
FLAG_KEEPER_VARIABLE = "CMAKE_PROJECT_INCLUDE_BEFORE"
"""The build and the presets each set it to their own copy of that script."""
TOOL_VARIABLES = {
    "CC": "CMAKE_C_COMPILER",
    "CXX": "CMAKE_CXX_COMPILER",
    "AR": "CMAKE_AR",
    "RANLIB": "CMAKE_RANLIB",
}
_VISUAL_STUDIO_PLATFORMS = {"x86_64": "x64", "x86": "Win32", "aarch64": "ARM64"}
_SEARCH_PATHS = ("CMAKE_PREFIX_PATH", "CMAKE_FIND_ROOT_PATH")


def build_type(variant: Variant) -> str:
    return value_of("CMAKE_BUILD_TYPE", variant.settings.defines) or "Release"


def generator_of(variant: Variant) -> str:
    return variant.settings.of(CMakeSettings).generator or DEFAULT_GENERATOR


def uses_visual_studio(variant: Variant) -> bool:
    return generator_of(variant).startswith("Visual Studio")


def visual_studio_platform(variant: Variant) -> str | None:
    return _VISUAL_STUDIO_PLATFORMS.get(variant.arch) if uses_visual_studio(variant) else None


def cache_variables(variant: Variant, environment: Environment = None) -> dict[str, str]:
    """CMake's variables. The spec's defines replace ours, except that flags and search paths add up."""
    ours = {"CMAKE_BUILD_TYPE": "Release", "CMAKE_POSITION_INDEPENDENT_CODE": "ON"}
    ours["CMAKE_EXPORT_COMPILE_COMMANDS"] = "ON"
    if variant.platform.own_folder:
        ours["CMAKE_BUILD_RPATH"] = ours["CMAKE_INSTALL_RPATH"] = variant.platform.own_folder
    ours |= _target_variables(variant)
    variables = {name: expand(value, environment) for name, value in ours.items()}
    flags = _flag_variables(variant, environment)
    for key, written in variant.settings.defines.items():
        name, value = untyped(key), expand(written, environment)
        replaced = variables.pop(name, None)
        if replaced and name in _SEARCH_PATHS:
            value = f"{value};{replaced}"
        if name in flags:
            value = f"{flags.pop(name)} {value}"
        variables[key] = value
    # MSVC's defaults, /EHsc among them, would be lost to the plain variables.
    suffix = "_INIT" if variant.toolchain.is_msvc_like else ""
    return variables | {name + suffix: value for name, value in flags.items()}


def configure_command(variant: Variant, environment: Environment = None) -> list[str]:
    """To be run from the repository's root."""
    source = expand(variant.settings.source, environment)
    variables = cache_variables(variant, environment)
    return cmake_command(variant, source, variant.build_dir, variables)


def cmake_command(variant: Variant, source: str, build: str, variables: Mapping[str, str]) -> list[str]:
    platform = visual_studio_platform(variant)
    return [
        *("cmake", "-S", source, "-B", build, "-G", generator_of(variant)),
        *(("-A", platform) if platform else ()),
        *(f"-D{name}={_quoted_for_define(value)}" for name, value in variables.items()),
    ]


def _target_variables(variant: Variant) -> dict[str, str]:
    """The variables that choose the compilers and the target, and find the backend's SDK."""
    toolchain, variables = variant.toolchain, {}
    of_toolchain = toolchain.cmake_variables(variant)
    has_compilers = "CMAKE_TOOLCHAIN_FILE" in of_toolchain or uses_visual_studio(variant)
    if toolchain.cmake_needs_programs and not has_compilers:
        if toolchain.is_cross:
            variables["CMAKE_SYSTEM_NAME"] = variant.platform.facts.kernel
            variables["CMAKE_SYSTEM_PROCESSOR"] = variant.architecture.uname
        # CMake finds the other tools from the compiler's name, and takes a bare name for a relative path.
        programs = toolchain.programs(variant).items()
        variables |= {
            TOOL_VARIABLES[name]: path for name, path in programs if name in ("CC", "CXX") or "/" in path
        }
    for language in ("C", "CXX"):
        if named_compiler(variant, language):
            variables.pop(f"CMAKE_{language}_COMPILER", None)
    of_sdk = variant.builtin.cmake_variables(variant) if variant.builtin else {}
    return {**variables, **of_toolchain, **variant.platform.cmake_variables(variant), **of_sdk}


def _flag_variables(variant: Variant, environment: Environment) -> dict[str, str]:
    def joined(flags: Iterable[str]) -> str:
        return command_line(variant, (expand(flag, environment) for flag in flags), environment)

    def for_compiler(flags: Iterable[str]) -> str:
        """CMake escapes `$` for Ninja and make in linker flags, but not in compiler flags."""
        text = joined(flags)
        return text if uses_visual_studio(variant) else re.sub(rf"(?!{VARIABLE.pattern})\$", "$$", text)

    # Each with the environment variable that CMake would otherwise start it from.
    rows = [
        ("CMAKE_C_FLAGS", "CFLAGS", for_compiler(compile_flags(variant, "C"))),
        ("CMAKE_CXX_FLAGS", "CXXFLAGS", for_compiler(compile_flags(variant, "CXX"))),
        ("CMAKE_ASM_FLAGS", "ASMFLAGS", for_compiler(assembler_flags(variant))),
        ("CMAKE_SHARED_LINKER_FLAGS", "LDFLAGS", joined(link_flags(variant))),
        ("CMAKE_MODULE_LINKER_FLAGS", "LDFLAGS", joined(module_flags(variant))),
        ("CMAKE_EXE_LINKER_FLAGS", "LDFLAGS", joined(link_flags(variant))),
    ]
    inherited = {} if variant.toolchain.is_msvc_like else environment or variant.settings.env
    return {name: f"{inherited.get(source, '')} {text}".lstrip() for name, source, text in rows if text}


def _quoted_for_define(value: str) -> str:
    """The value as `-D` needs it, which drops trailing blanks and one pair of single quotes."""
    is_quoted = len(value) > 1 and value[0] == value[-1] == "'"
    return f"'{value}'" if is_quoted or value != value.rstrip() else value
