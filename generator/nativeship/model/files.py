"""The files that packages yield."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from nativeship.facts.registries import Registry
from nativeship.model.layout import PACKAGES_DIR
from nativeship.model.variant import Variant
from nativeship.spec.packages import Package

Kind = Literal["jar", "aar", "pom", "sources", "javadoc", "wheel", "sdist", "archive", "sbom", "checksums"]


class Coordinate(NamedTuple):
    group: str
    artifact: str

    def __str__(self) -> str:
        return f"{self.group}:{self.artifact}"


class Member(NamedTuple):
    """A variant inside a file. Its files go in `folder`, which is empty for the top.

    An APK has one folder for each ABI, so variants that must meet there are told apart by `suffix`.
    """

    variant: Variant
    folder: str
    suffix: str = ""

    def path_of(self, name: str, library: bool = True) -> str:
        """Where one of the variant's files goes."""
        if library and self.folder in (f"jni/{self.variant.abi}", f"lib/{self.variant.abi}"):
            name = name.rpartition("/")[2]  # Android looks in no subfolder.
        if self.suffix:
            name = f"{name.removesuffix('.so')}-{self.suffix}.so" if library else f"{self.suffix}/{name}"
        return f"{self.folder}/{name}" if self.folder else name


@dataclass(frozen=True, kw_only=True)
class PackageFile:
    """One published file. A main jar is a `jar` with no classifier.

    `source` and `headers` are the package's `from` and `headers`, expanded. An SBOM or a list of
    checksums speaks for a whole channel, and has no `package_name`.
    """

    name: str
    kind: Kind
    package_name: str
    package: Package
    members: tuple[Member, ...] = ()
    channel: str = ""
    extra_files: Mapping[str, str] = field(default_factory=dict)
    coordinate: Coordinate | None = None
    classifier: str = ""
    distribution: str = ""
    platform_tag: str = ""
    source: str = ""
    headers: str = ""

    @property
    def variants(self) -> tuple[Variant, ...]:
        return tuple(member.variant for member in self.members)

    @property
    def key(self) -> str:
        """Its path below `dist/packages/`."""
        return f"{self.channel}/{self.name}" if self.channel else self.name

    @property
    def path(self) -> str:
        return f"{PACKAGES_DIR}/{self.key}"

    @property
    def ecosystem(self) -> str:
        return "maven" if self.coordinate else "python" if self.distribution else "download"

    @property
    def is_companion(self) -> bool:
        """Whether it only accompanies the files that users install."""
        return self.kind not in ("jar", "aar", "wheel", "archive")

    def goes_to(self, registry: Registry) -> bool:
        wanted = self.package.to is None or registry.name in self.package.to or registry.type == "local"
        return wanted and registry.takes(self.ecosystem)
