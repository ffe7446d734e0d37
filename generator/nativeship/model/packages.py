"""The protocols of package types and their ecosystems.

Implementations subclass them, to inherit the defaults. `package.packer.Packer` fills the files.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, Protocol, TypeVar

from nativeship.core.findings import Finding
from nativeship.model.files import Member, PackageFile
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.model.version import Version
from nativeship.registry import PACKAGE_TYPES
from nativeship.spec.model import Spec
from nativeship.spec.packages import Package
from nativeship.spec.selector import Selector

Keys_contra = TypeVar("Keys_contra", bound=Package, contravariant=True)
HELPER_PREFIX = "nativeship-"
FILE_NAME = r"\w[\w.+-]*"


class Form(NamedTuple):
    """What the value of a key must look like once its placeholders are expanded."""

    key: str
    pattern: str
    example: str


class FilePlanner(Protocol):
    """What a package type uses to name the files of one package.

    Where `variant` is None, only the project's placeholders have values.
    """

    version: Version
    findings: list[Finding]

    def selected(self, selector: Selector | None) -> list[Variant]:
        """The published variants that match."""

    def text(self, template: str | None, variant: Variant | None) -> str:
        """The template, expanded."""

    def checked(self, form: Form, template: str, variant: Variant | None) -> str:
        """The template, expanded. A result of another form is reported."""

    def folder(self, template: str, variant: Variant | None) -> str:
        """The template, expanded as a folder inside a file."""

    def file(
        self, name: str, kind: str, variant: Variant | None, *members: Member, **fields: Any
    ) -> PackageFile:
        """A file of the package. `fields` are those of `PackageFile`."""


class Ecosystem(Protocol):
    """The conventions that several package types share, such as Maven's."""

    name: str
    descriptor_globs: tuple[str, ...] = ()
    """Match every descriptor of the ecosystem and its types, so that stale ones are found.

    No two ecosystems share a first folder.
    """

    def version(self, version: Version) -> str:
        """The version as this ecosystem spells it."""
        return version.maven

    def purl(self, file: PackageFile, version: Version) -> str | None:
        """The file's package URL, for the SBOM."""
        return None

    def combine(self, files: Sequence[PackageFile]) -> Iterable[PackageFile]:
        """All of the plan's files, less those that packages of this ecosystem share and so named twice."""
        return files

    def rules(self) -> Sequence[ModuleType]:
        """Its `check` rules. Each has a function `check(plan, root)`."""
        return ()

    def conflicts(self, files: Sequence[PackageFile]) -> Iterable[Finding]:
        """Faults among all of the plan's files in this ecosystem."""
        return ()

    def descriptors(self, plan: Plan, root: Path) -> Mapping[str, str]:
        """The generated files, by their path below `packaging/`."""
        return {}

    def usage(self, plan: Plan) -> Iterable[str]:
        """The sections of VARIANTS.md that tell users how to install the files."""
        return ()

    def local_usage(self, files: Sequence[PackageFile], version: Version, folder: Path) -> Iterable[str]:
        """The commands that install these files from a channel's folder in the local registry."""
        return ()

    def helper_libraries(self, plan: Plan, variant: Variant) -> Mapping[str, Callable[[], str]]:
        """Libraries that its packages need beside the variant's own, with functions that give their C source.

        Each name starts with `HELPER_PREFIX`.
        """
        return {}


class PackageType(Protocol[Keys_contra]):
    """A value of `type` under `packages`."""

    ecosystem: Ecosystem
    packer: str
    """Its `Packer`, as `module:attribute`. Planning does not import it."""
    default_download: str = ""
    """What messages call the file that users get without choosing a variant, such as "a wheel"."""
    path_advice: str = "`{id}` in `path`"
    """What keeps two variants from taking one path inside a file."""
    takes_variants: bool = True
    """False for a type whose files hold no native code."""
    takes_wheels: bool = False
    """Whether it accepts the variants whose builds yield finished wheels."""
    needs_portable_minimum: bool = False
    """Whether its variants must name the oldest system that they run on, even if the spec does not."""

    @property
    def keys(self) -> type[Package]:
        """The dataclass that declares its keys."""

    def files(self, package: Keys_contra, planner: FilePlanner) -> Iterable[PackageFile]:
        """The package's files, for each variant that the type accepts. Files with one name are merged."""

    def finish(self, files: Sequence[PackageFile]) -> Iterable[PackageFile]:
        """One file for each of the plan's merged files of this type, adjusted to the others."""
        return files

    def conflicts(self, files: Sequence[PackageFile]) -> Iterable[Finding]:
        """Faults among the plan's files of this type."""
        return ()

    def descriptors(self, file: PackageFile) -> Mapping[str, str]:
        """The generated files for one file, beyond those of its ecosystem."""
        return {}


def type_of(package: Package) -> PackageType[Any]:
    found: PackageType[Any] = PACKAGE_TYPES[package.type]
    return found


def types_in(spec: Spec) -> dict[str, PackageType[Any]]:
    """The types that the spec uses, in the registry's order."""
    used = {package.type for package in spec.packages.values()}
    return {name: PACKAGE_TYPES[name] for name in PACKAGE_TYPES if name in used}


def ecosystems_in(spec: Spec) -> list[Ecosystem]:
    return list(dict.fromkeys(each.ecosystem for each in types_in(spec).values()))


def helper_libraries(plan: Plan, variant: Variant) -> dict[str, Callable[[], str]]:
    wanted = (each.helper_libraries(plan, variant) for each in ecosystems_in(plan.spec))
    return {name: source for helpers in wanted for name, source in helpers.items()}


class Downloads(Ecosystem):
    """Plain files, which no package manager installs."""

    name = "download"


DOWNLOADS = Downloads()
