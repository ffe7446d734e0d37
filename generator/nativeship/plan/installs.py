"""What a variant's runner must have before it builds, by the names in `installs.yaml`."""

from collections.abc import Iterator

from nativeship.facts.load import load
from nativeship.model.variant import Variant

CCACHE_DIR = "dist/ccache"


def tools_of(variant: Variant) -> Iterator[str]:
    settings = variant.settings
    if not settings.command:
        yield from ("cmake", "ninja")
    elif settings.inputs:
        yield "strace"
    if variant.toolchain in ("ndk", "zig") or (variant.toolchain == "cross" and not variant.container):
        yield variant.toolchain
    if variant.toolchain in ("cross", "zig") and variant.os == "linux" and settings.test:
        yield "qemu"
    if (sdk := sdk_of(variant)) and not sdk_after_setup(variant):
        yield sdk


def uses_ccache(variant: Variant) -> bool:
    return variant.toolchain != "zig" and not variant.settings.command


def sdk_after_setup(variant: Variant) -> bool:
    """Whether its SDK waits for the user's steps, which may install their own."""
    return bool(variant.settings.setup and sdk_of(variant))


def sdk_of(variant: Variant) -> str | None:
    """Its built-in backend's SDK. A CUDA build with `prepare` or its own image gets CUDA from there."""
    name = variant.builtin.name if variant.builtin else None
    if name == "cuda" and (variant.settings.prepare or variant.settings.container):
        return None
    return name if name in load("installs") else None
