"""Choose among a runner's JDKs, whose default may be older than the release that the project compiles for."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from nativeship.ci import runner
from nativeship.formats.maven.pom import Pom
from nativeship.model.plan import Plan
from nativeship.packagetypes.jvm.keys import MavenPackage, Source
from nativeship.packagetypes.jvm.reactor import modules_of

_INSTALLED = re.compile(r"JAVA_HOME_(\d+)_X64")
_OLDEST_JDK_OF_GRADLE_9 = 17
_RELEASES_IN_A_POM = (
    *(f".//properties/maven.compiler.{name}" for name in ("release", "source", "target")),
    *(f".//plugin[artifactId='maven-compiler-plugin']//{name}" for name in ("release", "source", "target")),
    ".//properties/java.version",
)


def choose_jdk(plan: Plan, root: Path) -> None:
    """The oldest that will do, but none older than the default: Maven plugins break on newer ones."""
    homes = {int(name[1]): os.environ[name[0]] for name in map(_INSTALLED.fullmatch, os.environ) if name}
    default = [release for release, home in homes.items() if home == os.environ.get("JAVA_HOME")]
    if not default:
        return
    wanted = max([*default, *_releases(plan, root)])
    if enough := [release for release in homes if release >= wanted]:
        runner.export({"JAVA_HOME": homes[min(enough)]})
        runner.add_to_path(f"{homes[min(enough)]}/bin")


def _releases(plan: Plan, root: Path) -> Iterator[int]:
    packages = plan.spec.packages.values()
    yield from (int(package.java_release) for package in packages if isinstance(package, MavenPackage))
    sources = {file.source for file in plan.files}
    for source in (each for each in sources if Source.of(each) is Source.POM and (root / each).is_file()):
        poms = modules_of(Pom(root, source))
        written = (text for pom in poms for path in _RELEASES_IN_A_POM for text in pom.inherited(path))
        yield from map(int, filter(str.isdecimal, written))
    if any(Source.of(source) is Source.GRADLE for source in sources):
        yield _OLDEST_JDK_OF_GRADLE_9
