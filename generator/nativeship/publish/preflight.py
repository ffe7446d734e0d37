"""The checks on the destinations that run before anything is sent."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from nativeship.core.findings import Failure, Finding, listing
from nativeship.publish.destination import Destination
from nativeship.publish.model import Delivery, State
from nativeship.publish.pacing import in_parallel


def preflight(destinations: Sequence[Destination]) -> tuple[list[Delivery], list[Finding]]:
    """What each destination has, and every problem that any of them has."""
    # Sign before any request, so that a run that hangs on a registry leaves no keyring on disk.
    unmet = in_parallel(_unmet_needs, destinations)
    results = in_parallel(lambda pair: _examine(*pair), zip(destinations, unmet, strict=True))
    deliveries = [delivery for delivery, _ in results]
    return deliveries, [finding for _, found in results for finding in found]


def authorize(destinations: Sequence[Destination], deliveries: Sequence[Delivery]) -> list[Finding]:
    """The last check. It runs only when all others have passed and the run is to make files public."""
    findings: list[Finding] = []
    for destination, delivery in zip(destinations, deliveries, strict=True):
        with _collecting(findings):
            destination.authorize(delivery.missing)
    return findings


@contextmanager
def _collecting(findings: list[Finding]) -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        findings += failure.findings


def _unmet_needs(destination: Destination) -> list[Finding]:
    findings: list[Finding] = []
    for need in destination.needs():
        with _collecting(findings):
            need()
    return findings


def _examine(destination: Destination, unmet: Sequence[Finding]) -> tuple[Delivery, list[Finding]]:
    findings = [*unmet, *(() if destination.replaces else _same_names(destination))]
    for check in destination.checks():
        with _collecting(findings):
            findings += check()
    delivery = Delivery(destination.name, "", destination.uploads, {}, {}, destination.remark)
    with _collecting(findings):
        delivery = delivery._replace(address=destination.address)
        if destination.replaces:
            delivery = delivery._replace(before=dict.fromkeys(destination.uploads, State.ABSENT))
        elif not any(finding.rule == "credentials" for finding in unmet):
            delivery = delivery._replace(before=destination.survey())
    return delivery, [*findings, *destination.conflicts_in(delivery.before)]


def _same_names(destination: Destination) -> Iterator[Finding]:
    counts = Counter(upload.name for upload in destination.uploads)
    if twice := [name for name, count in counts.items() if count > 1]:
        message = f"{destination.name} has no channels, and several of them have {listing(twice)}"
        yield Finding("same-name", message, help="narrow that package's `to` to `github` and `pages`")
