"""Choose the steps that matter to a release, so that the scripts of all others need not be parsed.

Parsing every script for every matrix leg is most of the work of reading a large repository, and most jobs
neither get files from another job nor pass any on.
"""

import re
from functools import cache

from nativeship.core.yamlfile import Table
from nativeship.facts.wiring import action_is, listed, mapped
from nativeship.formats.names import words_in
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import Workflow, WorkflowJob
from nativeship.formats.workflows.nodes import listed_texts, table_at, tables_in, text_at

_PUBLISHING = (
    "twine upload",
    "gh release",
    "maturin",
    "jreleaser",
    "sbt ",
    "gem push",
    "nuget push",
    " publish",
)
_SCRIPT = re.compile(
    r"""(?:^|[;&|]|\b(?:bash|sh|source|sudo|then)\s)\s*"?(?:\$\w+)?([\w./-]*\.(?:sh|ps1))\b"""
)
_READS_A_VARIABLE = re.compile(r"\b(?:env|outputs)\.([\w-]+)")
_COPIES = re.compile(r"(?i)\b(?:cp|mv|rsync|copy|move)\b.*")
_INPUTS = ("actions/checkout", "actions/cache", "actions/download-artifact")
_KEPT_ACTIONS = ("actions/checkout", "actions/upload-", "pypa/", "pyo3/", "messense/", "gradle/")
_BUILDERS = ("cibuildwheel", "maturin", "-m build", "nativeship")
_SHORT_SCRIPT = 200
_MAX_SCRIPT_DEPTH = 2


class StepFilter:
    """Says which of a job's steps are read. The others count as opaque."""

    def __init__(self, job: WorkflowJob, sources: Sources, *, run_downloads: bool) -> None:
        steps = tables_in(job.table.get("steps"))
        uploads = [step for step in steps if "upload-artifact" in _action(step)]
        values = str(
            [job.table.get("outputs"), *(step.get(key) for step in uploads for key in ("if", "with"))]
        )
        variables = _READS_A_VARIABLE.findall(values)
        is_consumed = bool(uploads) and (
            _is_needed(job) or (run_downloads and not _is_named_for(job, "diagnostics"))
        )
        names = _uploaded_folders(uploads)
        is_a_publisher = _is_named_for(job, "publishing")
        self.always: set[int] = set()
        # These only show whether the job publishes, so the first leg that runs one will do.
        self.once: set[int] = set()
        for step in steps:
            script = _script(step)
            may_stage = is_consumed and _may_fill(script, names)
            if (
                may_stage
                or (run_downloads and not script)
                or _is_kept_action(_action(step))
                or _sets(script, variables)
            ):
                self.always.add(id(step))
            elif is_a_publisher or _may_publish(_text(script, sources)):
                self.once.add(id(step))

    def __contains__(self, step: Table) -> bool:
        return id(step) in self.always or id(step) in self.once

    def note_read(self, step: Table) -> None:
        self.once.discard(id(step))


def may_download(workflow: Workflow) -> bool:
    return any(
        "uses" in job or any(map(_may_download, tables_in(job.get("steps"))))
        for job in workflow.jobs.values()
    )


def needs_full_reading(job: WorkflowJob, sources: Sources) -> bool:
    """Whether it may gather files to pass them on, runs Maven, or may be a gate."""
    steps = tables_in(job.table.get("steps"))
    texts = [_text(_script(step), sources) for step in steps]
    if any(map(_runs_maven, texts)) or not any(map(_action, steps)):
        return True
    if not any(each.uploads_something for each in job.upstream) and not any(map(_may_download, steps)):
        return False
    # It gets files. It only tests them, unless it shows a way to pass them on.
    if _is_named_for(job, "publishing") or any(map(_may_publish, texts)):
        return True
    if _is_named_for(job, "diagnostics") and not _is_needed(job):
        return False
    actions = (_action(step).partition("@")[0] for step in steps)
    others = (each for each in actions if each and not each.startswith(_INPUTS))
    return job.holds_secrets or not all(action_is("harmless", each) for each in others)


def is_worth_following(script: str, sources: Sources) -> bool:
    """Whether a script of the repository may run Maven or publish."""
    text = _text(script, sources)
    return _runs_maven(text) or _may_publish(text)


def _is_named_for(job: WorkflowJob, words: str) -> bool:
    return not listed("words", words).isdisjoint(words_in(job.title))


def _action(step: Table) -> str:
    return (text_at(step, "uses") or "").lower()


def _script(step: Table) -> str:
    return text_at(step, "run") or ""


def _may_download(step: Table) -> bool:
    action = _action(step)
    return "download" in action or "/merge" in action or action.startswith(("./", "$/"))


def _is_needed(job: WorkflowJob) -> bool:
    needs = (need for other in job.workflow.jobs.values() for need in listed_texts(other.get("needs")))
    return any(need.lower() == job.id.lower() for need in needs)


def _is_kept_action(action: str) -> bool:
    return action.startswith(_KEPT_ACTIONS) or action.partition("@")[0] in mapped("actions", "releases")


def _uploaded_folders(uploads: list[Table]) -> list[str]:
    """Words that a script which fills them would have."""
    paths = " ".join(text_at(table_at(step, "with"), "path") or "" for step in uploads)
    return re.findall(r"(?<![\w*.-])[\w-]+(?=/|\s|$)|\$(?=\{\{ *env)", paths)


def _may_fill(script: str, folders: list[str]) -> bool:
    """Short scripts are read anyway: that is quick, and shows which of them are harmless."""
    if len(script) < _SHORT_SCRIPT or any(name in script for name in _BUILDERS):
        return True
    return any(name in line for line in _COPIES.findall(script) for name in folders)


def _sets(script: str, variables: list[str]) -> bool:
    return bool(variables) and "GITHUB_" in script and any(name in script for name in variables)


def _runs_maven(text: str) -> bool:
    return "mvn" in text and bool(re.search(r"(?<![\w.-])mvnw?(?:\.cmd)?\s", text))


@cache
def _may_publish(text: str) -> bool:
    runs_gradle = "gradle" in text and any(word in text for word in ("publish", "Upload", "uploadArchives"))
    return runs_gradle or any(words in text for words in _PUBLISHING)


@cache
def _text(script: str, sources: Sources, depth: int = 0) -> str:
    """A script with those of the repository that it runs."""
    if depth >= _MAX_SCRIPT_DEPTH or (".sh" not in script and ".ps1" not in script):
        return script
    lines = (line for line in script.split("\n") if ".sh" in line or ".ps1" in line)
    names = dict.fromkeys(
        name.lstrip("/").removeprefix("./") for line in lines for name in _SCRIPT.findall(line)
    )
    files = filter(None, (sources.file(tuple(name.split("/"))) for name in names))
    return "\n".join([script, *(_text(sources.text(file), sources, depth + 1) for file in files)])
