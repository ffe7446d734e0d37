"""The flags that tell a compiler which CPU to compile for."""

from nativeship.facts.cpus import NATIVE, March, feature_names, features_of, guaranteed_march, spelled_out
from nativeship.model.variant import Variant

_X86 = ("x86", "x86_64")
_POWER = ("ppc64", "ppc64le")
_ARM_FPUS: tuple[tuple[str, set[str]], ...] = (
    ("crypto-neon-fp-armv8", {"aes"}),
    ("neon-vfpv4", {"neon", "vfpv4"}),
    ("neon", {"neon"}),
    ("vfpv4-d16", {"vfpv4"}),
    ("vfpv3-d16", set()),
)


def needs_march_flags(variant: Variant) -> bool:
    is_baseline = variant.cpu == guaranteed_march(variant.os, variant.arch)
    return bool(variant.cpu.level) and not (is_baseline and variant.platform.compilers_default_to_baseline)


def gnu_march_flags(variant: Variant) -> list[str]:
    """The flags as GCC and Clang take them."""
    cpu = variant.cpu
    if not needs_march_flags(variant):
        return list(variant.architecture.gnu_flags)
    if variant.arch in _POWER or (cpu.level == NATIVE and variant.arch == "aarch64"):
        return [f"-mcpu={cpu}"]
    if variant.arch in _X86 and cpu.level != NATIVE:
        return _x86(variant)
    if variant.arch == "arm" and cpu.level != NATIVE:
        level = f"{cpu.level}+crc" if "crc" in cpu.features else cpu.level
        return [f"-march={level}", next(f"-mfpu={fpu}" for fpu, needs in _ARM_FPUS if needs <= cpu.features)]
    return [*variant.architecture.gnu_flags, f"-march={spelled_out(cpu)}"]


def _x86(variant: Variant) -> list[str]:
    level = variant.cpu.level
    if level.startswith("x86-64-v") and "manylinux2014" in (variant.container or ""):
        level = "x86-64"  # That image has GCC 10, from before the levels had names.
    added, removed = features_beyond(variant.arch, level, variant.cpu)
    return [f"-march={level}", *(f"-m{name}" for name in added), *(f"-mno-{name}" for name in removed)]


def features_beyond(arch: str, level: str, cpu: March) -> tuple[list[str], list[str]]:
    """The features that the CPU has and the level lacks, and the other way round."""
    included = features_of(arch, [level])
    return (
        [name for name in feature_names(arch) if name in cpu.features - included],
        [name for name in feature_names(arch) if name in included - cpu.features],
    )
