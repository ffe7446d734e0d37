"""What a binary is said to be."""

from dataclasses import dataclass, fields, replace

from nativeship.facts.cpus import BASELINE, UnknownMarch, dispatched, guaranteed_march, parse_march
from nativeship.facts.platforms import architectures
from nativeship.formats.binaries.model import Binary

UNIVERSAL = "universal2"
_FORMATS = {"android": "ELF", "linux": "ELF", "macos": "Mach-O", "windows": "PE"}


@dataclass(frozen=True, kw_only=True)
class Claim:
    """Fields are empty where nothing is claimed.

    `dispatch_is_complete` is false where the claim comes from a label, which cannot say what is dispatched.
    """

    os: str = ""
    arch: str = ""
    libc: str = ""
    api: int = 0
    glibc: str = ""
    macos: str = ""
    march: str = ""
    backend: str = ""
    external: tuple[str, ...] = ()
    dispatch: tuple[str, ...] = ()
    dispatch_is_complete: bool = False

    def over(self, weaker: "Claim") -> "Claim":
        """This claim, with what it leaves open taken from `weaker`."""
        stated = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(weaker, **{name: value for name, value in stated.items() if value})

    def implied(self) -> "Claim":
        """The system that goes with the only floor that is stated, as Android does with an API level."""
        floors = [
            (self.api, Claim(os="android")),
            (self.glibc or self.libc, Claim(os="linux", libc=self.libc or "glibc")),
            (self.macos, Claim(os="macos")),
        ]
        stated = [claim for floor, claim in floors if floor]
        return stated[0] if len(stated) == 1 else Claim()

    @property
    def slices(self) -> tuple[str, ...]:
        """The architectures that the file must hold."""
        return ("aarch64", "x86_64") if self.arch == UNIVERSAL else (self.arch,) if self.arch else ()

    @property
    def platform(self) -> str:
        return " ".join(filter(None, [self.os, self.libc if self.os in ("", "linux") else "", self.arch]))

    def fits_system(self, binary: Binary) -> bool:
        if not self.os:
            return True
        is_other_libc = self.os == "linux" and self.libc and binary.libc not in ("", self.libc)
        return binary.format == _FORMATS.get(self.os) and binary.system in ("", self.os) and not is_other_libc

    def fits(self, binary: Binary) -> bool:
        return self.fits_system(binary) and (not self.arch or binary.arch in self.slices)

    def cpu(self, arch: str) -> str:
        """The march, in words. Each slice of a universal binary has the baseline of its own architecture."""
        return self._stated_march(arch) or self._baseline(arch)

    def allowed_features(self, arch: str) -> frozenset[str]:
        marches = filter(None, [self._stated_march(arch), self._baseline(arch)])
        return dispatched(arch, self.dispatch).union(*(parse_march(arch, name).features for name in marches))

    def _stated_march(self, arch: str) -> str:
        try:
            return str(parse_march(arch, self.march)) if self.march not in ("", BASELINE) else ""
        except UnknownMarch:
            return ""

    def _baseline(self, arch: str) -> str:
        platforms = architectures()[arch].platforms
        return str(guaranteed_march(self.os if self.os in platforms else next(iter(platforms)), arch))
