"""How each kind of compiler is told which CPU to compile for."""

from nativeship.facts.cpus import NATIVE, March, feature_names, features_of, guaranteed_march
from nativeship.facts.load import load
from nativeship.model.variant import Variant

_X86 = ("x86", "x86_64")
_ARM_FPUS: tuple[tuple[str, set[str]], ...] = (
    ("crypto-neon-fp-armv8", {"aes"}),
    ("neon-vfpv4", {"neon", "vfpv4"}),
    ("neon", {"neon"}),
    ("vfpv4-d16", {"vfpv4"}),
    ("vfpv3-d16", set()),
)
_CL_LEVELS = (("AVX512", "x86-64-v4"), ("AVX2", "x86-64-v3"), ("AVX", "avx"))


def march_flags(variant: Variant, for_cl: bool) -> list[str]:
    cpu = variant.cpu
    # Only on Linux does a compiler's default vary: some distributions raise it above the ABI's.
    is_default = variant.os != "linux" and cpu == guaranteed_march(variant.os, variant.arch)
    if not cpu.level or is_default:
        return []
    if for_cl:
        return _cl(variant.arch, cpu)
    if variant.toolchain == "zig":
        return [f"-mcpu={_zig(variant.arch, cpu)}"]
    if variant.arch == "ppc64le" or (cpu.level == NATIVE and variant.arch == "aarch64"):
        return [f"-mcpu={cpu}"]
    if variant.arch in _X86 and cpu.level != NATIVE:
        return _x86(variant)
    if variant.arch == "arm" and cpu.level != NATIVE:
        level = f"{cpu.level}+crc" if "crc" in cpu.features else cpu.level
        return [f"-march={level}", next(f"-mfpu={fpu}" for fpu, needs in _ARM_FPUS if needs <= cpu.features)]
    return [f"-march={spelled_out(cpu)}"]


def spelled_out(cpu: March) -> str:
    """Clang 14 takes armv8.4-a to include dotprod, yet does not define its macro unless it is named."""
    implied = "dotprod" in cpu.features and "dotprod" not in cpu.extensions and cpu.level != NATIVE
    return f"{cpu}+dotprod" if implied else str(cpu)


def _x86(variant: Variant) -> list[str]:
    level = variant.cpu.level
    if level.startswith("x86-64-v") and "manylinux2014" in (variant.container or ""):
        level = "x86-64"  # That image has GCC 10, from before the levels had names.
    added, removed = _beyond(variant.arch, level, variant.cpu)
    return [f"-march={level}", *(f"-m{name}" for name in added), *(f"-mno-{name}" for name in removed)]


def _cl(arch: str, cpu: March) -> list[str]:
    if arch == "aarch64" and cpu.level != NATIVE:
        level = cpu.level.removesuffix("-a")
        return [f"/arch:{level if '.' in level else f'{level}.0'}"]
    allowed = (name for name, needs in _CL_LEVELS if features_of("x86_64", [needs]) <= cpu.features)
    return [f"/arch:{name}" for name in allowed if cpu.level != NATIVE][:1]


def _zig(arch: str, cpu: March) -> str:
    if cpu.level == NATIVE:
        return NATIVE
    names = load("zig")["features"].get(arch, {})

    def spelled(name: str) -> str:
        return str(names.get(name, name)).replace("-", "_").replace(".", "_")

    model = spelled(cpu.level)
    if arch in ("aarch64", "arm"):
        model = "generic+" + spelled(cpu.level.removeprefix("arm").replace("-", ""))
    added, removed = _beyond(arch, cpu.level, cpu)
    return "".join(
        [model, *(f"+{spelled(each)}" for each in added), *(f"-{spelled(each)}" for each in removed)]
    )


def _beyond(arch: str, level: str, cpu: March) -> tuple[list[str], list[str]]:
    """The features that the CPU has and the level lacks, and the other way round."""
    included = features_of(arch, [level])
    return (
        [name for name in feature_names(arch) if name in cpu.features - included],
        [name for name in feature_names(arch) if name in included - cpu.features],
    )
