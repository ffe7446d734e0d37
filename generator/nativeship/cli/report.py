"""Print findings for people, programs, pull requests and GitHub's annotations."""

import json
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import click

from nativeship.cli.options import wants_colour
from nativeship.core.findings import Finding, Place, counted, has_errors
from nativeship.core.tables import markdown_table
from nativeship.plan.generated import Location

_EXCERPT_WIDTH = 160
_LARGEST_EXCERPTED = 8 * 1024 * 1024


def say(message: str = "", err: bool = False) -> None:
    click.echo(message, err=err, color=wants_colour())


def print_left_out(what: str, reason: str, remedy: str, err: bool = False) -> None:
    say(f"{click.style('left out', fg='yellow')} {what}\n  why: {reason}\n  to enable: {remedy}", err)


def conclude(findings: Sequence[Finding], report_format: str, all_clear: str) -> None:
    """End a command whose result is its findings."""
    print_findings(findings, report_format)
    if report_format != "json":
        errors = sum(finding.severity == "error" for finding in findings)
        tally = f"{counted(errors, 'error')}, {counted(len(findings) - errors, 'warning')}"
        say(tally if findings else all_clear)
    if has_errors(findings):
        sys.exit(1)


def print_findings(findings: Sequence[Finding], report_format: str = "text", err: bool = False) -> None:
    if report_format == "json":
        say(json.dumps({"findings": [finding_as_json(finding) for finding in findings]}, indent=2), err)
    elif not findings:
        return
    elif report_format == "markdown":
        say(_as_markdown(findings), err)
    elif report_format == "github":
        say("\n".join(map(_as_annotation, findings)), err)
    else:
        say("\n".join(map(_as_text, findings)), err)


def finding_as_json(finding: Finding) -> dict[str, object]:
    first = finding.places[0] if finding.places else Place("")
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "file": first.file or None,
        "line": first.line or None,
        "column": first.column or None,
        "help": finding.help,
        "detail": finding.detail,
        "places": [
            {"file": place.file, "line": place.line or None, "label": place.label} for place in finding.places
        ],
    }


def _as_text(finding: Finding) -> str:
    colour = "red" if finding.severity == "error" else "yellow"
    heading = click.style(f"{finding.severity}[{finding.rule}]", fg=colour, bold=True)
    lines = [": ".join([*map(str, finding.places[:1]), heading, finding.message])]
    for index, place in enumerate(finding.places):
        excerpt = list(_excerpt(place, colour))
        if index or (place.label and not excerpt):
            lines.append(f"  {place}:" + ("" if excerpt else f" {place.label}"))
        lines += excerpt
    lines += [f"    {line}" for line in finding.detail.splitlines()]
    if finding.help:
        lines.append(f"  {click.style('help', bold=True)}: {finding.help}")
    return "\n".join(lines) + "\n"


def _excerpt(place: Place, colour: str) -> Iterator[str]:
    source = _lines_of(Path(place.file).absolute()) if place.line else []
    if not 0 < place.line <= len(source):
        return
    line = "".join(char if char.isprintable() else " " for char in source[place.line - 1]).rstrip()
    column = place.column - 1 if place.column else len(line) - len(line.lstrip())
    skipped = max(0, column - _EXCERPT_WIDTH // 2) if len(line) > _EXCERPT_WIDTH else 0
    line, column = line[skipped : skipped + _EXCERPT_WIDTH], column - skipped
    carets = "^" * max(1, min(place.width or len(line), len(line) - column))
    yield f"{place.line:>5} | {line}"
    yield f"{'':>5} | {' ' * column}{click.style(f'{carets} {place.label}'.rstrip(), fg=colour)}"


@cache
def _lines_of(path: Path) -> list[str]:
    if not path.is_file() or path.stat().st_size > _LARGEST_EXCERPTED:
        return []
    content = path.read_bytes()
    try:
        return content.decode("utf-8-sig").split("\n")
    except UnicodeDecodeError:
        return []


def _as_markdown(findings: Sequence[Finding]) -> str:
    rows = [
        (
            finding.severity,
            finding.rule,
            ", ".join(map(str, finding.places)),
            finding.message,
            finding.help,
        )
        for finding in findings
    ]
    return markdown_table(("Severity", "Rule", "Where", "Problem", "What to do"), rows) + "\n"


def _as_annotation(finding: Finding) -> str:
    def escaped(text: object, special: str) -> str:
        return str(text).translate({ord(char): f"%{ord(char):02X}" for char in f"%\r\n{special}"})

    first, *others = finding.places or (Place(""),)
    # GitHub takes the path from the repository's root.
    file = first.file and Location.of(Path.cwd()).from_repository(first.file)
    properties = {"file": file, "line": first.line, "col": first.column, "title": finding.rule}
    header = ",".join(f"{key}={escaped(value, ':,')}" for key, value in properties.items() if value)
    body = [finding.message, *(f"{place}: {place.label}" for place in others), finding.detail, finding.help]
    text = "\n".join(filter(None, body))
    return f"::{finding.severity} {header}::{escaped(text, '')}"
