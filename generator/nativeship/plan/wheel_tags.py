"""The platform tag that is true of a variant."""

from nativeship.facts.load import numbers
from nativeship.facts.platforms import architectures
from nativeship.model.variant import Variant

_MUSL = "1_2"
_LAST_BEFORE_YEAR_NUMBERS, _FIRST_YEAR_NUMBER = 15, 26


def platform_tag(variant: Variant) -> str | None:
    """None where wheels have no tag for the platform."""
    arch = architectures()[variant.arch].platforms[variant.os].wheel
    if not arch:
        return None
    if variant.os == "android":
        return f"android_{variant.api}_{arch}"
    if variant.os == "linux":
        return (
            f"manylinux_{variant.glibc.replace('.', '_')}_{arch}"
            if variant.glibc
            else f"musllinux_{_MUSL}_{arch}"
        )
    if variant.macos:
        return "macosx_{}_{}_{}".format(*tagged_macos(variant.macos, variant.arch), arch)
    return arch


def tagged_macos(macos: str, arch: str) -> tuple[int, int]:
    """From macOS 11 on a tag names a major version only, so 13.3 has to be tagged 14."""
    major, minor = max(numbers(macos)[:2], (11, 0) if arch == "aarch64" else (0, 0))
    if major < 11 or minor == 0:
        return major, minor
    return (_FIRST_YEAR_NUMBER if major == _LAST_BEFORE_YEAR_NUMBERS else major + 1), 0
