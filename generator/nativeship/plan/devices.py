"""Which variants each listed device can run."""

from collections.abc import Iterable
from typing import NamedTuple

from nativeship.core.findings import Place
from nativeship.core.yamlfile import places_of
from nativeship.facts.backends import CPU
from nativeship.facts.cpus import dispatched, guaranteed_march
from nativeship.facts.devices import Device, device_named
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.spec.model import CustomDevice


class Coverage(NamedTuple):
    """A listed device, with the best variant of each backend that it can run, the CPU's first."""

    device: Device
    place: Place
    variants: tuple[Variant, ...]


def coverage(plan: Plan) -> tuple[Coverage, ...]:
    published = [variant for variant in plan.variants if variant.settings.publish]
    listed = []
    for entry in plan.spec.devices:
        name, device = (
            (entry, device_named(entry)) if isinstance(entry, str) else (entry.name, _custom(entry))
        )
        assert device
        listed.append(Coverage(device, places_of(name)[0], _best(device, published)))
    return tuple(listed)


def can_run(device: Device, variant: Variant) -> bool:
    if not variant.abi or variant.arch not in device.features:
        return False
    return variant.cpu.features <= device.features[variant.arch] and not is_too_old(device, variant)


def is_too_old(device: Device, variant: Variant) -> bool:
    return bool(device.api and variant.api and device.api < variant.api)


def offered(device: Device, variants: Iterable[Variant]) -> list[Variant]:
    """The variants that Android would install: those of the device's first ABI that has any."""
    android = [variant for variant in variants if variant.abi]
    by_arch = ([variant for variant in android if variant.arch == arch] for arch in device.features)
    return next(filter(None, by_arch), [])


def _best(device: Device, variants: Iterable[Variant]) -> tuple[Variant, ...]:
    runnable = offered(device, (variant for variant in variants if can_run(device, variant)))
    ranked = sorted(runnable, key=lambda variant: (len(variant.cpu.features), variant.api or 0))
    by_backend = {variant.backend: variant for variant in ranked}
    return tuple(sorted(by_backend.values(), key=lambda variant: (variant.backend != CPU, variant.backend)))


def _custom(entry: CustomDevice) -> Device:
    """A custom device. It also has the features that every CPU with the listed ones has."""
    features = {
        arch: guaranteed_march("android", arch).features | dispatched(arch, entry.feature_names)
        for arch in entry.arches
    }
    return Device(entry.name, features, int(entry.api) if entry.api else None)
