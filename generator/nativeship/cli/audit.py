"""The `audit` command."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from nativeship.audit.claim import Claim
from nativeship.audit.files import audit_files
from nativeship.audit.library import Library
from nativeship.audit.rules import wrong_platform
from nativeship.cli.audit_view import binaries_table
from nativeship.cli.options import directory_option, format_option
from nativeship.cli.report import conclude, say
from nativeship.core.findings import Finding, Place, counted, suggest
from nativeship.facts.backends import CPU, builtin_backends
from nativeship.facts.cpus import BASELINE, UnknownMarch, dispatched, feature_names, parse_march
from nativeship.facts.platforms import SYSTEMS, architecture_named, architectures, system_named
from nativeship.facts.systems import machines_of, system_facts

_MINIMUM_OPTIONS = ("api", "glibc", "macos")


def _system(_ctx: click.Context, _param: click.Parameter, spelling: str) -> str:
    if spelling and not system_named(spelling):
        raise click.BadParameter(f"`{spelling}` is no known system; {suggest(spelling, SYSTEMS)}")
    return system_named(spelling) or ""


def _architecture(_ctx: click.Context, _param: click.Parameter, spelling: str) -> str:
    architecture = architecture_named(spelling)
    if spelling and not architecture:
        raise click.BadParameter(
            f"`{spelling}` is no known architecture; {suggest(spelling, architectures())}"
        )
    return architecture.name if architecture else ""


def _api(_ctx: click.Context, _param: click.Parameter, text: str) -> str:
    if not re.fullmatch(r"((android-)?[0-9]{1,3})?", text):
        raise click.BadParameter(f"`{text}` is no API level, such as 28")
    return text.removeprefix("android-")


def _version(_ctx: click.Context, _param: click.Parameter, text: str) -> str:
    if not re.fullmatch(r"([0-9]{1,4}(\.[0-9]{1,4}){0,2})?", text):
        raise click.BadParameter(f"`{text}` is no version, such as 2.28 or 13.0")
    return text


def _comma_lists(_ctx: click.Context, _param: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(None, (part.strip() for value in values for part in value.split(","))))


@click.command("audit")
@directory_option
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@click.option("--os", default="", callback=_system, metavar="OS", help=f"One of {', '.join(SYSTEMS)}.")
@click.option(
    "--arch", "--abi", default="", callback=_architecture, metavar="ARCH", help="In any usual spelling."
)
@click.option("--libc", type=click.Choice(["glibc", "musl"]), help="The C library, on Linux.")
@click.option("--api", default="", callback=_api, metavar="LEVEL", help="The oldest Android API level.")
@click.option("--glibc", default="", callback=_version, metavar="VERSION", help="The oldest glibc.")
@click.option("--macos", default="", callback=_version, metavar="VERSION", help="The oldest macOS.")
@click.option("--march", default="", metavar="MARCH", help="The oldest CPU, or `baseline`.")
@click.option(
    "--backend", type=click.Choice(list(builtin_backends()), case_sensitive=False), help="The backend."
)
@click.option(
    "--external",
    multiple=True,
    callback=_comma_lists,
    metavar="NAME",
    help="A library that users install themselves. Takes globs, and repeats.",
)
@click.option(
    "--dispatch",
    multiple=True,
    callback=_comma_lists,
    metavar="FEATURE",
    help="A CPU feature that callers test for before they use the code. Takes globs, and repeats.",
)
@click.option(
    "--against",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    metavar="OLD",
    help="An earlier release, as a file or a folder: report what FILE has lost or now requires. Repeats.",
)
@click.option("--no-scan", is_flag=True, help="Do not look at the instructions.")
@format_option()
def command(
    files: tuple[Path, ...], against: tuple[Path, ...], no_scan: bool, report_format: str, **claimed: Any
) -> None:
    """Check libraries, jars, AARs or wheels against what they claim.

    Needs no matrix.yaml. What the options leave open is taken from wheel tags, classifiers, an AAR's
    manifest and folder names. FILE may be a folder.

    \b
    Examples:
      nativeship audit dist/*.whl
      nativeship audit libfoo.so --os android --arch arm64-v8a --api 28 --march armv8.2-a+dotprod
      nativeship audit foo-1.0-linux-x86_64.jar --glibc 2.17 --march x86-64 --dispatch avx2,avx512*
      nativeship audit foo-1.1.jar --against foo-1.0.jar
    """
    minimums = {name: version for name in _MINIMUM_OPTIONS if (version := claimed.pop(name))}
    claim = Claim(**{name: value for name, value in claimed.items() if value and value != CPU})
    claim = _checked(claim, minimums)
    audit = audit_files(files, claim, not no_scan, minimums)
    findings = [*audit.findings, *_march_of_no_binary(claim, audit.libraries)]
    if against:
        from nativeship.audit.against import compare

        findings += compare(audit, audit_files(against, claim, not no_scan))
    if audit.libraries and report_format in ("text", "markdown"):
        say(binaries_table(audit.shipments, report_format) + "\n")
    audited = counted(len({library.path for library in audit.libraries}), "file")
    conclude(findings, report_format, f"No fault in {audited}.")


def _checked(claim: Claim, minimums: Mapping[str, str]) -> Claim:
    """Options that cannot all be true are a wrong call, not a finding."""
    if "glibc" in minimums and claim.libc not in ("", "glibc"):
        raise click.UsageError(f"--glibc and --libc {claim.libc} exclude each other")
    if claim.os and claim.arch and claim.os not in architectures()[claim.arch].platforms:
        raise click.UsageError(f"{claim.os} does not run on {claim.arch}")
    candidates = machines_of(claim.arch) or [arch for arch in architectures() if feature_names(arch)]
    errors = [_march_error(arch, claim.march) for arch in candidates]
    if all(errors):
        raise click.BadParameter(errors[0], param_hint="--march")
    for name in claim.dispatch:
        if not any(dispatched(arch, [name]) for arch in architectures()):
            known = (feature for arch in candidates for feature in feature_names(arch))
            message = f"`{name}` is no known CPU feature; {suggest(name, dict.fromkeys(known))}"
            raise click.BadParameter(message, param_hint="--dispatch")
    facts = system_facts(claim.os)
    return replace(claim, libc=facts.libc) if facts.minimum.option in minimums and facts.libc else claim


def _march_of_no_binary(claim: Claim, libraries: Sequence[Library]) -> Iterator[Finding]:
    """Among several architectures, `--march` is for those that have it."""
    errors = [_march_error(library.binary.arch, claim.march) for library in libraries]
    if errors and all(errors):
        message = f"--march fits none of the binaries: {errors[0].partition(';')[0]}"
        yield Finding(
            wrong_platform.RULE, message, (Place(libraries[0].path),), "check the file, or the claim"
        )


def _march_error(arch: str, march: str) -> str:
    try:
        if march not in ("", BASELINE):
            parse_march(arch, march)
    except UnknownMarch as error:
        return f"{error}; {error.help}"
    return ""
