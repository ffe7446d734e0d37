"""The binaries that ship together, and how they depend on each other."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from nativeship.audit.compile_commands import CompileCommand
from nativeship.audit.library import Library
from nativeship.audit.metadata import Metadata
from nativeship.audit.python_modules import is_extension_module
from nativeship.facts.systems import file_name, is_audited
from nativeship.formats.binaries.model import Binary

_AAR_LIBRARIES = ".aar!/jni/"


class ShippedBinary(NamedTuple):
    """A binary that other libraries of the shipment can load."""

    path: str
    binary: Binary


@dataclass(frozen=True)
class Shipment:
    """What each rule checks: an archive, a build's files, or loose files that make the same claim."""

    libraries: Sequence[Library]
    damaged: Sequence[str] = ()
    """The paths of the files that could not be read."""
    neighbours: Sequence[ShippedBinary] = ()
    """The needed libraries that lie beside loose files."""
    metadata: Metadata = field(default_factory=Metadata)
    commands: Sequence[CompileCommand] = ()
    is_build: bool = False

    @cached_property
    def checked(self) -> list[Library]:
        """The libraries that are for the platform that they claim, and for a system that the rules know."""
        return [each for each in self.libraries if is_audited(each.system) and each.claim.fits(each.binary)]

    @cached_property
    def by_platform(self) -> Mapping[str, Sequence[Library]]:
        """The checked libraries, by `Library.platform`."""
        groups = defaultdict(list)
        for library in self.checked:
            groups[library.platform].append(library)
        return groups

    def find(self, needed: str, library: Library) -> ShippedBinary | None:
        """The shipped binary that satisfies a need of `library`."""
        for other in self._by_name.get(_key(needed, library.binary), ()):
            # Of an AAR, an app gets only the libraries in jni/.
            can_reach = _AAR_LIBRARIES not in library.path or _AAR_LIBRARIES in other.path
            if can_reach and other.binary.system in ("", library.system):
                return other
        return None

    def loaded_with(self, library: Library) -> list[ShippedBinary]:
        """The library, and the shipped binaries that it needs, itself or through others."""
        loaded, seen = [ShippedBinary(library.path, library.binary)], {library.path}
        for each in loaded:
            for name in each.binary.needed:
                if (other := self.find(name, library)) and other.path not in seen:
                    seen.add(other.path)
                    loaded.append(other)
        return loaded

    def always_loads(self, libraries: Sequence[Library]) -> bool:
        """Whether the package surely loads one of `libraries`, which are for one platform.

        An archive may hold plugins, helpers and alternatives that few users ever load. So a library is surely
        loaded only if every binary in one of the `_entry_groups` loads it. Loose files always count.
        """
        if not self.metadata.path:
            return True
        paths = {each.path for each in libraries}

        def loads_one(library: Library) -> bool:
            return any(each.path in paths for each in self.loaded_with(library))

        return any(all(map(loads_one, group)) for group in self._entry_groups(libraries[0].platform) if group)

    def _entry_groups(self, platform: str) -> list[list[Library]]:
        """Groups of binaries, from each of which a user loads at least one.

        They are the binaries that no other one needs, the Python modules, and each JNI library's builds.
        """
        libraries = self.by_platform[platform]
        needed = set(self.needed_by(libraries))
        python_modules, jni_builds = [], defaultdict(list)
        for each in libraries:
            if is_extension_module(each.binary):
                python_modules.append(each)
            elif each.module_id:
                jni_builds[each.module_id].append(each)
        roots = [each for each in libraries if each.path not in needed]
        return [roots, [] if self.metadata.is_java else python_modules, *jni_builds.values()]

    def needed_by(self, libraries: Iterable[Library]) -> list[str]:
        """The paths of the shipped binaries that these need directly."""
        found = (self.find(name, each) for each in libraries for name in each.binary.needed)
        return [each.path for each in found if each]

    @cached_property
    def _by_name(self) -> Mapping[tuple[str, str, str], Sequence[ShippedBinary]]:
        """The binaries by `_key`, under their file names, their SONAMEs and the names of links to them.

        The loader finds a library by its SONAME once that library is loaded.
        """
        index = defaultdict(list)
        for each in (*(ShippedBinary(each.path, each.binary) for each in self.libraries), *self.neighbours):
            for name in (file_name(each.path), each.binary.soname):
                index[_key(name, each.binary)].append(each)
        kinds = {key[1:] for key in index}
        for name, target in self.metadata.links.items():
            for kind in kinds:
                index[name, *kind] += index.get((self.metadata.links.get(target, target), *kind), [])[:1]
        return index


def _key(name: str, binary: Binary) -> tuple[str, str, str]:
    """The key of a name in the index. A path like `@rpath/libx.dylib` counts by its file name."""
    if name.startswith(("@", "$")):
        name = file_name(name)
    return name.lower() if binary.format == "PE" else name, binary.format, binary.arch
