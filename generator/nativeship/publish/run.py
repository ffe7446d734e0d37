"""A publishing run: check everything, stage, upload what cannot be staged, commit, read back."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from nativeship.core.findings import Failure, Finding, Place, fail_on_errors, has_errors, listing, suggest
from nativeship.facts.registries import LOCAL, Registry
from nativeship.model.plan import Plan
from nativeship.model.publication import Mode
from nativeship.package.manifest import packaged_plan, read_packages_manifest
from nativeship.publish.destination import Destination
from nativeship.publish.destinations import destinations_of
from nativeship.publish.model import Delivery, Progress, Receipt, Run, Survey
from nativeship.publish.pacing import in_background, in_parallel, polling
from nativeship.publish.packages import (
    changed_files,
    foreign_files,
    packaged_uploads,
    release_tag,
    uncommitted_changes,
    unfit_to_share,
)
from nativeship.publish.preflight import authorize, preflight
from nativeship.spec.model import Spec

Step = Literal["check", "stage", "commit"]
DEFAULT_WAIT = 60


def publish(
    root: Path,
    spec: Spec,
    mode: Mode,
    to: Sequence[str] = (),
    until: Step = "commit",
    wait: float = DEFAULT_WAIT,
    progress: Progress | None = None,
    allow_dirty: bool = False,
) -> Receipt:
    """Publishes up to the step `until`. Failed checks are in the receipt; later errors raise `Failure`."""
    manifest = read_packages_manifest(root)
    plan = packaged_plan(spec, manifest)
    registries = _registries(plan, mode, to)
    uploads, findings = packaged_uploads(root, plan, manifest)
    findings += _unused(plan, registries)
    tag = ""
    is_shared = any(registry.name != LOCAL for registry in registries)
    findings += foreign_files(root, plan, manifest, "error" if is_shared else "warning")
    if is_shared:
        findings += unfit_to_share(plan, manifest, mode)
        if mode == "release" and not manifest.version.snapshot:
            tag, problem = release_tag(root, plan, manifest)
            findings += filter(None, [problem])
        findings += () if allow_dirty else uncommitted_changes(manifest)
    with TemporaryDirectory(prefix="nativeship-") as scratch:
        run = Run(root, plan, manifest, tag, wait, progress or Progress(), Path(scratch))
        # Hashing large files takes about as long as asking the registries, and neither sends anything.
        try:
            with in_background(lambda: findings.extend(changed_files(uploads))):
                destinations = destinations_of(registries, uploads, run)
                deliveries, found = preflight(destinations)
        except Exception:  # The checks open the packages, and a damaged one can fail them in any way.
            fail_on_errors(changed_files(uploads))
            raise
        return _deliver(destinations, deliveries, [*findings, *found], until)


def _deliver(
    destinations: Sequence[Destination], deliveries: list[Delivery], findings: list[Finding], until: Step
) -> Receipt:
    if until == "commit" and not has_errors(findings):
        findings += authorize(destinations, deliveries)
    if until != "check" and not has_errors(findings):
        deliveries = _stage(destinations, deliveries)
        if until == "commit":
            _make_public(destinations, deliveries)
            served = in_parallel(_read_back, destinations)
            deliveries = [each._replace(after=after) for each, after in zip(deliveries, served, strict=True)]
            for destination, after in zip(destinations, served, strict=True):
                findings += destination.read_back_problems(after)
    return Receipt(tuple(deliveries), tuple(dict.fromkeys(findings)))


def publish_locally(root: Path, spec: Spec) -> Receipt:
    """Publishes any packages to `local`, even partial ones. Raises `Failure` on any error."""
    receipt = publish(root, spec, "release", [LOCAL])
    if has_errors(receipt.findings):
        raise Failure(*receipt.findings)
    return receipt


def _registries(plan: Plan, mode: Mode, names: Sequence[str]) -> Sequence[Registry]:
    for name in names:
        if name not in plan.registries:
            message = f"unknown registry `{name}`"
            raise Failure.of("unknown-registry", message, help=suggest(name, plan.registries))
    if names:
        return [plan.registries[name] for name in dict.fromkeys(names)]
    if mode not in plan.publications:
        advice = f"add `publish: {{{mode}: {{to: [...]}}}}`, or name a registry, as in `--to local`"
        message = f"the spec does not say where a {mode} goes"
        raise Failure.of("no-destination", message, Place(plan.spec.place.file), help=advice)
    return plan.publications[mode].registries


def _unused(plan: Plan, registries: Sequence[Registry]) -> Iterator[Finding]:
    unused = [each.name for each in registries if not any(file.goes_to(each) for file in plan.files)]
    if unused:
        advice = "check the packages' types and their `to`"
        severity: Literal["error", "warning"] = "error" if len(unused) == len(registries) else "warning"
        yield Finding(
            "no-destination", f"no package goes to {listing(unused)}", help=advice, severity=severity
        )


def _stage(destinations: Sequence[Destination], surveyed: Sequence[Delivery]) -> list[Delivery]:
    deliveries = list(surveyed)
    for index, destination in enumerate(destinations):
        if corrected := destination.stage(deliveries[index].missing):
            deliveries[index] = deliveries[index]._replace(before=corrected)
            fail_on_errors(destination.conflicts_in(corrected))
    return deliveries


def _make_public(destinations: Sequence[Destination], deliveries: Sequence[Delivery]) -> None:
    missing = dict(zip(destinations, (delivery.missing for delivery in deliveries), strict=True))
    in_parallel(lambda destination: destination.upload(missing[destination]), destinations)
    for destination in destinations:
        destination.commit(missing[destination])


def _read_back(destination: Destination) -> Survey:
    """Asks until it serves everything or the wait is over: a cache in front of a registry can lag."""
    for _ in polling(destination.run.wait):
        if not destination.lags(served := destination.survey()):
            break
    return served
