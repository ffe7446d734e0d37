"""What a variant's runner must have before it builds, by the names in `installs.yaml`."""

from collections.abc import Iterator

from nativeship.model.variant import Variant

CCACHE_DIR = "dist/ccache"


def tools_of(variant: Variant) -> Iterator[str]:
    yield from variant.build_system.installs(variant)
    yield from variant.toolchain.installs(variant)
    runs_foreign_test = (
        variant.toolchain.is_cross and variant.settings.test and variant.platform.runs_under_qemu
    )
    if runs_foreign_test or variant.platform.tests_on_oldest_cpu(variant):
        yield "qemu"
    if (sdk := sdk_of(variant)) and not sdk_after_setup(variant):
        yield sdk


def uses_ccache(variant: Variant) -> bool:
    return variant.build_system.uses_compiler_cache and not variant.toolchain.has_own_cache


def sdk_after_setup(variant: Variant) -> bool:
    """Whether its SDK waits for the user's steps, which may install their own."""
    return bool(variant.settings.setup and sdk_of(variant))


def sdk_of(variant: Variant) -> str | None:
    return variant.builtin.install(variant) if variant.builtin else None
