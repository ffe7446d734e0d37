"""A publishing run's receipt as tables and as JSON."""

from collections import Counter

from rich.filesize import decimal

from nativeship.cli.report import finding_as_json
from nativeship.core.findings import has_errors
from nativeship.core.tables import table
from nativeship.publish.model import Delivery, Receipt, State, Survey, Upload
from nativeship.publish.run import Step

_ACTIONS = {
    State.ABSENT: "send",
    State.UNKNOWN: "send: write-only",
    State.SAME: "skip: already there",
    State.PUBLISHING: "skip: being published",
    State.UNCOMPARED: "stop: there, and cannot be compared",
    State.DIFFERENT: "stop: other bytes are there",
    None: "not asked",
}
_READ_BACK = {
    State.SAME: "verified",
    State.PUBLISHING: "still being published",
    State.UNCOMPARED: "not compared",
    State.UNKNOWN: "accepted",
    State.ABSENT: "missing",
    State.DIFFERENT: "different",
}


def receipt_as_tables(receipt: Receipt, until: Step, report_format: str) -> str:
    deliveries = receipt.deliveries
    if any(delivery.after for delivery in deliveries):
        header = ("Registry", "Address", "Files", "Size", "Sent", "Read back")
        rows = [(*_totals(each), str(len(each.missing)), _tally(each.after)) for each in deliveries]
        return table(header, rows, report_format)
    if until != "check":
        staged = "This run made nothing public. Run it again without `--stage` to finish."
        return "Nothing was sent." if has_errors(receipt.findings) else staged
    files = [
        (delivery.destination, upload.file.key, decimal(upload.size), _ACTIONS[delivery.before.get(upload)])
        for delivery in deliveries
        for upload in delivery.uploads
    ]
    sections = [
        table(("Registry", "File", "Size", "Would"), files, report_format),
        table(("Registry", "Address", "Files", "Size"), map(_totals, deliveries), report_format),
        *(f"{delivery.destination}: {delivery.remark}" for delivery in deliveries if delivery.remark),
        "This was a dry run: nothing was sent.",
    ]
    return "\n\n".join(sections)


def receipt_as_json(receipt: Receipt) -> dict[str, object]:
    return {
        "registries": [
            {
                "name": delivery.destination,
                "address": delivery.address,
                "files": [_file_as_json(delivery, upload) for upload in delivery.uploads],
            }
            for delivery in receipt.deliveries
        ],
        "findings": [finding_as_json(finding) for finding in receipt.findings],
    }


def _file_as_json(delivery: Delivery, upload: Upload) -> dict[str, object]:
    before, after = (
        survey[upload].name.lower() if upload in survey else None
        for survey in (delivery.before, delivery.after)
    )
    return {
        "name": upload.name,
        "size": upload.size,
        "sha256": upload.sha256,
        "before": before,
        "after": after,
    }


def _totals(delivery: Delivery) -> tuple[str, ...]:
    size = decimal(sum(upload.size for upload in delivery.uploads))
    return delivery.destination, delivery.address, str(len(delivery.uploads)), size


def _tally(survey: Survey) -> str:
    counts = Counter(_READ_BACK[state] for state in survey.values())
    return ", ".join(f"{count} {words}" for words, count in counts.items())
