"""The POMs that `nativeship generate` writes. A `variants` property lists the folders that each jar is made of."""

from collections.abc import Iterator

from nativeship.check.wiring.maven.build import Reading
from nativeship.check.wiring.maven.packing import Gap
from nativeship.check.wiring.maven.pom import Poms
from nativeship.check.wiring.paths import Glob, glob_of
from nativeship.core.xmlfile import place_of


def described_folders(poms: Poms, folder: Glob) -> Iterator[Gap]:
    """Each as the gap that it would be if nothing filled it."""
    for file in poms.sources.names("packaging/maven/*/*/pom.xml"):
        pom = poms.at(glob_of(file))
        for element in pom.element.iterfind("properties/*") if pom else ():
            name, _, classifier = element.tag.partition(".")
            for path in (element.text or "").split() if name == "variants" else ():
                yield Gap(Reading(glob_of(path, folder), [], [], place_of(element), None), classifier)
