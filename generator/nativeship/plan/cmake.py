"""How CMake is configured for a variant. The build, the presets and `plan --explain` all read it here.

Without an environment, `${VAR}` stays in the result.
"""

import re
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from subprocess import list2cmdline

from nativeship.model.variant import Variant
from nativeship.plan.flags import assembler_flags, compile_flags, link_flags, module_flags
from nativeship.plan.staging import sdk_variables
from nativeship.plan.toolchains import toolchain_variables, uses_visual_studio, visual_studio_platform
from nativeship.plan.variables import VARIABLE, expand, untyped, value_of

Environment = Mapping[str, str] | None

DEFAULT_GENERATOR = "Ninja"
FLAG_KEEPER = Path(__file__).with_name("keep_flags.cmake")
FLAG_KEEPER_VARIABLE = "CMAKE_PROJECT_INCLUDE_BEFORE"
"""The build and the presets each set it to their own copy of that script."""
OWN_FOLDER = {"linux": "$ORIGIN", "macos": "@loader_path"}
"""What makes a library look for those that it needs beside itself."""

_SEARCH_PATHS = ("CMAKE_PREFIX_PATH", "CMAKE_FIND_ROOT_PATH")


def build_type(variant: Variant) -> str:
    return value_of("CMAKE_BUILD_TYPE", variant.settings.defines) or "Release"


def cache_variables(variant: Variant, environment: Environment = None) -> dict[str, str]:
    """The spec's defines replace ours, except that flags and search paths add up."""
    ours = {"CMAKE_BUILD_TYPE": "Release", "CMAKE_POSITION_INDEPENDENT_CODE": "ON"}
    ours["CMAKE_EXPORT_COMPILE_COMMANDS"] = "ON"
    if variant.os in OWN_FOLDER:
        ours["CMAKE_BUILD_RPATH"] = ours["CMAKE_INSTALL_RPATH"] = OWN_FOLDER[variant.os]
    ours |= toolchain_variables(variant) | sdk_variables(variant)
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
    suffix = "_INIT" if variant.toolchain == "msvc" else ""
    return variables | {name + suffix: value for name, value in flags.items()}


def configure_command(variant: Variant, environment: Environment = None) -> list[str]:
    """To be run from the repository's root."""
    source = expand(variant.settings.source, environment)
    variables = cache_variables(variant, environment)
    return cmake_command(variant, source, variant.build_dir, variables)


def cmake_command(variant: Variant, source: str, build: str, variables: Mapping[str, str]) -> list[str]:
    platform = visual_studio_platform(variant)
    return [
        *("cmake", "-S", source, "-B", build, "-G", variant.settings.generator or DEFAULT_GENERATOR),
        *(("-A", platform) if platform else ()),
        *(f"-D{name}={_protected(value)}" for name, value in variables.items()),
    ]


def command_line(variant: Variant, arguments: Iterable[str], environment: Environment) -> str:
    """Arguments as the shell that runs this variant's compiler splits them."""
    if variant.toolchain != "msvc" and (environment or {}).get("OS") != "Windows_NT":
        return shlex.join(arguments)
    return " ".join(f'"{each}"' if VARIABLE.search(each) else list2cmdline([each]) for each in arguments)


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
    inherited = {} if variant.toolchain == "msvc" else environment or variant.settings.env
    return {name: f"{inherited.get(source, '')} {text}".lstrip() for name, source, text in rows if text}


def _protected(value: str) -> str:
    """`-D` drops trailing blanks, and one pair of single quotes around the value."""
    is_quoted = len(value) > 1 and value[0] == value[-1] == "'"
    return f"'{value}'" if is_quoted or value != value.rstrip() else value
