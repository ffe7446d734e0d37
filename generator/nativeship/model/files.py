"""The files that packages yield."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nativeship.facts.libraries import is_named
from nativeship.facts.registries import Registry
from nativeship.model.layout import PACKAGES_DIR
from nativeship.model.variant import Variant
from nativeship.spec.packages import Package

SBOM, CHECKSUMS = "sbom", "checksums"
"""The kinds of file that describe a whole channel."""


class Coordinate(NamedTuple):
    """A Maven group and artifact."""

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
    data_folder: str = ""
    """Where its other files go, if `folder` may hold only libraries."""
    private_names: bool = False
    """Whether its private libraries get names that no other package or variant has."""
    library_file: str = ""
    """A new name for the first of its `libraries`, or for its only one."""

    def renames(self, library: str) -> bool:
        """Whether this library gets the name `library_file`."""
        if not self.library_file:
            return False
        first = [*self.variant.settings.libraries, "*"][0]
        return is_named(library, first) or library == self.variant.platform.facts.library_file(first)

    def path_of(self, name: str, library: bool = True) -> str:
        """Where one of the variant's files goes."""
        if library and self.renames(name):
            name = self.library_file
        if not library and self.data_folder:
            return f"{self.data_folder}/{name}"
        if library and self.folder in (f"jni/{self.variant.abi}", f"lib/{self.variant.abi}"):
            name = name.rpartition("/")[2]  # Android looks in no subfolder.
        if self.suffix:
            name = f"{name.removesuffix('.so')}-{self.suffix}.so" if library else f"{self.suffix}/{name}"
        return f"{self.folder}/{name}" if self.folder else name


@dataclass(frozen=True, kw_only=True)
class PackageFile:
    """One published file. An SBOM or a list of checksums describes a channel, and has no `package_name`."""

    name: str
    kind: str
    """What `plan` calls it, such as `jar` or `sources`. Only its package type reads this."""
    ecosystem: str
    """The name of its `Ecosystem`, which decides the registries that take it."""
    package_name: str
    package: Package
    members: tuple[Member, ...] = ()
    channel: str = ""
    extra_files: Mapping[str, str] = field(default_factory=dict)
    source: str = ""
    """The package's `from`, expanded."""
    headers: str = ""
    """The package's `headers`, expanded."""
    declared_api: str | None = None
    """The oldest Android API level that the spec makes it declare."""
    details: Any = None
    """What else its package type needs to know of it."""

    is_companion: bool = False
    """Whether it only accompanies the files that users install."""
    is_descriptor: bool = False
    """Whether it is the metadata that a registry reads for the other files, as a POM is."""
    needs_variants: bool = True
    """Whether it is pointless without native files."""

    # Its address in a Maven repository, and on a Python index.
    coordinate: Coordinate | None = None
    classifier: str = ""
    distribution: str = ""
    platform_tag: str = ""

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
    def family(self) -> object:
        """Equal for files that are published under one name, such as a jar and its POM."""
        return self.channel, self.coordinate or self.distribution or self.package_name

    def goes_to(self, registry: Registry) -> bool:
        wanted = self.package.to is None or registry.name in self.package.to or registry.type == "local"
        return wanted and registry.takes(self.ecosystem) and registry.takes_name(self.name)
