"""A binary is published, but in the wrong place.

Its artifact names one platform or backend, and its folder or its jar's classifier names another. Or one job
packs it at another path than the others do, so that a snapshot loads and the release does not.

Correct the download's `path`, or the artifact that it asks for.
"""

from collections.abc import Iterator

from nativeship.check.wiring.chain import Chain
from nativeship.check.wiring.flow import Flow, root_of
from nativeship.check.wiring.model import Download, Upload
from nativeship.check.wiring.naming import traits_of
from nativeship.check.wiring.paths import ANYTHING, Glob, fixed_part, is_known, shown
from nativeship.check.wiring.workspace import Parcel
from nativeship.core.findings import Finding, Place

RULE = "misplaced-binary"

_Packed = dict[tuple[Upload, str], dict[Download, set[Glob]]]


def check(chain: Chain) -> Iterator[Finding]:
    for flow in chain.flows:
        packed: _Packed = {}
        for parcel in _published(chain, flow):
            if parcel.origin and parcel.download and parcel.jar:
                key = (parcel.origin, f"{shown(parcel.jar.file)}")
                packed.setdefault(key, {}).setdefault(parcel.download, set()).add(fixed_part(parcel.inside))
                yield from _contradiction(parcel, parcel.origin, parcel.download, parcel.jar.classifier)
        yield from _disagreements(packed)


def _published(chain: Chain, flow: Flow) -> Iterator[Parcel]:
    """What Maven runs pack of the binaries, if their jars are published."""
    jars = {parcel.jar for each in chain.shipments if each.channel for parcel in each.parcels}
    for shipment in flow.shipments:
        for parcel in shipment.parcels if shipment.run else ():
            if (
                not parcel.loose
                and parcel.origin in flow.binaries
                and parcel.jar in jars
                and is_known(parcel.inside)
            ):
                yield parcel


def _contradiction(parcel: Parcel, origin: Upload, download: Download, classifier: str) -> Iterator[Finding]:
    is_own = download.by_name or ANYTHING not in parcel.inside[:1]
    built, folder, root = traits_of(origin.name), download.folder, root_of(origin)
    reads_all = parcel.jar and not (parcel.jar.reading.includes or parcel.jar.reading.excludes)
    if download.by_name and built.contradicts(traits_of(shown(folder))):
        yield _finding(origin, download, f"in {shown(folder)}, which is for another build")
    elif (
        download.by_name
        and is_own
        and reads_all
        and built.backends
        and built.contradicts(traits_of(classifier))
    ):
        yield _finding(origin, download, f"in the jar with the classifier `{classifier}`")
    elif len(root) == len(folder) > 3 and root[:3] == folder[:3] and root != folder and is_known(root):
        differing = " ".join(set(folder) ^ set(root))
        if "resources" in root[2] and not traits_of(differing).names_a_build:
            yield _finding(origin, download, f"in {shown(folder)}, though it was built in {shown(root)}")


def _disagreements(packed: _Packed) -> Iterator[Finding]:
    for (origin, _), by_download in packed.items():
        (first, expected), *others = by_download.items()
        for download, found in others:
            if download.job is not first.job and found.isdisjoint(expected):
                where = f"at {shown(min(found))} in the jar, and `{first.job.id}` at {shown(min(expected))}"
                yield _finding(origin, download, where, first.folder_at.labelled("another path here"))


def _finding(origin: Upload, download: Download, where: str, *others: Place) -> Finding:
    return Finding(
        RULE,
        f"job `{download.job.id}` puts `{origin.name}` {where}",
        (download.folder_at.labelled("downloaded here"), *others, origin.name.place.labelled("built here")),
        "correct the download's `path`, or the artifact that it asks for",
    )
