"""The claim: the platform, CPU and backend that a binary is said to be for."""

from dataclasses import dataclass, field, fields, replace

from nativeship.core.findings import Severity
from nativeship.facts.cpus import BASELINE, UnknownMarch, dispatched, guaranteed_march, parse_march
from nativeship.facts.load import load
from nativeship.facts.platforms import architectures, systems
from nativeship.facts.systems import machines_of, system_facts
from nativeship.formats.binaries.model import Binary


@dataclass(frozen=True, kw_only=True)
class Claim:
    """What a variant, the options or a label say about a binary. A field is empty if nothing does."""

    os: str = ""
    arch: str = ""
    libc: str = ""
    minimum: str = ""
    """The oldest version of the system: an API level, or a version of glibc or macOS."""
    march: str = ""
    backend: str = ""
    external: tuple[str, ...] = ()
    """The libraries that users install themselves."""
    dispatch: tuple[str, ...] = ()
    """The CPU features that callers test for."""
    is_strict: bool = False
    """It promises to load on every machine of its platform, as a variant and a manylinux tag do."""
    is_from_spec: bool = False
    """It comes from a variant in `matrix.yaml`."""
    is_signed_later: bool = False
    """The spec has a `sign` command, which has not run on it."""
    guessed: frozenset[str] = field(default=frozenset(), compare=False)
    """The names of the fields that were read from words which may mean something else."""

    def over(self, weaker: "Claim") -> "Claim":
        """This claim, with what it leaves open taken from `weaker`."""
        stated = {each.name: value for each in fields(self) if (value := getattr(self, each.name))}
        stated["guessed"] = (self.guessed & stated.keys()) | (weaker.guessed - stated.keys())
        if self.os and weaker.os and self.os != weaker.os:
            weaker = replace(weaker, minimum="")
        return replace(weaker, **stated)

    def severity(self, is_proven: bool) -> Severity:
        """An error for a fault that the files prove, or where the claim is from a spec. Else a warning."""
        return "error" if is_proven or self.is_from_spec else "warning"

    @property
    def platform(self) -> str:
        libc = self.libc if not self.os or self.libc in system_facts(self.os).libcs else ""
        return " ".join(filter(None, [self.os, libc, self.arch]))

    def fits_system(self, binary: Binary) -> bool:
        libcs = system_facts(binary.system).libcs
        if self.libc in libcs and binary.libc in libcs and self.libc != binary.libc:
            return False
        if not self.os:
            return True
        has_format = self.os in systems() and binary.format == systems()[self.os].binary_format
        return has_format and binary.system in ("", self.os)

    def fits_machine(self, arch: str) -> bool:
        either = () if self.is_strict else load("systems")["either-byte-order"].get(self.arch, ())
        return not self.arch or arch in (*machines_of(self.arch), *either)

    def fits(self, binary: Binary) -> bool:
        return self.fits_system(binary) and self.fits_machine(binary.arch)

    def cpu(self, arch: str) -> str:
        """The march, in words. Each slice of a universal binary has the baseline of its own architecture."""
        return self._stated_march(arch) or self._baseline(arch)

    def allowed_features(self, arch: str) -> frozenset[str]:
        """The CPU features that code may use with no test of its own."""
        marches = filter(None, [self._stated_march(arch), self._baseline(arch)])
        allowed = dispatched(arch, self.dispatch).union(
            *(parse_march(arch, name).features for name in marches)
        )
        # SME's streaming mode runs SVE instructions on CPUs that have no SVE.
        return allowed | {"sve", "sve2"} if "sme" in allowed else allowed

    def _stated_march(self, arch: str) -> str:
        try:
            return str(parse_march(arch, self.march)) if self.march not in ("", BASELINE) else ""
        except UnknownMarch:
            return ""

    def _baseline(self, arch: str) -> str:
        platforms = architectures()[arch].platforms if arch in architectures() else {}
        return str(guaranteed_march(self.os, arch)) if self.os in platforms else ""
