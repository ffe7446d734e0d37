"""The Rust installation of this machine."""

import subprocess
from functools import cache
from pathlib import Path

from nativeship.buildsystems.cargo.options import links_with_zig, rust_target
from nativeship.facts.machine import find_program, in_ci, this_libc
from nativeship.model.obstacle import Obstacle
from nativeship.model.variant import Variant


def sysroot_for(variant: Variant) -> Path | None:
    """The toolchain that rustup chooses in the crate's folder, or else the one on PATH."""
    source = Path(variant.settings.source)
    return _sysroot((source if source.is_dir() else Path()).resolve())


def has_target(sysroot: Path, variant: Variant) -> bool:
    return (sysroot / "lib/rustlib" / rust_target(variant)).is_dir()


def obstacle(variant: Variant) -> Obstacle | None:
    certain = not variant.settings.prepare
    if variant.arch == "universal2":
        return Obstacle("Cargo builds one architecture at a time", "list `aarch64` and `x86_64`")
    if not (sysroot := sysroot_for(variant)):
        return Obstacle("Rust is missing", "install it with rustup", certain)
    if not has_target(sysroot, variant) and not (in_ci() and find_program("rustup")):
        target = rust_target(variant)
        return Obstacle(f"Rust has no standard library for {target}", f"rustup target add {target}", certain)
    if links_with_zig(variant) and not find_program("cargo-zigbuild"):
        return Obstacle("cargo-zigbuild is missing", "pip install cargo-zigbuild", certain)
    return None


def rust_for_container(variant: Variant) -> dict[str, str]:
    """PyPA's images have no Rust. rustup's toolchains need only glibc 2.17, so they run in manylinux."""
    is_usable = not variant.settings.container and variant.libc == this_libc()
    sysroot = sysroot_for(variant) if is_usable else None
    return {"NATIVESHIP_RUST": str(sysroot)} if sysroot else {}


@cache
def _sysroot(folder: Path) -> Path | None:
    if not (rustc := find_program("rustc")):
        return None
    done = subprocess.run(
        [rustc, "--print", "sysroot"], cwd=folder, capture_output=True, text=True, check=False
    )
    return None if done.returncode else Path(done.stdout.strip())
