"""The POMs that `nativeship generate` writes: a `variants` property lists the folders of each jar."""

from collections.abc import Iterator

from nativeship.check.wiring.trace.maven_packing import Gap
from nativeship.core.layout import DESCRIPTORS_DIRS
from nativeship.core.xmlfile import place_of
from nativeship.formats.holes import is_literal, may_match
from nativeship.formats.maven.build import FileSet
from nativeship.formats.maven.reactor import Poms
from nativeship.formats.paths import glob_of


def unfilled_variants(poms: Poms, present: set[str]) -> Iterator[Gap]:
    """The folders that the POMs list and dist/variants/ lacks. `present` has the names that are there."""
    globs = [name for name in present if not is_literal(name)]
    files = (file for each in DESCRIPTORS_DIRS for file in poms.sources.names(f"{each}/maven/*/*/pom.xml"))
    for file in files:
        pom = poms.at(glob_of(file))
        for element in pom.element.iterfind("properties/*") if pom else ():
            name, _, classifier = element.tag.partition(".")
            for folder in (element.text or "").split() if name == "variants" else ():
                id = folder.rpartition("/")[2]
                if id not in present and not any(may_match(glob, id) for glob in globs):
                    yield Gap(FileSet(glob_of(folder), [], [], place_of(element), None), classifier)
