"""A wheel's name or its `.dist-info` folder keeps it from being installed.

No installer accepts a tag such as `macosx_10_9_arm64`, `macosx_14_5_arm64` or `cp38-cp38m`, or a wheel whose
`Requires-Python` rules out its own tag. A `RECORD` that differs from the files shows that they were changed
after packing. That is a warning, since pip does not check it, though other installers and indexes do.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from nativeship.audit.shipment import Shipment
from nativeship.audit.wheel_contents import WheelContents
from nativeship.core.findings import Failure, Finding, Place, listing
from nativeship.facts.load import load
from nativeship.facts.systems import file_name
from nativeship.formats.python.wheel import WheelName

RULE = "wheel-metadata"

# Up to 3.7, CPython's ABI tag ends in `m`. Source: cpython_tags and compatible_tags of PyPA's `packaging`.
_PYTHON_AND_ABI = re.compile(
    r"(cp(2\d|3[0-7]))-\1d?mu?|(cp3([89]|\d\d))-\3t?d?|cp3\d+-abi3t?|(cp|py)\d+-none|(?!(cp|py)\d).*"
)


def check(shipment: Shipment) -> Iterator[Finding]:
    wheel, place = shipment.metadata.wheel, Place(shipment.metadata.path)
    if not wheel:
        return
    with suppress(Failure):
        for problem, advice in _install_problems(WheelName.of(file_name(place.file)), wheel):
            yield Finding(RULE, problem, (place,), advice)
    if differences := list(_record_differences(wheel)):
        advice = "pack it again with `wheel pack`, after the last change to its files"
        yield Finding(RULE, f"RECORD {listing(differences)}", (place,), advice, "warning")


def _install_problems(name: WheelName, wheel: WheelContents) -> Iterator[tuple[str, str]]:
    """Each reason why the wheel cannot be installed, with its advice. Of several tags, one must be valid."""
    pairs = [f"{python}-{abi}" for python in name.python.split(".") for abi in name.abi.split(".")]
    if not any(map(_PYTHON_AND_ABI.fullmatch, pairs)):
        yield f"no Python has the tag {name.python}-{name.abi}", "correct it, as `wheel tags` does"
    if not any(map(_is_installable, name.platform.split("."))):
        advice = "use one that `pip debug --verbose` lists there"
        yield f"no installer accepts the tag {name.platform}", advice
    if len(wheel.info_folders) > 1:
        yield f"it has both {listing(wheel.info_folders)}", "build it from a clean folder"
    for version in wheel.fields.get("version", ()):
        if _is_other_version(version, name.version):
            yield f"METADATA has version {version}, and the name {name.version}", "do not rename the wheel"
    minor = re.fullmatch(r"cp3(\d+)\w*", name.abi)
    for required in wheel.fields.get("requires-python", ()):
        if minor and _rules_out(required, minor[1]):
            yield f"Requires-Python is {required}, and the tag {name.abi}", "widen it, or drop this wheel"


def _is_installable(platform: str) -> bool:
    patterns = load("systems")["installable-tags"]
    return all(re.fullmatch(patterns[start], platform) for start in patterns if platform.startswith(start))


def _is_other_version(stated: str, named: str) -> bool:
    if re.split(r"[-_.+]", stated) == re.split(r"[-_.+]", named):
        return False
    from packaging.utils import canonicalize_version

    return canonicalize_version(stated) != canonicalize_version(named)


def _rules_out(required: str, minor: str) -> bool:
    """Whether a `Requires-Python` value excludes Python 3.`minor`."""
    # Importing `packaging` is slow, so the usual form is read without it.
    if oldest := re.fullmatch(r">= ?3\.(\d{1,3})", required):
        return int(oldest[1]) > int(minor)
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        return not any(SpecifierSet(required).filter(f"3.{minor}.{patch}" for patch in range(30)))
    except InvalidSpecifier:
        return False


def _record_differences(wheel: WheelContents) -> Iterator[str]:
    record, sizes = wheel.record, wheel.sizes
    kinds = {
        "lists {}, which the wheel lacks": [name for name in record if name not in sizes and record[name]],
        "lacks {}": [name for name in sizes if name not in record and ".dist-info/RECORD" not in name],
        "has another size for {}": [
            name for name in sizes if record.get(name, "") not in ("", str(sizes[name]))
        ],
    }
    return (text.format(listing(names, limit=3)) for text, names in kinds.items() if record and names)
