"""The `<name>-<version>-variants.json` that an index must list beside PEP 825 variant wheels.

See "Index-level metadata" in https://peps.python.org/pep-0825/
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from zipfile import BadZipFile, ZipFile

from nativeship.core.files import sha256_of
from nativeship.core.findings import Failure
from nativeship.facts.registries import is_variant_wheel
from nativeship.publish.model import Upload

VARIANTS_SUFFIX = "-variants.json"


def release_stem(wheel_name: str) -> str:
    """The `<name>-<version>` that a wheel's name starts with."""
    return "-".join(wheel_name.split("-")[:2])


def variant_indexes(uploads: Sequence[Upload], scratch: Path) -> Iterator[Upload]:
    """One file for each version that has variant wheels, written below `scratch`."""
    versions: dict[str, list[Upload]] = {}
    for upload in uploads:
        if is_variant_wheel(upload.name):
            versions.setdefault(release_stem(upload.name), []).append(upload)
    for stem, wheels in versions.items():
        path = Path(mkdtemp(dir=scratch), stem + VARIANTS_SUFFIX)
        path.write_bytes(json.dumps(_merged(wheels), indent=2, sort_keys=True).encode())
        file = replace(wheels[0].file, name=path.name, members=(), is_companion=True)
        yield Upload(file, path, sha256_of(path), path.stat().st_size)


def _merged(wheels: Sequence[Upload]) -> dict[str, Any]:
    common, _ = _read(wheels[0])
    variants: dict[str, Any] = {}
    for wheel in wheels:
        shared, own = _read(wheel)
        if shared != common or any(variants.setdefault(label, own[label]) != own[label] for label in own):
            message = f"the variant.json of {wheel.name} contradicts that of another wheel of its version"
            advice = "give all wheels the same priorities, and each label one set of properties"
            raise Failure.of("variant-wheel", message, wheel.place, help=advice)
    return {**common, "variants": variants}


def _read(wheel: Upload) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keys that all wheels must share, and this wheel's label with its properties."""
    label = wheel.name.removesuffix(".whl").rpartition("-")[2]
    try:
        with ZipFile(wheel.path) as archive:
            content = json.loads(archive.read(f"{release_stem(wheel.name)}.dist-info/variant.json"))
        return content, {label: content.pop("variants")[label]}
    except (BadZipFile, KeyError, ValueError, TypeError, AttributeError):
        message = f"{wheel.name} has no variant.json that describes the label `{label}`"
        raise Failure.of("variant-wheel", message, wheel.place, help="build and package it again") from None
