"""The plan's values. Paths are relative to the repository's root, with `/`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from nativeship.core.findings import Failure, Place, suggest
from nativeship.core.yamlfile import Node
from nativeship.facts.android import Ndk
from nativeship.facts.backends import BuiltinBackend, builtin_backends
from nativeship.facts.cpus import March
from nativeship.facts.registries import Registry
from nativeship.plan.version import Version
from nativeship.spec.model import Job, Spec, Target
from nativeship.spec.packages import Package
from nativeship.spec.settings import Settings

BUILD_DIR = "dist/build"
VARIANTS_DIR = "dist/variants"
SYMBOLS_DIR = "dist/symbols"
PACKAGES_DIR = "dist/packages"
LOCAL_DIR = "dist/local"
DESCRIPTORS_DIR = "packaging"

ROOT_VARIABLE = "NATIVESHIP_ROOT"
"""The repository's absolute path in a build's environment. `{build}` and `{out}` start with it."""

Mode = Literal["snapshot", "release"]
Kind = Literal["jar", "aar", "pom", "sources", "javadoc", "wheel", "sdist", "archive", "sbom", "checksums"]


@dataclass(frozen=True, kw_only=True)
class Variant:
    """One native build.

    `settings` is what the spec says, layered and expanded. The fields below it have their defaults
    filled in, and are None where they do not apply.
    """

    id: str
    classifier: str
    axes: Mapping[str, str]
    lineage: tuple[str, ...]
    target: Target
    placeholders: Mapping[str, str]
    settings: Settings
    cpu: March
    toolchain: str
    runner: tuple[str, ...]
    container: str | None
    ndk: Ndk | None
    glibc: str | None
    macos: str | None

    @property
    def os(self) -> str:
        return self.axes["os"]

    @property
    def arch(self) -> str:
        return self.axes["arch"]

    @property
    def abi(self) -> str | None:
        return self.axes.get("abi")

    @property
    def api(self) -> int | None:
        return int(self.axes["api"]) if "api" in self.axes else None

    @property
    def libc(self) -> str | None:
        return self.axes.get("libc")

    @property
    def march(self) -> str:
        return self.axes["march"]

    @property
    def backend(self) -> str:
        return self.axes["backend"]

    @property
    def builtin(self) -> BuiltinBackend | None:
        """The built-in backend that it is or extends."""
        return next(filter(None, map(builtin_backends().get, self.lineage)), None)

    @property
    def floor(self) -> str:
        """The oldest system that it runs on, in words. Empty if it claims none."""
        floors = {"API": self.api, "glibc": self.glibc, "macOS": self.macos}
        named = (f"{name} {version}" for name, version in floors.items() if version)
        return next(named, "musl" if self.libc == "musl" else "")

    @property
    def job(self) -> str:
        return f"build-{self.id}"

    @property
    def artifact(self) -> str:
        return f"variant-{self.id}"

    @property
    def build_dir(self) -> str:
        return f"{BUILD_DIR}/{self.id}"

    @property
    def out_dir(self) -> str:
        return f"{VARIANTS_DIR}/{self.id}"

    @property
    def symbols_dir(self) -> str:
        return f"{SYMBOLS_DIR}/{self.id}"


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


@dataclass(frozen=True, kw_only=True)
class PlannedJob:
    """A hand-written job, once for each variant that it selects. `github` holds GitHub's own keys."""

    id: str
    name: str
    job: Job
    variant: Variant | None
    github: Mapping[str, Node]
    restores_at: str | None

    @property
    def artifact(self) -> str:
        return f"job-{self.id}"


@dataclass(frozen=True, kw_only=True)
class Publication:
    """Snapshots or releases: when they happen and where they go."""

    mode: Mode
    branches: tuple[str, ...]
    tags: tuple[str, ...]
    manual: bool
    environment: str
    condition: str | None
    registries: tuple[Registry, ...]

    @property
    def job(self) -> str:
        return f"publish-{self.mode}"


@dataclass(frozen=True, kw_only=True)
class Plan:
    spec: Spec
    version: Version
    variants: tuple[Variant, ...]
    files: tuple[PackageFile, ...]
    jobs: tuple[PlannedJob, ...]
    registries: Mapping[str, Registry]
    publications: Mapping[Mode, Publication]

    def destinations(self, file: PackageFile, mode: Mode) -> tuple[Registry, ...]:
        publication = self.publications.get(mode)
        return tuple(filter(file.goes_to, publication.registries)) if publication else ()

    def select(self, only: Sequence[str]) -> tuple[Variant, ...]:
        """The variants that `--only` names, or all of them."""
        ids = [variant.id for variant in self.variants]
        for pattern in only:
            if not any(fnmatchcase(id, pattern) for id in ids):
                message = f"no variant's id matches `{pattern}`"
                raise Failure.of(
                    "unknown-variant", message, Place(self.spec.place.file), help=suggest(pattern, ids)
                )
        return tuple(
            variant
            for variant in self.variants
            if any(fnmatchcase(variant.id, each) for each in only or ["*"])
        )
