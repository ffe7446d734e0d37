"""What ships together, which is what each rule looks at."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from nativeship.audit.compile_commands import CompileCommand
from nativeship.audit.library import Library
from nativeship.audit.metadata import Metadata
from nativeship.facts.systems import file_name, is_audited
from nativeship.formats.binaries.model import Binary

_AAR_LIBRARIES = ".aar!/jni/"


class Neighbour(NamedTuple):
    """A binary that is there to be loaded."""

    path: str
    binary: Binary


@dataclass(frozen=True)
class Shipment:
    """An archive, a build's files, or loose files that make the same claim."""

    libraries: Sequence[Library]
    damaged: Sequence[str] = ()
    """The paths of the files that could not be read."""
    neighbours: Sequence[Neighbour] = ()
    """The needed libraries that lie beside loose files."""
    metadata: Metadata = field(default_factory=Metadata)
    commands: Sequence[CompileCommand] = ()
    is_build: bool = False

    @cached_property
    def checked(self) -> list[Library]:
        """Those that are for the platform that they claim, and for a system that the rules know."""
        return [each for each in self.libraries if is_audited(each.system) and each.claim.fits(each.binary)]

    @cached_property
    def by_platform(self) -> Mapping[str, Sequence[Library]]:
        groups = defaultdict(list)
        for library in self.checked:
            groups[library.platform].append(library)
        return groups

    def find(self, needed: str, library: Library) -> Neighbour | None:
        """The shipped binary that satisfies a need of `library`."""
        for other in self._by_name.get(_key(needed, library.binary), ()):
            # Of an AAR, an app gets only the libraries in jni/.
            can_reach = _AAR_LIBRARIES not in library.path or _AAR_LIBRARIES in other.path
            if can_reach and other.binary.system in ("", library.system):
                return other
        return None

    @cached_property
    def _by_name(self) -> Mapping[tuple[str, str, str], Sequence[Neighbour]]:
        """A library that is loaded already also answers to the name that it gives itself."""
        index = defaultdict(list)
        for each in (*(Neighbour(each.path, each.binary) for each in self.libraries), *self.neighbours):
            for name in (file_name(each.path), each.binary.soname):
                index[_key(name, each.binary)].append(each)
        return index


def _key(name: str, binary: Binary) -> tuple[str, str, str]:
    """A path that is relative to the library, as `@rpath/libx.dylib` is, counts by its file name."""
    if name.startswith(("@", "$")):
        name = file_name(name)
    return name.lower() if binary.format == "PE" else name, binary.format, binary.arch
