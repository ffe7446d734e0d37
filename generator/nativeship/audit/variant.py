"""Audit what a build makes, against its variant."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from nativeship.audit.claim import Claim
from nativeship.audit.compile_commands import CompileCommand, read_compile_commands
from nativeship.audit.rules import march_flag
from nativeship.audit.run import Audit, no_binary
from nativeship.audit.shipment import Shipment
from nativeship.core.files import named_from
from nativeship.core.findings import Finding, Place
from nativeship.facts.backends import CPU
from nativeship.facts.cpus import BASELINE
from nativeship.facts.systems import is_audited, machines_of
from nativeship.formats.binaries.view import mapped
from nativeship.model.variant import Variant


def claim_of(variant: Variant, is_signed: bool = False) -> Claim:
    """What a variant promises about its binaries."""
    return Claim(
        os=variant.os,
        arch=variant.arch,
        libc=variant.libc or "",
        minimum=str(variant.minimum or ""),
        march=str(variant.cpu) or BASELINE,
        backend=variant.builtin.name if variant.builtin and variant.builtin.name != CPU else "",
        external=variant.settings.external,
        dispatch=variant.settings.dispatch,
        is_strict=True,
        is_from_spec=True,
        is_signed_later=bool(variant.settings.sign) and not is_signed,
    )


def audit_compile_commands(
    variant: Variant, compile_commands: Path, root: Path, targets: Collection[str] = ()
) -> list[Finding]:
    """The errors that a configured build shows before it compiles.

    `targets` are those that will be compiled into what ships. Without them, the variant's `libraries` count,
    or else every shared library.
    """
    commands = _commands(compile_commands, root) if is_audited(variant.os) else []
    shared = {each.target for each in commands if each.is_for_shared_library}
    shipped = targets or variant.settings.libraries or shared
    commands = [each for each in commands if each.target in shipped]
    claim, machines = claim_of(variant), machines_of(variant.arch)
    arches = machines if len(machines) > 1 else [variant.arch]
    return [finding for arch in arches for finding in march_flag.check_whole_libraries(commands, claim, arch)]


def audit_variant(
    variant: Variant,
    files: Iterable[Path],
    root: Path,
    compile_commands: Path | None = None,
    is_signed: bool = False,
) -> list[Finding]:
    """Audit a build's files. They have the names that they ship with, and are best not yet stripped.

    `is_signed` says that the variant's `sign` command has run on them.
    """
    audit, claim = Audit(), claim_of(variant, is_signed)
    libraries = [each for path in files for each in audit.read(named_from(root, path), mapped(path), claim)]
    if not is_audited(variant.os):
        return audit.findings
    if not libraries:
        return audit.findings or [no_binary([variant.out_dir], claim)]
    commands = [each for each in _commands(compile_commands, root) if each.has_run]
    audit.check(Shipment(libraries, commands=commands, is_build=True))
    shows_cpu = commands or any(each.scan or each.binary.arm_version for each in libraries)
    if not shows_cpu and variant.cpu.features:
        message = f"nothing shows which CPU {variant.id} needs: {variant.arch} code is not scanned"
        advice = (
            "let CMake's Ninja or Makefile generator build it, so that its compile commands can be checked"
        )
        audit.findings.append(Finding("not-judged", message, (Place(variant.out_dir),), advice, "warning"))
    return audit.findings


def audit_wheel(variant: Variant, wheel: Path, root: Path, is_signed: bool = False) -> list[Finding]:
    """Audit a finished wheel. The oldest system that it claims is the one in its own tag."""
    audit = Audit()
    audit.check_archive(wheel, named_from(root, wheel), replace(claim_of(variant, is_signed), minimum=""))
    return audit.findings


def _commands(path: Path | None, root: Path) -> list[CompileCommand]:
    return read_compile_commands(path, named_from(root, path)) if path and path.is_file() else []
