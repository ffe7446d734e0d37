"""Check a build's wheels against the names that the plan gave them."""

from collections.abc import Collection, Sequence
from pathlib import Path

from packaging.utils import canonicalize_version

from nativeship.core.findings import Failure, listing
from nativeship.core.yamlfile import places_of
from nativeship.facts.systems import is_audited
from nativeship.formats.python.wheel import WheelName
from nativeship.model.pythons import Python, pythons_of
from nativeship.model.variant import Variant


def wheels_by_python(variant: Variant, wheels: Sequence[Path]) -> dict[Python, Path]:
    """Each wheel under the value of `python` that names it."""
    pythons = pythons_of(variant)
    found: dict[Python, Path] = {}
    for wheel in wheels:
        name = WheelName.of(wheel.name)
        _check_version(variant, name)
        tags = {f"{python}-{abi}" for python in name.python.split(".") for abi in name.abi.split(".")}
        tags.add(f"{name.python}-{name.abi}")
        python = next((each for each in pythons if each.tag in tags), None)
        if not python or (name.platform == "any" and variant.platform.wheel_tag(variant) != "any"):
            raise _unplanned(variant, name, pythons)
        _check_platform(variant, name)
        if (first := found.setdefault(python, wheel)) != wheel:
            message = f"{variant.id} yields two wheels for {python.name}: {first.name} and {wheel.name}"
            advice = "build one platform in each variant"
            raise Failure.of("wheel-tag", message, variant.target.place, help=advice)
    return found


def check_complete(variant: Variant, found: Collection[Python]) -> None:
    if missing := [python.name for python in pythons_of(variant) if python not in found]:
        message = f"{variant.id}: the command left no wheel for {listing(missing)} in `{{out}}`"
        advice = "build it too, or remove it from `python`"
        raise Failure.of("wheel-tag", message, *places_of(*missing), help=advice)


def _check_version(variant: Variant, name: WheelName) -> None:
    planned = variant.placeholders["version"]
    built, wanted = (
        canonicalize_version(each, strip_trailing_zero=False) for each in (name.version, planned)
    )
    if built != wanted:
        message = f"{variant.id} yields {name}, and the spec's version is {planned}"
        advice = "let `project.version` read the file that the backend reads, as in `{from: pyproject.toml}`"
        raise Failure.of("version", message, *places_of(planned), help=advice)


def _check_platform(variant: Variant, name: WheelName) -> None:
    """A wheel gets the plan's platform tag. That is safe only where the audit checks the tag."""
    planned = variant.platform.wheel_tag(variant)
    if planned and not is_audited(variant.os) and planned not in name.platform.split("."):
        message = f"{variant.id} yields {name}, and the plan's tag is {planned}"
        advice = "build for that platform, or change `wheel-tags`"
        raise Failure.of("wheel-tag", message, variant.target.place, help=advice)


def _unplanned(variant: Variant, name: WheelName, pythons: Sequence[Python]) -> Failure:
    if name.platform == "any":
        message = f"{variant.id} yields {name}, a wheel without native code"
        advice = (
            f"look in {variant.work_dir}/build.log: some projects go on when their extension fails to build"
        )
    else:
        message = f"{variant.id} yields {name}, and `python` names {listing(each.name for each in pythons)}"
        python = name.python.split(".")[-1]
        value = {"abi3": f"{python}-abi3", "none": "py3"}.get(
            name.abi, name.abi if "cp" in name.abi else python
        )
        advice = f"write `python: {value}`, or configure the backend to give the tag that you want"
    places = places_of(*(each.name for each in pythons))[:1] or (variant.target.place,)
    return Failure.of("wheel-tag", message, *places, help=advice)
