"""Everything about the destinations that can be known before the first byte is sent."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from nativeship.core.findings import Failure, Finding, listing
from nativeship.publish.destination import Destination
from nativeship.publish.model import Delivery, State
from nativeship.publish.pacing import in_parallel

_NO_ACCESS = ("credentials", "registry-address")


def preflight(destinations: Sequence[Destination]) -> tuple[list[Delivery], list[Finding]]:
    """What each destination has, and every problem that any of them has."""
    results = in_parallel(_examine, destinations)
    deliveries = [delivery for delivery, _ in results]
    findings = [finding for _, found in results for finding in found]
    return deliveries, [*findings, *_unproven(destinations, deliveries)]


@contextmanager
def _collecting(findings: list[Finding]) -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        findings += failure.findings


def _examine(destination: Destination) -> tuple[Delivery, list[Finding]]:
    findings: list[Finding] = []
    delivery = Delivery(destination.name, "", destination.uploads, {}, {}, destination.remark)
    with _collecting(findings):
        delivery = delivery._replace(address=destination.address)
    for check in destination.checks():
        with _collecting(findings):
            findings += check()
    if destination.replaces:
        return delivery._replace(before=dict.fromkeys(destination.uploads, State.ABSENT)), findings
    findings += _same_names(destination)
    if not any(finding.rule in _NO_ACCESS for finding in findings):
        with _collecting(findings):
            delivery = delivery._replace(before=destination.survey())
    if different := [upload for upload, state in delivery.before.items() if state is State.DIFFERENT]:
        findings.append(destination.conflict(different))
    return delivery, findings


def _same_names(destination: Destination) -> Iterator[Finding]:
    counts = Counter(upload.name for upload in destination.uploads)
    if twice := [name for name, count in counts.items() if count > 1]:
        message = f"{destination.name} has no channels, and several of them have {listing(twice)}"
        yield Finding("same-name", message, help="narrow that package's `to` to `github` and `pages`")


def _unproven(destinations: Sequence[Destination], deliveries: Sequence[Delivery]) -> Iterator[Finding]:
    """Files that cannot be compared may be another build's, and a release must not mix two builds."""
    lacking = [
        delivery.destination
        for destination, delivery in zip(destinations, deliveries, strict=True)
        if not destination.replaces and any(state.needs_sending for state in delivery.before.values())
    ]
    for delivery in deliveries:
        others = [name for name in lacking if name != delivery.destination]
        if others and set(delivery.before.values()) == {State.UNCOMPARED}:
            message = (
                f"{delivery.destination} already has this version, and nothing shows that it is these files"
            )
            options = " ".join(dict.fromkeys(f"--to {name.split()[0]}" for name in others))
            advice = f"publish a new version; or, if you know that it is, finish with `{options}`"
            yield Finding("already-published", message, help=advice)
