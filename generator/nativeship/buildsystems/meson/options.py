"""A variant in Meson's terms: its options, and a machine file for its toolchain."""

import shlex
from collections.abc import Mapping, Sequence

from nativeship.buildsystems.flags import compile_flags, link_flags
from nativeship.model.variables import expand
from nativeship.model.variant import Variant

# https://mesonbuild.com/Reference-tables.html#cpu-families
_CPU_FAMILIES = {"armv5": "arm", "armv6": "arm", "ppc64le": "ppc64", "universal2": "aarch64"}
_BIG_ENDIAN = ("mips64", "powerpc64", "s390x")
_BINARIES = {"c": "CC", "cpp": "CXX", "ar": "AR", "ranlib": "RANLIB"}


def machine_file_path(variant: Variant) -> str:
    return f"{variant.work_dir}/machine.ini"


def setup_command(
    variant: Variant,
    environment: Mapping[str, str] | None = None,
    further_flags: Sequence[str] = (),
    is_cross: bool = False,
) -> list[str]:
    """Without an environment, `${VAR}` stays in the result."""
    defines = {name: expand(value, environment) for name, value in variant.settings.defines.items()}
    own_folder = [f"-Wl,-rpath,{variant.platform.own_folder}"] if variant.platform.own_folder else []
    options = {"buildtype": "release", "default_library": "shared"}
    for language, name, variable in (("C", "c", "CFLAGS"), ("CXX", "cpp", "CXXFLAGS")):
        lists = {
            f"{name}_args": (variable, [*compile_flags(variant, language), *further_flags]),
            f"{name}_link_args": ("LDFLAGS", [*own_folder, *link_flags(variant)]),
        }
        for option, (inherited, flags) in lists.items():
            # An option hides the variable, so its flags come along. A Python list keeps each flag whole.
            ours = [
                *shlex.split((environment or {}).get(inherited, "")),
                *(expand(flag, environment) for flag in flags),
            ]
            options[option] = repr([str(flag) for flag in (*ours, *shlex.split(defines.pop(option, "")))])
    kind = "cross" if is_cross or variant.toolchain.is_cross else "native"
    return [
        *("meson", "setup", variant.build_dir, expand(variant.settings.source, environment)),
        f"--{kind}-file={machine_file_path(variant)}",
        *(f"-D{name}={value}" for name, value in (options | defines).items()),
    ]


def machine_file(
    variant: Variant,
    programs: Mapping[str, str],
    launcher: Sequence[str],
    emulator: Sequence[str],
    is_cross: bool,
) -> str:
    """`programs` are by variable, as `CC`. `launcher` goes before a compiler, `emulator` before a test."""
    binaries = {
        name: [*(launcher if name in ("c", "cpp") else ()), programs[variable]]
        for name, variable in _BINARIES.items()
        if variable in programs
    }
    sections: dict[str, Mapping[str, str | Sequence[str]]] = {"binaries": binaries}
    if is_cross:
        cpu = variant.toolchain.triple(variant).partition("-")[0]
        binaries |= {"exe_wrapper": list(emulator)} if emulator else {}
        sections["host_machine"] = {
            "system": variant.platform.facts.kernel.lower(),
            "cpu_family": _CPU_FAMILIES.get(variant.arch, variant.arch),
            "cpu": cpu,
            "endian": "big" if cpu in _BIG_ENDIAN else "little",
        }
    return "".join(
        f"[{title}]\n" + "".join(f"{name} = {_literal(value)}\n" for name, value in values.items())
        for title, values in sections.items()
    )


def _literal(value: str | Sequence[str]) -> str:
    """A machine file has no escapes, but a string in three quotes may hold one."""
    return f"'''{value}'''" if isinstance(value, str) else f"[{', '.join(map(_literal, value))}]"
