"""Audit what a build collected, against its variant."""

from collections.abc import Iterable
from pathlib import Path

from nativeship.audit.claim import Claim
from nativeship.audit.compile_commands import read_compile_commands
from nativeship.audit.files import Audit, no_binary
from nativeship.audit.library import Shipment
from nativeship.core.files import named_from
from nativeship.core.findings import Finding, Place
from nativeship.facts.backends import CPU
from nativeship.facts.cpus import BASELINE
from nativeship.formats.binaries.view import mapped
from nativeship.model.variant import Variant


def claim_of(variant: Variant) -> Claim:
    return Claim(
        os=variant.os,
        arch=variant.arch,
        libc=variant.libc or "",
        api=variant.api or 0,
        glibc=(variant.libc and variant.minimum) or "",
        macos=(variant.platform.minimum_key == "macos" and variant.minimum) or "",
        march=str(variant.cpu) or BASELINE,
        backend=variant.builtin.name if variant.builtin and variant.builtin.name != CPU else "",
        external=variant.settings.external,
        dispatch=variant.settings.dispatch,
        dispatch_is_complete=True,
    )


def audit_variant(
    variant: Variant, files: Iterable[Path], root: Path, compile_commands: Path | None = None
) -> list[Finding]:
    """`files` have the names that they ship with, and are best not yet stripped."""
    audit, claim = Audit(), claim_of(variant)
    libraries = [each for path in files for each in audit.read(named_from(root, path), mapped(path), claim)]
    if not libraries and not audit.findings:
        return [no_binary(variant.out_dir)]
    commands = []
    if compile_commands and compile_commands.is_file():
        commands = read_compile_commands(compile_commands, named_from(root, compile_commands))
    audit.judge(Shipment(libraries, commands=commands))
    if not commands and not any(library.scan for library in libraries) and libraries:
        message = f"nothing shows which CPU {variant.id} needs: {variant.arch} code is not scanned"
        advice = (
            "let CMake's Ninja or Makefile generator build it, so that its compile commands can be checked"
        )
        audit.findings.append(Finding("not-judged", message, (Place(variant.out_dir),), advice, "warning"))
    return audit.findings
