"""The keys that the package types for Maven repositories share."""

from dataclasses import dataclass
from enum import Enum

from nativeship.spec.packages import Package
from nativeship.spec.shapes import BOOLEAN, TEXT, ListOf, key, matching

_RELEASE = matching("a Java release", r"[89]|[1-9][0-9]", "11")
_MODULE_NAME = matching("a Java module name", r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", "com.example.mylib")
_DEPENDENCY = matching("a dependency", r"[\w.*?-]+:[\w.*?-]+", "ch.qos.logback:*")


class Source(Enum):
    """What a package's `from` names. The value is the module under `builds` that builds it."""

    FOLDER = "folder"
    POM = "maven"
    GRADLE = "gradle"
    JAR = "prebuilt"

    @classmethod
    def of(cls, path: str | None) -> "Source":
        endings = {".xml": cls.POM, ".gradle": cls.GRADLE, ".gradle.kts": cls.GRADLE, ".jar": cls.JAR}
        return next((kind for ending, kind in endings.items() if (path or "").endswith(ending)), cls.FOLDER)


@dataclass(frozen=True, kw_only=True)
class MavenPackage(Package):
    """A package with Maven coordinates and a POM."""

    coordinates: str = key(TEXT, "Maven's `group:artifact`.")
    from_: str | None = key(
        TEXT, "A `pom.xml`, a Gradle build file, a prebuilt jar, or a folder of Java sources.", None
    )
    arguments: tuple[str, ...] = key(ListOf(TEXT), "Further arguments for Maven or Gradle, one an item.", ())
    pom: str | None = key(TEXT, "The POM of a prebuilt jar. Default: the jar's path, ending in `.pom`.", None)
    java_release: str = key(_RELEASE, "The Java release to compile a folder of sources for. Default: 8.", "8")
    loader: bool = key(BOOLEAN, "Add a class that loads the best variant that can run.", False)
    exclude_files: tuple[str, ...] = key(ListOf(TEXT), "Globs of classes and resources to leave out.", ())
    exclude_dependencies: tuple[str, ...] = key(
        ListOf(_DEPENDENCY), "Globs of `group:artifact` to leave out of the published POM.", ()
    )
    optional_methods: tuple[str, ...] = key(
        ListOf(TEXT), "Globs of `native` methods that a variant may lack, as in `com.example.Foo.debug*`.", ()
    )

    @property
    def source_kind(self) -> Source:
        return Source.of(self.from_)

    @property
    def has_own_metadata(self) -> bool:
        return self.source_kind is not Source.FOLDER

    @property
    def pom_packaging(self) -> str:
        """The `<packaging>` of its POM."""
        return "jar"

    @property
    def holds_variants(self) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class JarPackage(MavenPackage):
    """A package whose users put its jars on a class path or a module path."""

    module_name: str | None = key(
        _MODULE_NAME, "The jar's module name, if it has none. Default: from the artifact.", None
    )
    gradle_metadata: bool | None = key(
        BOOLEAN, "Publish Gradle Module Metadata. Default: only `from` a Gradle build.", None
    )

    def has_classes(self, classifier: str) -> bool:
        """Whether the jar with this classifier holds the classes."""
        return True

    @property
    def has_gradle_metadata(self) -> bool:
        return self.source_kind is Source.GRADLE if self.gradle_metadata is None else self.gradle_metadata
