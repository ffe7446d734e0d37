"""Comments that silence a finding: `nativeship: ignore[rule-id] the reason`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from nativeship.core.findings import Finding, Place
from nativeship.formats.sources import Sources

_COMMENT = r"(?:#|<!--)\s*nativeship:\s*ignore\[([^\]]*)\](.*?)(?:-->|$)"


def without_silenced(findings: list[Finding], sources: Sources) -> Iterator[Finding]:
    for finding in findings:
        comments = (found for place in finding.places for found in _ignore_comments(place, sources))
        reasons = [found[2] for found in comments if finding.rule in re.split(r"[\s,]+", found[1])]
        if not reasons:
            yield finding
        elif not any(re.search(r"\w", reason) for reason in reasons):
            yield replace(
                finding, help=f"{finding.help}; to silence this, write a reason after `ignore[...]`"
            )


def _ignore_comments(place: Place, sources: Sources) -> Iterator[re.Match[str]]:
    """The comments on or right above the place's line, or the first line of a block that holds it."""
    if "nativeship:" not in sources.text(place.file) or not place.line:
        return
    lines = sources.lines(place.file)[: place.line]
    indent, in_reach = len(lines[-1]) + 1, False
    for line in reversed(lines):
        text = line.lstrip()
        if text.startswith(("#", "<!--")):
            pass
        elif text and len(line) - len(text) < indent:
            indent, in_reach = len(line) - len(text), True
        else:
            in_reach = False
        if in_reach:
            yield from re.finditer(_COMMENT, line)
