"""Report each fault once: leave out what follows from another finding, and fold repeats into one."""

from collections.abc import Iterator
from dataclasses import replace

from nativeship.check.wiring.trace import Trace
from nativeship.core.findings import Finding
from nativeship.formats.workflows.model import WorkflowJob

_STAGES = (
    ("unknown-job", "unknown-pom", "unknown-profile", "artifact-version", "artifact-missing"),
    ("step-never-runs",),
    ("profile-not-deployed", "missing-file", "not-in-checkout"),
    ("download-unused", "download-too-high", "download-too-deep", "wrong-folder"),
    ("release-incomplete",),
    ("binary-not-published",),
    ("empty-folder", "platform-not-built", "publishes-no-binary", "script-omits-binary"),
)
"""A finding explains those of later stages in its own job, and in the jobs that wait for it."""

_SHARED_PLACE = {
    "artifact-clash": -1,
    "empty-folder": 1,
    "loader-path": -1,
    "matrix-row-lost": -1,
    "wrong-folder": -1,
}
"""Which of a finding's places its repeats have in common, if not the first."""

_MINOR = (
    "artifact-clash",
    "artifact-version",
    "publishing-skipped",
    "unknown-matrix-key",
    "upload-may-be-empty",
)
"""Rules whose warnings are almost never faults. Each gets one warning for the whole repository.

A warning that would be an error but for a doubt is still shown by itself.
"""


def without_consequences(findings: list[Finding], trace: Trace) -> list[Finding]:
    stages = {rule: stage for stage, rules in enumerate(_STAGES) for rule in rules}
    staged = [
        (stages[each.rule], each, _jobs_of(each, trace))
        for each in findings
        if each.rule in stages and not _is_minor(each)
    ]
    explained = set()
    for stage, finding, jobs in staged:
        involved = jobs.union(*(job.upstream for job in jobs))
        for earlier, cause, its_jobs in staged:
            is_as_severe = cause.severity in ("error", finding.severity)
            if earlier < stage and is_as_severe and not its_jobs.isdisjoint(involved):
                explained.add(finding)
                break
    return [each for each in findings if each not in explained]


def fold_repeats(findings: list[Finding]) -> Iterator[Finding]:
    """Merge the findings of one rule that have the same place to edit."""
    groups: dict[object, list[Finding]] = {}
    for each in findings:
        place = each.places[_SHARED_PLACE.get(each.rule, 0) % len(each.places)]
        key = each.rule if _is_minor(each) else (each.rule, place[:3])
        groups.setdefault(key, []).append(each)
    for group in groups.values():
        first = min(group, key=lambda each: each.severity)
        more = f" (and {len(group) - 1} more like it; `--all` lists them)"
        yield replace(first, message=first.message + more) if group[1:] else first


def _is_minor(finding: Finding) -> bool:
    return finding.severity == "warning" and finding.rule in _MINOR and not finding.detail


def _jobs_of(finding: Finding, trace: Trace) -> set[WorkflowJob]:
    """The jobs in which a finding lies, by the first of its places that is in a workflow."""
    for place in finding.places:
        before = [job for job in trace.jobs if job.place.file == place.file and job.place.line <= place.line]
        if before:
            line = max(job.place.line for job in before)
            return {job for job in before if job.place.line == line}
    return set()
