"""What each kind of packed file holds."""

from collections.abc import Callable, Mapping, Sequence

from nativeship.model.files import Kind, PackageFile
from nativeship.package.entries import Entry
from nativeship.package.materials import Materials
from nativeship.package.types import aar, archive, jar, sdist, wheel

Contents = Callable[[PackageFile, Materials], Sequence[Entry]]
"""Gives a file's entries, in the order in which they are packed."""

CONTENTS: Mapping[Kind, Contents] = {
    "jar": jar.contents,
    "sources": jar.sources,
    "javadoc": jar.javadoc,
    "aar": aar.contents,
    "wheel": wheel.contents,
    "sdist": sdist.contents,
    "archive": archive.contents,
}
