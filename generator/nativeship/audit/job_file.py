"""Audit a file that a custom job made, such as a fat jar or an APK."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nativeship.audit.archives import is_archive, is_zip
from nativeship.audit.claim import Claim
from nativeship.audit.labels import archive_claim
from nativeship.audit.run import Audit
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding
from nativeship.facts.systems import machines_of
from nativeship.formats.binaries import HEAD_SIZE, is_binary
from nativeship.formats.binaries.view import mapped
from nativeship.model.variant import Variant

_NOT_READ = ("input-limit", "no-binary")


def audit_job_file(path: Path, name: str, variants: Sequence[Variant]) -> list[Finding]:
    """Audit a file that is published as `name`, and that may hold the builds of `variants`.

    It may hold other projects' binaries too. So it is audited like a package without a spec, whatever one of
    the variants may need is allowed, and faults on other platforms than theirs are warnings.
    """
    allowed = Claim(
        external=tuple(each for variant in variants for each in variant.settings.external),
        dispatch=tuple(
            each for variant in variants for each in (*variant.settings.dispatch, *variant.cpu.features)
        ),
    )
    audit, content = Audit(), mapped(path)
    head = bytes(content[:HEAD_SIZE])
    if is_zip(head) or (is_archive(head) and name.endswith((".tar.gz", ".tgz"))):
        audit.check_archive(path, name, allowed)
    elif is_binary(head):
        audit.check(Shipment(audit.read(name, content, allowed.over(archive_claim(name)))))
    platforms = {(variant.os, machine) for variant in variants for machine in machines_of(variant.arch)}
    on_own_platforms = {
        each.path
        for each in audit.libraries
        for machine in machines_of(each.claim.arch or each.binary.arch)
        if (each.system, machine) in platforms
    }
    foreign = {each.path for each in audit.libraries} - on_own_platforms
    return [
        replace(each, severity="warning")
        if each.rule in _NOT_READ or each.places[0].file in foreign
        else each
        for each in audit.findings
    ]
