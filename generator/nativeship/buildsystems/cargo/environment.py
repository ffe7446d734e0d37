"""Aim Cargo, and the C compilers that its build scripts call, at a variant's target."""

from collections.abc import Sequence
from pathlib import Path

from nativeship.buildsystems.cargo.options import cpu_flags, links_with_zig, rust_target, target_variable
from nativeship.buildsystems.flags import command_line, compile_flags, link_flags
from nativeship.buildsystems.paths import path_map_flags
from nativeship.facts.machine import find_program
from nativeship.toolchains.launchers import write_launchers
from nativeship.toolchains.zig import zig_target
from nativeship.workspace.qemu import emulator
from nativeship.workspace.workspace import Workspace


def target_environment(workspace: Workspace) -> dict[str, str]:
    """The variables carry the target's name, so build scripts themselves are still built for this machine."""
    variant, toolchain = workspace.variant, workspace.variant.toolchain
    if links_with_zig(variant):
        _use_cargo_zigbuild(workspace)
    programs = {name: workspace.program(path) for name, path in toolchain.programs(variant).items()}
    maps = [] if toolchain.is_msvc_like else path_map_flags(workspace)
    flags = {
        name: command_line(variant, map(workspace.expand, [*compile_flags(variant, language), *maps]), None)
        for name, language in (("CFLAGS", "C"), ("CXXFLAGS", "CXX"))
    }
    # https://docs.rs/cc/latest/cc/#external-configuration-via-environment-variables
    suffix = rust_target(variant).replace("-", "_")
    variables = {f"{name}_{suffix}": value for name, value in (programs | flags).items()}
    variables["CC_SHELL_ESCAPED_FLAGS"] = "1"
    if "CC" in programs and not toolchain.is_msvc_like:
        variables[target_variable(variant, "linker")] = programs["CC"]
    if runner := emulator(workspace):
        variables[target_variable(variant, "runner")] = " ".join(runner)
    return variables


def rustc_flags(workspace: Workspace) -> list[str]:
    variant = workspace.variant
    # Panic messages name source files, those of dependencies too.
    home = "/root" if workspace.in_container else Path.home()
    folders = {workspace.environment.get("CARGO_HOME") or f"{home}/.cargo": "cargo", workspace.top: "."}
    return [
        *cpu_flags(variant),
        # musl targets link statically by default, and so yield no shared library.
        *(["-Ctarget-feature=-crt-static"] if variant.libc == "musl" else []),
        *(f"-Clink-arg={workspace.expand(flag)}" for flag in link_flags(variant)),
        *(f"--remap-path-prefix={folder}={name}" for folder, name in folders.items()),
    ]


def joined_with_environment(workspace: Workspace, flags: Sequence[str]) -> dict[str, str]:
    """Our flags after those of the environment, which hide all others. Empty if it has none."""
    environment = workspace.environment
    given = environment.get("CARGO_ENCODED_RUSTFLAGS") or "\x1f".join(
        environment.get("RUSTFLAGS", "").split()
    )
    return {"CARGO_ENCODED_RUSTFLAGS": "\x1f".join([given, *flags])} if given else {}


def environment_for_other_tools(workspace: Workspace) -> dict[str, str]:
    """All of it as variables, for a tool that runs Cargo itself, such as maturin."""
    variant, flags = workspace.variant, rustc_flags(workspace)
    # Cargo splits this variable at spaces. Only a mapped path or a linker flag can hold one.
    of_target = {target_variable(variant, "rustflags"): " ".join(flag for flag in flags if " " not in flag)}
    target = {"CARGO_BUILD_TARGET": rust_target(variant)} if variant.toolchain.is_cross else {}
    return target_environment(workspace) | target | (joined_with_environment(workspace, flags) or of_target)


def _use_cargo_zigbuild(workspace: Workspace) -> None:
    variant, wrapper = workspace.variant, find_program("cargo-zigbuild") or "cargo-zigbuild"
    if isinstance(folder := variant.toolchain.locate(variant), Path):
        workspace.environment["CARGO_ZIGBUILD_ZIG_PATH"] = str(folder / "zig")
    target = ["--", "-target", zig_target(variant)]
    write_launchers(
        workspace, {"CC": [wrapper, "zig", "cc", *target], "CXX": [wrapper, "zig", "c++", *target]}
    )
