"""Compare a release with an earlier one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from nativeship.audit.files import Audit
from nativeship.audit.floors import floor_of
from nativeship.audit.library import Library
from nativeship.audit.rules.cpu_feature import required_features
from nativeship.core.findings import Finding, Place, counted, listing
from nativeship.facts.cpus import newest_first
from nativeship.facts.libraries import split_library_name
from nativeship.facts.load import numbers
from nativeship.facts.systems import file_name

_LINKER_SYMBOLS = re.compile(
    r"_init|_fini|_+(end|edata|etext|bss_start|bss_end|data_start|exidx_start|exidx_end)_*"
)
_ENTRY_POINT = re.compile(r"_?(Java_|JNI_On|PyInit_|PyModExport_)")
# What wheel repair and numpy.distutils add to the name of a library that they copy in.
_HASH = r"[-_][0-9a-f]{8,}(?![a-z])|\.[A-Z2-7]{32}"
# Also a release's own version, and the tag of an extension module.
_CHANGING_PARTS = re.compile(rf"{_HASH}|[-_.]v?\d+(\.\d+)+|\.(cpython-|cp3|abi3|pypy).*")


@dataclass
class _Offer:
    """What the files of one name offer on one platform, and what they require."""

    library: Library
    is_private: bool = True
    """Another library of the release needs it."""
    exports: set[str] = field(default_factory=set)
    floor: str = "0"
    features: set[str] = field(default_factory=set)
    dependencies: dict[str, str] = field(default_factory=dict)
    """The libraries that it needs, by the part of each name that has to stay the same."""


def compare(new: Audit, old: Audit) -> Iterator[Finding]:
    """Errors for what `new` has lost, and warnings for what it now requires."""
    if not old.libraries:
        yield from old.findings
    if not new.libraries:
        return
    # Two single files are each other's counterpart, whatever their names.
    by_name = any(len({library.path for library in audit.libraries}) > 1 for audit in (new, old))
    before, after = _offers(old, by_name), _offers(new, by_name)
    place = Place(new.libraries[0].path.partition("!/")[0])
    for platform, offers in before.items():
        if platform not in after:
            names = listing(each.library.name for each in offers.values())
            advice = "build it again, or tell users that the platform is dropped"
            yield Finding(
                "lost-platform", f"{platform} is gone: the old release has {names}", (place,), advice
            )
            continue
        for name, offer in offers.items():
            if name in after[platform]:
                yield from _changes(after[platform][name], offer)
            else:
                message = f"{platform} no longer has {offer.library.name}"
                advice = "put it back, unless nothing outside the package loads it"
                yield Finding(
                    "lost-library", message, (place,), advice, "warning" if offer.is_private else "error"
                )


def _stable_name(name: str) -> str:
    return _CHANGING_PARTS.sub("", split_library_name(file_name(name))[0]).lower()


def _offers(audit: Audit, by_name: bool) -> dict[str, dict[str, _Offer]]:
    offers: dict[str, dict[str, _Offer]] = defaultdict(dict)
    for shipment in audit.shipments:
        private = {other.path for other in shipment.needed_by(shipment.libraries)}
        for library in shipment.libraries:
            binary, claim = library.binary, library.claim
            platform = " ".join(filter(None, [library.platform, claim.backend]))
            name = _stable_name(library.name) if by_name else ""
            offer = offers[platform].get(name)
            floor, features = floor_of(library, shipment) or "0", required_features(library, shipment)
            if offer is None:
                offer = offers[platform][name] = _Offer(library, floor=floor, features=set(features))
            # Of several builds for one platform, users can fall back to the least demanding.
            offer.floor, offer.features = min(offer.floor, floor, key=numbers), offer.features & features
            offer.is_private &= library.path in private
            offer.exports |= binary.exports if binary.is_library else set()
            for needed in binary.needed:
                if not shipment.find(needed, library):
                    offer.dependencies[file_name(needed).lower()] = needed
                elif shipment.metadata.is_jar:
                    # A jar's loader has to unpack each library that is needed.
                    offer.dependencies[_stable_name(needed)] = needed
    return offers


def _changes(new: _Offer, old: _Offer) -> Iterator[Finding]:
    library = new.library
    # Weak symbols are C++ templates and inline functions, which every user compiles for itself.
    lost = old.exports - new.exports - old.library.binary.weak_exports
    if lost := {name for name in lost if not _LINKER_SYMBOLS.fullmatch(name)}:
        names = listing(sorted(lost), limit=4)
        problem = f"no longer exports {counted(len(lost), 'symbol')} on {library.platform}: {names}"
        advice = "export them again, or release this as an incompatible version"
        detail = listing(sorted(lost), limit=100) if len(lost) > 4 else ""
        is_copied_in = new.is_private and re.search(
            rf"\.(dy)?libs/|{_HASH}", library.path.rpartition("!/")[2]
        )
        # Python and the JVM call only a module's entry points. Its other exports leak from its own code.
        is_internal = is_copied_in or (library.role and not any(map(_ENTRY_POINT.match, lost)))
        yield library.finding("lost-symbol", problem, advice, detail, "warning" if is_internal else "error")
    if numbers(new.floor) > numbers(old.floor):
        title = library.facts.minimum.title
        before = f"{title} {old.floor} was enough" if old.floor != "0" else "it needed no particular version"
        problem = f"now needs {title} {new.floor}; before, {before}"
        yield library.finding(
            "raised-floor", problem, "build it for the older system, or tell users", severity="warning"
        )
    if features := newest_first(library.binary.arch, new.features - old.features):
        problem = f"now needs a CPU with {listing(features)}"
        yield library.finding(
            "raised-floor", problem, "build it for the older CPU, or tell users", severity="warning"
        )
    if added := sorted(name for key, name in new.dependencies.items() if key not in old.dependencies):
        problem = f"now needs {listing(added)}, which the old release did not"
        advice = "make sure that every user's system has it, or that the package ships and loads it"
        yield library.finding("new-dependency", problem, advice, severity="warning")
