"""A wheel's `.dist-info` folder."""

import re
from collections.abc import Iterable, Iterator

from nativeship import __version__
from nativeship.formats.python.wheel import record, with_fields
from nativeship.model.files import PackageFile
from nativeship.model.plan import Plan
from nativeship.model.version import Version
from nativeship.package.entries import Entry, made
from nativeship.packagetypes.python.keys import details_of
from nativeship.packagetypes.python.names import version_of, wheel_name
from nativeship.packagetypes.wheel.labels import variant_json


def dist_info(file: PackageFile, version: Version) -> str:
    return f"{wheel_name(file.distribution)}-{version_of(file, version)}.dist-info"


def as_planned(entries: Iterable[Entry], file: PackageFile, plan: Plan) -> Iterator[Entry]:
    """A wheel's entries with the version, dependencies and label that the plan gives it."""
    details, info = details_of(file), dist_info(file, plan.version)
    for entry in entries:
        path = re.sub(r"^[^/]+(?=\.(dist-info|data)/)", info.removesuffix(".dist-info"), entry.path)
        if path == f"{info}/METADATA":
            added = [("Requires-Dist", each) for each in details.dependencies]
            yield made(path, with_fields(entry.read(), [("Version", version_of(file, plan.version))], added))
        else:
            yield entry.at(path)
    if details.label:
        yield made(f"{info}/variant.json", variant_json(file, plan.files))


def wheel_description(info: str, platform_tag: str) -> Entry:
    """The WHEEL file of a wheel that any Python 3 can use."""
    return made(
        f"{info}/WHEEL",
        f"Wheel-Version: 1.0\nGenerator: nativeship {__version__}\n"
        f"Root-Is-Purelib: {str(platform_tag == 'any').lower()}\nTag: py3-none-{platform_tag}\n",
    )


def with_record(entries: Iterable[Entry], info: str) -> list[Entry]:
    """Adds RECORD to the folder `info`, which goes last."""
    listed = sorted(entries, key=lambda entry: (entry.path.startswith(info), entry.path))
    rows = ((entry.path, entry.sha256, entry.size) for entry in listed)
    return [*listed, made(f"{info}/RECORD", record(rows, info))]


def as_wheel(entries: Iterable[Entry], info: str, platform_tag: str) -> list[Entry]:
    return with_record([*entries, wheel_description(info, platform_tag)], info)
