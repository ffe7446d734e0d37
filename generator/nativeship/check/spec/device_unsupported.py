"""A device would die of SIGILL, or refuse the library, because no variant fits its CPU and API level.

Each device under `devices` needs a published variant that it can run, and no main jar, AAR or wheel
may offer its ABI only variants that it cannot. Where no listed device has an ABI, the floor is
`baseline`: what the ABI guarantees, unless the setting says more. Off Android that is a warning.

Add `baseline` to the target's `march`, or state the floor that you mean with `baseline:` or `devices`.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from nativeship.core.findings import Finding, Place, Severity, listing
from nativeship.core.yamlfile import places_of
from nativeship.facts.cpus import (
    BASELINE,
    UnknownMarch,
    guaranteed_march,
    newest_first,
    parse_march,
)
from nativeship.facts.devices import Device, example_devices
from nativeship.facts.platforms import architectures
from nativeship.model.files import PackageFile
from nativeship.model.packages import type_of
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.plan.devices import Coverage, can_run, coverage, is_too_old, offered

RULE = "device-unsupported"


def check(plan: Plan) -> Iterator[Finding]:
    published = [variant for variant in plan.variants if variant.settings.publish]
    # Users pick a classifier jar or an archive by name; these are what they get without choosing.
    defaults = [
        file
        for file in plan.files
        if not (file.is_companion or file.classifier) and type_of(file.package).default_download
    ]
    listed = coverage(plan)
    for covered in listed:
        yield from _listed_device(covered, published, defaults)
    stated = {(variant.os, variant.arch) for each in listed for variant in offered(each.device, published)}
    for platform in dict.fromkeys((variant.os, variant.arch) for variant in published):
        if platform not in stated:
            yield from _unstated_floor(platform, published, defaults)


def _listed_device(
    covered: Coverage, published: list[Variant], defaults: list[PackageFile]
) -> Iterator[Finding]:
    device = covered.device
    if not (candidates := offered(device, published)):
        abi = architectures()[next(iter(device.features))].abi
        message = f"{device.name} has nothing to run: no published variant is for {abi}"
        yield Finding(RULE, message, (covered.place,), f"add a target with `os: android` and `abi: {abi}`")
    elif not covered.variants:
        yield _cannot_run(covered, candidates, f"the {candidates[0].abi} variants")
    else:
        for file in defaults:
            candidates = offered(device, file.variants)
            if candidates and not any(can_run(device, variant) for variant in candidates):
                advice = f"have package `{file.package_name}` select {covered.variants[0].id} too"
                yield _cannot_run(
                    covered, candidates, f"the {candidates[0].abi} variants in {file.name}", advice
                )


def _cannot_run(covered: Coverage, candidates: list[Variant], which: str, advice: str = "") -> Finding:
    device = covered.device
    closest = min(candidates, key=lambda variant: len(_lacking(device, variant)))
    if lacking := _lacking(device, closest):
        cores = f"{device.cores} cores" if device.cores else "cores"
        reason = f"allows {listing(lacking, limit=12)}, which its {cores} do not offer"
        place, remedy = (
            _march_place(closest),
            "add `baseline`, or a march that it has, to this target's march",
        )
    else:
        assert is_too_old(device, closest)
        reason = f"needs API {closest.api}, and it has {device.api}"
        place = (*places_of(closest.axes["api"]), closest.target.place)[0]
        remedy = f"build for `api: {device.api}` or lower"
    message = f"{device.name} can run none of {which}: {closest.id} {reason}"
    return Finding(
        RULE, message, (place.labelled(reason), covered.place.labelled("listed here")), advice or remedy
    )


def _unstated_floor(
    platform: tuple[str, str], published: list[Variant], defaults: list[PackageFile]
) -> Iterator[Finding]:
    def of_platform(variants: Iterable[Variant]) -> list[Variant]:
        return [variant for variant in variants if (variant.os, variant.arch) == platform]

    offers = {"published": of_platform(published)}
    for file in defaults:
        offers.setdefault(f"in {type_of(file.package).default_download}", []).extend(
            of_platform(file.variants)
        )
    for where, variants in offers.items():
        if variants and all(map(_above_floor, variants)):
            yield _nothing_at_floor(variants, where)
            return


def _nothing_at_floor(variants: Sequence[Variant], where: str) -> Finding:
    closest = min(variants, key=lambda variant: len(_above_floor(variant)))
    beyond = listing(_above_floor(closest), limit=12)
    examples = [
        device.name
        for device in example_devices()
        if closest.abi
        and next(iter(device.features)) == closest.arch
        and not any(variant.cpu.features <= device.features[closest.arch] for variant in variants)
    ]
    platform = closest.abi or f"{closest.os} {closest.arch}"
    message = f"every {platform} variant {where} is above the baseline: {closest.march} allows {beyond}"
    if examples:
        message += f", so nothing runs on {listing(examples)}"
    advice = "ship a `baseline` variant beside it, or state the floor with `baseline:` or `devices`"
    severity: Severity = "error" if closest.abi else "warning"
    return Finding(RULE, message, (_march_place(closest).labelled(f"allows {beyond}"),), advice, severity)


def _above_floor(variant: Variant) -> list[str]:
    floor = guaranteed_march(variant.os, variant.arch)
    if variant.settings.baseline and variant.settings.baseline != BASELINE:
        with suppress(UnknownMarch):
            floor = parse_march(variant.arch, variant.settings.baseline)
    return newest_first(variant.arch, variant.cpu.features - floor.features)


def _lacking(device: Device, variant: Variant) -> list[str]:
    return newest_first(variant.arch, variant.cpu.features - device.features[variant.arch])


def _march_place(variant: Variant) -> Place:
    written = variant.settings.baseline if variant.march == BASELINE else variant.march
    return (*places_of(written), variant.target.place)[0]
