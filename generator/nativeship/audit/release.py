"""What a release exports and requires, in a form that can be compared with another release."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from posixpath import dirname

from nativeship.audit.floors import floor_of
from nativeship.audit.library import Library
from nativeship.audit.metadata import Metadata
from nativeship.audit.rules.cpu_feature import required_features
from nativeship.audit.run import Audit
from nativeship.audit.shipment import Shipment
from nativeship.facts.libraries import split_library_name
from nativeship.facts.load import numbers
from nativeship.facts.systems import file_name

REPAIR_HASH = r"[-_][0-9a-f]{8,}(?![a-z])|\.[A-Z2-7]{32}"
"""What wheel repair and numpy.distutils add to the name of a library that they copy in."""

# That hash, the hash by which mypyc names its runtime, a version, and the tag of an extension module.
_CHANGING_PARTS = re.compile(
    rf"{REPAIR_HASH}|^[0-9a-f]{{20}}|[-_.]v?\d+(\.\d+)+(-\d+)?|\.(cpython-|cp3|abi3|pypy).*"
)
_CODE_OR_TEXT = re.compile(
    r"\.(py[cix]?|px[di]|class|[ch](pp|c|xx)?|in|tp|a|lib|exp|pdb|md|rst|txt|html?)$|/[^.]*$"
)


@dataclass
class ReleasedLibrary:
    """All the files that have one stable name on one platform. `library` is the first of them."""

    library: Library
    metadata: Metadata
    floor: str
    """The oldest version of the system on which one of the files loads, or "0"."""
    features: set[str]
    """The CPU features that all of the files require."""
    is_private: bool = True
    """Another library of the release needs it."""
    paths: set[str] = field(default_factory=set)
    exports: set[str] = field(default_factory=set)
    dependencies: dict[str, str] = field(default_factory=dict)
    """The libraries that it needs, by the part of each name that has to stay the same."""


def stable_name(name: str) -> str:
    """A library's name, without the versions, hashes and tags that change from one release to the next."""
    return _CHANGING_PARTS.sub("", split_library_name(file_name(name))[0]).lower()


def released_libraries(audit: Audit, by_name: bool) -> Mapping[str, Mapping[str, ReleasedLibrary]]:
    """The libraries by platform and backend, and then by stable name. Without `by_name`, that is empty."""
    found: dict[str, dict[str, ReleasedLibrary]] = defaultdict(dict)
    for shipment in audit.shipments:
        private = set(shipment.needed_by(shipment.libraries))
        for library in shipment.libraries:
            platform = " ".join(filter(None, [library.platform, library.claim.backend]))
            name = stable_name(library.name) if by_name else ""
            floor, features = _floor(library, shipment), required_features(library, shipment)
            entry = found[platform].setdefault(
                name, ReleasedLibrary(library, shipment.metadata, floor, features)
            )
            # Of several builds for one platform, users can fall back to the least demanding.
            entry.floor = min(entry.floor, floor, key=numbers)
            entry.features &= features
            entry.is_private &= library.path in private
            entry.paths.add(library.member)
            entry.dependencies.update(_dependencies(library, shipment))
            if library.binary.is_library:
                entry.exports |= library.binary.exports
    return found


def _floor(library: Library, shipment: Shipment) -> str:
    """What the library needs, or what its wheel or AAR claims: nothing installs those on an older system."""
    is_enforced = shipment.metadata.is_wheel or shipment.metadata.is_aar
    claimed = library.claim.minimum if is_enforced else ""
    return max(floor_of(library, shipment) or "0", claimed or "0", key=numbers)


def _dependencies(library: Library, shipment: Shipment) -> Iterator[tuple[str, str]]:
    for needed in library.binary.needed:
        if not shipment.find(needed, library):
            yield file_name(needed).lower(), needed
        elif shipment.metadata.is_jar:
            # A jar's loader has to unpack each library that is needed.
            yield re.sub(r"\d", "", stable_name(needed)), needed


def java_version(audit: Audit) -> int:
    """The oldest Java that loads all the classes, or 0 if there are none."""
    return max((each.metadata.java_version for each in audit.shipments), default=0)


def data_files(audit: Audit) -> set[str]:
    """The names of the files beside the libraries, such as shaders and checksums."""
    found = set()
    for shipment in audit.shipments:
        binaries = {each.member for each in shipment.libraries}
        folders = {dirname(path) for path in binaries}
        beside = (name for name in shipment.metadata.members - binaries if dirname(name) in folders)
        found |= {
            _CHANGING_PARTS.sub("", file_name(name)) for name in beside if not _CODE_OR_TEXT.search(name)
        }
    return found
