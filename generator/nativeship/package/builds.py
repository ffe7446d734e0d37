"""Read the built variants, and check them against their manifests and the commit."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from nativeship.build.manifest import Manifest, check_claim, check_digests, manifest_path, read_manifest
from nativeship.build.sources import CurrentSources
from nativeship.checkout.documentation import is_documentation
from nativeship.checkout.shippable import Shippable
from nativeship.checkout.state import is_new_checkout
from nativeship.core.findings import Failure, Finding, Place, counted, fail_on_errors, listing
from nativeship.core.layout import SPEC_FILE
from nativeship.model.generated import is_generated
from nativeship.model.layout import VARIANTS_DIR
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.plan.fingerprint import build_keys


def read_builds(root: Path, variants: Sequence[Variant]) -> dict[str, Manifest]:
    """The manifests, by variant id. Raises `Failure` with every missing or stale build."""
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


def outdated(plan: Plan, present: CurrentSources, manifests: Mapping[str, Manifest]) -> dict[str, list[str]]:
    """By variant id, what has changed since its build.

    In the workflow one commit serves all jobs, so only a patch by the spec's own steps could differ.
    """
    built = [variant for variant in plan.variants if variant.id in manifests and not is_new_checkout()]
    keys, found = build_keys(plan, built, present.root, present.checkout), {}
    for variant in built:
        if sources := manifests[variant.id].sources:
            changes = [*present.changes(sources), *present.untracked_changes(sources)]
            found[variant.id] = changes or (
                ["its inputs or packages"] if sources.key != keys[variant.id] else []
            )
    return {id: changes for id, changes in found.items() if changes}


def outdated_warning(changes: Mapping[str, Sequence[str]]) -> Iterator[Finding]:
    if changes:
        what = listing(dict.fromkeys(each for listed in changes.values() for each in listed))
        message = f"changed since the build of {listing(changes)}: {what}"
        advice = "run `nativeship build` first; these packages can be published to `local` only"
        yield Finding("outdated-build", message, help=advice, severity="warning")


def made_by_this_run(plan: Plan, manifests: Mapping[str, Manifest]) -> list[str]:
    """The untracked files and folders that the builds wrote, or that the spec's jobs fill."""
    written = (name for manifest in manifests.values() if manifest.sources for name in manifest.sources.made)
    return [*written, *(job.restores_at for job in plan.jobs if job.restores_at)]


def uncommitted(
    plan: Plan, present: CurrentSources, manifests: Mapping[str, Manifest], shippable: Shippable
) -> tuple[str, ...]:
    """The files that the packages depend on and that the commit does not hold as they are."""
    if not (checkout := present.checkout) or is_new_checkout():
        return ()
    records = [manifest.sources for manifest in manifests.values() if manifest.sources]
    read = {name for sources in records for name in sources.tracked}
    # Maven, for one, is not watched, so any edit in the project counts. Outside it, only a build's reads do.
    reach_out = any(sources.unseen for sources in records)
    edited = {
        name
        for name in checkout.uncommitted
        if name in read
        or not (
            is_documentation(name)
            or is_generated(present.root / name)
            or (name.startswith("../") and not reach_out)
        )
    }
    # A `source` that git ignores is one that the spec names and fetches by other means.
    fetched = [
        each for each in {variant.settings.source for variant in plan.variants} if checkout.is_ignored(each)
    ]
    named = [PurePosixPath(path) for path in (*made_by_this_run(plan, manifests), *fetched)]
    strays = {name for sources in records for name in sources.untracked} | ({SPEC_FILE} & checkout.untracked)
    strays = {name for name in strays if not any(map(PurePosixPath(name).is_relative_to, named))}
    return tuple(
        sorted(edited | (strays - checkout.committed_or_staged) | shippable.edited | shippable.untracked)
    )


def local_only_reasons(manifests: Mapping[str, Manifest], deviations: Mapping[str, str]) -> Iterator[str]:
    for manifest in manifests.values():
        yield from manifest.local_only
    if missing := [key for key, name in deviations.items() if not name]:
        yield f"this machine did not build {listing(missing, limit=3)}"
    if renamed := list(filter(None, deviations.values())):
        yield f"{listing(renamed, limit=3)} need a newer system than planned"


def left_out_warning(shippable: Shippable) -> Iterator[Finding]:
    if shippable.ignored:
        message = f"left out {listing(sorted(shippable.ignored), limit=20)}, which git ignores"
        advice = "to ship such a file, commit it or name it under `extra-files`"
        yield Finding("ignored-file", message, help=advice, severity="warning")


def _missing(variants: Sequence[Variant]) -> Iterator[Finding]:
    if variants:
        ids = listing((variant.id for variant in variants), limit=30)
        message = f"no build that passed the audit for {counted(len(variants), 'variant')}: {ids}"
        advice = "run `nativeship build`; or package the others with `--only`, or with `nativeship ship`"
        yield Finding("missing-build", message, (Place(VARIANTS_DIR),), advice)
