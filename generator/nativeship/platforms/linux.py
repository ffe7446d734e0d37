"""Linux, with glibc or musl."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

from nativeship.facts import hosts
from nativeship.facts.backends import CPU
from nativeship.facts.platforms import architectures
from nativeship.model.platform import Platform
from nativeship.model.variant import Variant
from nativeship.spec.axes import PlatformAxis
from nativeship.spec.settings import Layer, Settings
from nativeship.spec.shapes import BOOLEAN, choice, key, matching

_MUSL_TAG = "musllinux_1_2"
# manylinux allows these, and musllinux only libc and libz: see auditwheel's policy/musllinux-policy.json.
_MUSL_LACKS = ("libstdc++.so.6", "libgcc_s.so.1", "libatomic.so.1")


@dataclass(frozen=True, kw_only=True)
class LinuxSettings:
    """The settings that only Linux variants use."""

    glibc: str | None = key(
        matching("a glibc version", r"2\.\d{1,3}", "2.28"),
        "The oldest glibc that it must run on. Default: 2.28 for a variant in a wheel, else the runner's.",
        None,
    )
    test_oldest_cpu: bool = key(
        BOOLEAN, "`false` keeps `test` from running again under QEMU, on the oldest CPU of the march.", True
    )


class Linux(Platform):
    """Linux. A variant's minimum version is that of glibc."""

    name = "linux"
    axes = MappingProxyType(
        {"libc": PlatformAxis(choice("glibc", "musl"), "Linux's C library. Default: `glibc`.", "glibc")}
    )
    settings = LinuxSettings
    minimum_key = minimum_title = "glibc"
    own_folder = "$ORIGIN"
    library_path_variable = "LD_LIBRARY_PATH"
    runs_under_qemu = True
    compilers_default_to_baseline = False  # Some distributions raise the default above the ABI's.

    def default_toolchain(self, axes: Mapping[str, str], settings: Layer) -> str:
        port = self.facts.ports[axes["arch"]]
        if settings.get("runner") or settings.get("container") or port.runner:
            return "host"
        return "zig" if axes["libc"] == "musl" else port.toolchain or "cross"

    def wheel_tag(self, variant: Variant) -> str | None:
        arch = self.facts.ports[variant.arch].wheel
        if not variant.minimum:
            return f"{_MUSL_TAG}_{arch.removeprefix('linux_')}"
        return arch if arch.startswith("linux_") else f"manylinux_{variant.minimum.replace('.', '_')}_{arch}"

    def triple(self, variant: Variant) -> str:
        triple = architectures()[variant.arch].gnu_triple
        return triple.replace("-gnu", "-musl") if variant.libc == "musl" else triple

    def id_parts(self, axes: Mapping[str, str], listed: Mapping[str, Sequence[str]]) -> list[str]:
        return ["musl"] if axes["libc"] == "musl" else []

    def minimum(self, axes: Mapping[str, str], settings: Settings, portable: bool) -> str | None:
        if axes["libc"] == "musl":
            return None
        default = self.facts.ports[axes["arch"]].minimum or hosts.wheel_glibc()
        return settings.of(LinuxSettings).glibc or (default if portable else None)

    def describe_minimum(self, variant: Variant) -> str:
        return "musl" if variant.libc == "musl" else super().describe_minimum(variant)

    def default_container(self, axes: Mapping[str, str], minimum: str | None) -> str | None:
        if axes["libc"] == "musl":
            return hosts.musl_image(axes["arch"])
        return hosts.manylinux_image(axes["arch"], minimum) if minimum else None

    def runtimes(self, variant: Variant) -> Sequence[str]:
        return (*super().runtimes(variant), *(_MUSL_LACKS if variant.libc == "musl" else ()))

    def tests_on_oldest_cpu(self, variant: Variant) -> bool:
        settings = variant.settings
        # QEMU has no GPU, and builds that are not published often have sanitizers, which it cannot run.
        is_suited = variant.lineage[-1] == CPU and settings.publish
        return bool(settings.test) and is_suited and settings.of(LinuxSettings).test_oldest_cpu

    def advice_for_newer_system(self, variant: Variant) -> Sequence[str]:
        if variant.toolchain.name == "zig":
            return ()
        in_container = f"start Docker and run `CI=true nativeship build --only {variant.id}`, as CI does"
        return [
            *([in_container] if variant.container else []),
            "set `toolchain: zig` on this target, and run `pip install ziglang` beside nativeship",
            "set `glibc` on this target to the version that it needs, and give up older systems",
        ]


PLATFORM = Linux()
