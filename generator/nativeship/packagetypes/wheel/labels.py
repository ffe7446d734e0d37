"""PEP 825 variant wheels: https://peps.python.org/pep-0825/

The properties have the names that WheelNext's providers use: https://github.com/wheelnext
"""

import json
import re
from collections.abc import Iterator, Sequence

from nativeship.core.findings import Finding, listing
from nativeship.core.yamlfile import places_of
from nativeship.facts.backends import CPU
from nativeship.facts.cpus import BASELINE
from nativeship.model.files import PackageFile
from nativeship.model.packages import FilePlanner, Form
from nativeship.model.variant import Variant
from nativeship.packagetypes.python.keys import Properties, Wheel, details_of
from nativeship.packagetypes.python.names import wheel_name
from nativeship.plan.conflicts import clashes

_SCHEMA = "https://variants-schema.wheelnext.dev/peps/825/v0.1.1.json"
_LABEL = Form("variant-label", r"(?i)(?!null$)[\w.+-]+", "{backend}_{march}")
_PROPERTY = Form(
    "variant-properties", r"([a-z0-9_]+ *:: *[a-z0-9_]+ *:: *[a-z0-9_.]+)?", "x86_64 :: level :: v3"
)
_CPU_NAMESPACES = ("x86_64", "aarch64")


def label_of(wheel: Wheel, variant: Variant, planner: FilePlanner) -> tuple[str, Properties]:
    """The variant's label and properties. The baseline CPU build has none: it is the wheel that pip takes."""
    if not wheel.variant_label:
        return "", {}
    named = list(
        filter(None, (planner.checked(_PROPERTY, each, variant) for each in wheel.variant_properties))
    )
    derived = {}
    if variant.march != BASELINE:
        derived[f"the march {variant.march}"] = _cpu_property(variant)
    if variant.backend != CPU:
        derived[f"the backend {variant.backend}"] = _backend_property(variant)
    if not named and (unknown := [name for name, found in derived.items() if not found]):
        message = (
            f"no known variant property describes {listing(unknown)}, so any machine would get {variant.id}"
        )
        advice = (
            "set `variant-properties`, or `cuda-version` for CUDA; or ship it in a package without a label"
        )
        planner.findings.append(Finding("invalid-value", message, places_of(wheel.variant_label), advice))
    elif not named and not derived:
        return "", {}
    properties: dict[str, dict[str, list[str]]] = {}
    for each in sorted({*filter(None, derived.values()), *(each.replace(" ", "") for each in named)}):
        namespace, feature, value = [*each.split("::"), "", ""][:3]
        properties.setdefault(namespace, {}).setdefault(feature, []).append(value)
    return re.sub(r"[+-]", "_", planner.checked(_LABEL, wheel.variant_label, variant)).lower(), properties


def _cpu_property(variant: Variant) -> str:
    if level := re.fullmatch(r"x86-64-(v\d)", str(variant.cpu)):
        return f"x86_64::level::{level[1]}"
    version = re.fullmatch(r"armv(\d\.\d|8)-a", str(variant.cpu))
    return f"aarch64::version::{version[1]}a" if version else ""


def _backend_property(variant: Variant) -> str:
    """Only a toolkit that the spec names is sure to be the one that builds it."""
    toolkit = re.match(r"(?:cu)?(\d\d)\.?(\d)", variant.settings.by_name().get("cuda_version") or "")
    is_cuda = "cuda" in variant.lineage
    return f"nvidia::cuda_version_lower_bound::{toolkit[1]}.{toolkit[2]}" if toolkit and is_cuda else ""


def label_conflicts(files: Sequence[PackageFile]) -> Iterator[Finding]:
    """Within a release, a label stands for one set of properties."""
    labelled = (file for file in files if details_of(file).label)
    for same in clashes(labelled, lambda file: (*_release(file), details_of(file).label)):
        if other := next(
            (each for each in same if details_of(each).properties != details_of(same[0]).properties), None
        ):
            ids = listing([same[0].variants[0].id, other.variants[0].id])
            message = f"{ids} need different things, and have one label, `{details_of(other).label}`"
            advice = "put `{backend}` and `{march}` in `variant-label`"
            yield Finding("duplicate-file", message, places_of(other.package_name), advice)


def variant_json(file: PackageFile, files: Sequence[PackageFile]) -> str:
    """The wheel's `variant.json`. All wheels of a release rank the namespaces alike: a GPU counts most."""
    used = {
        name for each in files if _release(each) == _release(file) for name in details_of(each).properties
    }
    details = details_of(file)
    content = {
        "$schema": _SCHEMA,
        "default-priorities": {"namespace": sorted(used, key=lambda name: (name in _CPU_NAMESPACES, name))},
        "variants": {details.label: details.properties},
    }
    return json.dumps(content, indent=2) + "\n"


def _release(file: PackageFile) -> tuple[str, ...]:
    return file.channel, wheel_name(file.distribution), details_of(file).local_version
