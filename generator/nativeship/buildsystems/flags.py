"""A variant's compiler and linker flags, for any build system."""

import shlex
from collections.abc import Iterable, Mapping
from subprocess import list2cmdline

from nativeship.model.variables import VARIABLE
from nativeship.model.variant import Variant


def compile_flags(variant: Variant, language: str) -> list[str]:
    """`language` is C or CXX. The spec's own flags come last, so they win."""
    of_sdk = variant.builtin.compile_flags(variant) if variant.builtin else []
    of_target = [*variant.toolchain.march_flags(variant, language), *variant.platform.compile_flags(variant)]
    return [*of_target, *of_sdk, *variant.settings.cflags]


def assembler_flags(variant: Variant) -> list[str]:
    return variant.toolchain.march_flags(variant, "ASM")


def link_flags(variant: Variant) -> list[str]:
    of_sdk = variant.builtin.link_flags(variant) if variant.builtin else []
    return [*variant.platform.link_flags(variant), *of_sdk, *variant.settings.ldflags]


def module_flags(variant: Variant) -> list[str]:
    return [*variant.toolchain.module_flags(variant), *link_flags(variant)]


def command_line(variant: Variant, arguments: Iterable[str], environment: Mapping[str, str] | None) -> str:
    """Arguments as the shell that runs this variant's compiler splits them."""
    if not variant.toolchain.is_msvc_like and (environment or {}).get("OS") != "Windows_NT":
        return shlex.join(arguments)
    return " ".join(f'"{each}"' if VARIABLE.search(each) else list2cmdline([each]) for each in arguments)
