"""The built variants, once it is sure that they are what was audited."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from nativeship.build.manifest import Manifest, check_claim, check_digests, manifest_path, read_manifest
from nativeship.checkout.state import Checkout
from nativeship.core.findings import Failure, Finding, Place, counted, fail_on_errors, listing
from nativeship.facts.machine import in_ci
from nativeship.model.layout import VARIANTS_DIR
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.plan.fingerprint import code_digests, fingerprints
from nativeship.plan.inputs import is_native_source

_BINDING_SUFFIXES = (".java", ".py", ".pyi")


def read_builds(root: Path, variants: Sequence[Variant]) -> dict[str, Manifest]:
    """By variant id. Raises `Failure` with every missing or stale build."""
    missing = [variant for variant in variants if not (root / manifest_path(variant)).is_file()]
    absent, faults = {variant.id for variant in missing}, list(_missing(missing))
    manifests = {}
    for variant in (variant for variant in variants if variant.id not in absent):
        try:
            manifests[variant.id] = read_manifest(root, variant)
            faults += check_claim(variant, manifests[variant.id])
        except Failure as failure:
            faults += failure.findings
    fail_on_errors(faults)
    return manifests


def changed(root: Path, variants: Sequence[Variant], manifests: Mapping[str, Manifest]) -> Iterator[Finding]:
    for variant in variants:
        yield from check_digests(root, variant, manifests[variant.id])


def outdated(plan: Plan, root: Path, manifests: Mapping[str, Manifest]) -> list[Variant]:
    """Those of which some input has changed since their build."""
    built = [variant for variant in plan.variants if variant.id in manifests]
    current = fingerprints(plan, built, root)
    return [variant for variant in built if manifests[variant.id].fingerprint != current[variant.id]]


def outdated_warning(variants: Sequence[Variant]) -> Iterator[Finding]:
    if variants:
        message = f"the sources have changed since the build of {listing(variant.id for variant in variants)}"
        yield Finding("outdated-build", message, help="run `nativeship build` first", severity="warning")


def built_of_other_code(
    plan: Plan, root: Path, variants: Sequence[Variant], manifests: Mapping[str, Manifest]
) -> tuple[str, ...]:
    """Their ids. In CI one commit serves all jobs, so only a `setup` step's patch could differ."""
    current = {} if in_ci() else code_digests(plan, variants, root)
    return tuple(id for id, digest in current.items() if manifests[id].code not in ("", digest))


def uncommitted_code(root: Path) -> tuple[str, ...]:
    """The tracked sources and submodules that differ from HEAD. In CI only the spec's own steps edit any."""
    checkout = None if in_ci() else Checkout.of(root)
    edited = sorted(checkout.uncommitted) if checkout else None
    return tuple(
        path
        for path in edited or ()
        if is_native_source(path) or path.endswith(_BINDING_SUFFIXES) or (root / path).is_dir()
    )


def _missing(variants: Sequence[Variant]) -> Iterator[Finding]:
    if variants:
        ids = listing((variant.id for variant in variants), limit=30)
        message = f"no build that passed the audit for {counted(len(variants), 'variant')}: {ids}"
        advice = "run `nativeship build`; or package the others with `--only`, or with `nativeship ship`"
        yield Finding("missing-build", message, (Place(VARIANTS_DIR),), advice)
