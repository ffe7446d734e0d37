"""The keys that jars and AARs share."""

from dataclasses import dataclass

from nativeship.spec.packages import Package
from nativeship.spec.shapes import BOOLEAN, TEXT, key, matching

_RELEASE = matching("a Java release", r"[89]|[1-9][0-9]", "11")


def is_pom(source: str) -> bool:
    return source.endswith(".xml")


@dataclass(frozen=True, kw_only=True)
class MavenPackage(Package):
    coordinates: str = key(TEXT, "Maven's `group:artifact`.")
    from_: str | None = key(TEXT, "A `pom.xml`, which Maven builds once, or a folder of Java sources.", None)
    java_release: str = key(_RELEASE, "The Java release to compile a folder of sources for. Default: 8.", "8")
    loader: bool = key(BOOLEAN, "Add a class that loads the best variant that can run.", False)

    @property
    def has_own_metadata(self) -> bool:
        return is_pom(self.from_ or "")
