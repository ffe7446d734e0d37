"""A variant in the terms of Cargo and rustc."""

import posixpath
import re

from nativeship.buildsystems.cargo import CargoSettings
from nativeship.facts.cpus import NATIVE, feature_names, guaranteed_march
from nativeship.facts.load import load
from nativeship.model.variant import Variant
from nativeship.toolchains.march import features_beyond

_LEVELS_ARE_CPUS = ("x86", "x86_64")


def rust_target(variant: Variant) -> str:
    names = load("rust")
    cpu, _, system = variant.toolchain.triple(variant).partition("-")
    for pattern, replacement in names["systems"].items():
        system = re.sub(f"^{pattern}$", replacement, system)
    target = f"{names['cpus'].get(variant.arch, cpu)}-{system}"
    return str(names["targets"].get(target, target))


def target_variable(variant: Variant, name: str) -> str:
    """The environment variable for one of Cargo's `target.<triple>` settings."""
    return re.sub(r"\W", "_", f"CARGO_TARGET_{rust_target(variant)}_{name}").upper()


def cpu_flags(variant: Variant) -> list[str]:
    """rustc's flags for the variant's march."""
    arch, cpu = variant.arch, variant.cpu
    baseline = guaranteed_march(variant.os, arch)
    if cpu == baseline:
        return []
    if cpu.level == NATIVE or not feature_names(arch):
        return [f"-Ctarget-cpu={cpu.level}"]
    model = [f"-Ctarget-cpu={cpu.level}"] if arch in _LEVELS_ARE_CPUS else []
    added, removed = features_beyond(arch, cpu.level if model else baseline.level, cpu)
    changes = [
        f"{sign}{name}"
        for sign, features in (("+", added), ("-", removed))
        for feature in features
        for name in load("rust")["features"].get(feature, [feature])
    ]
    return [*model, *([f"-Ctarget-feature={','.join(changes)}"] if changes else [])]


def links_with_zig(variant: Variant) -> bool:
    """zig refuses some of rustc's linker arguments. cargo-zigbuild translates them."""
    return variant.toolchain.name == "zig"


def build_command(variant: Variant) -> list[str]:
    settings = variant.settings.of(CargoSettings)
    manifest = posixpath.normpath(f"{variant.settings.source}/Cargo.toml")
    return [
        *("cargo", "build", "--manifest-path", manifest, "--profile", settings.profile),
        *("--target", rust_target(variant), "--target-dir", variant.build_dir),
        *(() if variant.settings.files else ("--lib",)),
        *(() if settings.default_features else ("--no-default-features",)),
        *(("--features", ",".join(settings.features)) if settings.features else ()),
    ]
