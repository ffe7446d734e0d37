"""Problems as data. The command line decides how they are shown."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]


class Place(NamedTuple):
    """A position in a file. Lines and columns count from 1; 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0
    width: int = 0
    label: str = ""

    def labelled(self, label: str) -> "Place":
        return self._replace(label=label)

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


@dataclass(frozen=True)
class Finding:
    """One problem. The first place is where to edit; `detail` is shown verbatim, such as a diff."""

    rule: str
    message: str
    places: tuple[Place, ...] = ()
    help: str = ""
    severity: Severity = "error"
    detail: str = ""


class Failure(Exception):
    """An operation cannot go on. The command line prints the findings and exits with 1."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__("\n".join(finding.message for finding in findings))
        self.findings = findings

    @classmethod
    def of(cls, rule: str, message: str, *places: Place, help: str = "", detail: str = "") -> "Failure":
        return cls(Finding(rule, message, places, help, detail=detail))


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def fail_on_errors(findings: Iterable[Finding]) -> None:
    distinct = list(dict.fromkeys(findings))
    if has_errors(distinct):
        raise Failure(*distinct)


def nearest(word: str, known: Iterable[str], cutoff: float = 0.74) -> str | None:
    from difflib import get_close_matches

    by_folded = {candidate.casefold(): candidate for candidate in known}
    close = get_close_matches(word.casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[close[0]] if close else None


def suggest(word: str, known: Iterable[str]) -> str:
    """Help for an unknown word: a known one that is spelled nearly alike, or else all of them."""
    candidates = list(known)
    if close := nearest(word, candidates):
        return f"did you mean `{close}`?"
    return f"use one of: {', '.join(candidates)}" if candidates else "remove it"


def listing(items: Iterable[str], limit: int = 6, conjunction: str = "and") -> str:
    """`a, b and c`, cut short after `limit` names."""
    names = list(items)
    if len(names) > limit:
        names[limit - 1 :] = [f"{len(names) - limit + 1} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
