"""A variant's compiler and linker flags, as argument lists."""

from pathlib import PureWindowsPath

from nativeship.facts.platforms import architectures
from nativeship.model.variant import Variant
from nativeship.plan.march_flags import march_flags
from nativeship.plan.staging import sdk_flags
from nativeship.plan.toolchains import named_compiler

_PAGES_OF_16_KB = ("-Wl,-z,max-page-size=16384", "-Wl,-z,common-page-size=16384")


def compile_flags(variant: Variant, language: str) -> list[str]:
    """`language` is C or CXX. The spec's own flags come last, so they win."""
    march = march_flags(variant, _is_cl(variant, language))
    return [*march, *sdk_flags(variant)[0], *variant.settings.cflags]


def assembler_flags(variant: Variant) -> list[str]:
    return [] if variant.toolchain == "msvc" else march_flags(variant, for_cl=False)


def link_flags(variant: Variant) -> list[str]:
    has_large_pages = variant.os == "android" and architectures()[variant.arch].bits == 64
    return [*(_PAGES_OF_16_KB if has_large_pages else ()), *sdk_flags(variant)[1], *variant.settings.ldflags]


def module_flags(variant: Variant) -> list[str]:
    """zig cannot link a macOS bundle, and `dlopen` takes a dylib as well."""
    as_dylib = (variant.toolchain, variant.os) == ("zig", "macos")
    return [*(["-shared"] if as_dylib else []), *link_flags(variant)]


def _is_cl(variant: Variant, language: str) -> bool:
    compiler = PureWindowsPath(named_compiler(variant, language) or "cl")
    return variant.toolchain == "msvc" and compiler.stem.lower() == "cl"
