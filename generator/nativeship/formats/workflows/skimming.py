"""Choose the steps that matter to a release, so that the scripts of all others need not be parsed.

Parsing every script for every matrix leg is most of the work of reading a large repository, and most jobs
neither get files from another job nor pass any on.
"""

import re
from functools import cache

from nativeship.core.yamlfile import Node, Table
from nativeship.facts.wiring import action_is, listed, mapped
from nativeship.formats.names import words_in
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.local import IN_THIS_REPOSITORY, called_file, composite_action
from nativeship.formats.workflows.model import Workflow, WorkflowJob
from nativeship.formats.workflows.nodes import listed_texts, table_at, tables_in, text_at

RETRY_ACTION = "wandalen/wretry.action"
"""An action that runs the action which its input `action` names."""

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
_KEPT_ACTIONS = (
    "actions/checkout",
    "actions/download-",
    "actions/upload-",
    "pypa/",
    "pyo3/",
    "messense/",
    "gradle/",
    "samuelmeuli/",
)
_BUILDERS = ("cibuildwheel", "maturin", "-m build", "nativeship")
_SHORT_SCRIPT = 200
_MAX_SCRIPT_DEPTH = 2


class StepFilter:
    """The set of a job's steps that are read. The others count as opaque."""

    def __init__(self, job: WorkflowJob, sources: Sources, *, run_downloads: bool) -> None:
        steps = _steps_of(job.table, sources)
        uploads = [step for step in steps if _is_upload(step)]
        callers = [step for step in steps if any(map(_is_upload, _inner_steps(step, sources) or ()))]
        settings = [step.get(key) for step in (*uploads, *callers) for key in ("if", "with")]
        variables = _READS_A_VARIABLE.findall(str([job.table.get("outputs"), *settings]))
        is_consumed = bool(uploads) and (
            _is_needed(job) or (run_downloads and not _is_named_for(job, "diagnostics"))
        )
        # Any action may upload what a later job downloads.
        is_awaited = run_downloads and bool(_is_needed(job) or job.caller or job.needs or uploads)
        names = _uploaded_folders(uploads)
        is_a_publisher = _is_named_for(job, "publishing")
        self.always: set[int] = set()
        # These only show whether the job publishes or how it runs Maven, so one leg will do.
        self.once: set[int] = set()
        for step in steps:
            script = _script(step)
            may_stage = is_consumed and _may_fill(script, names)
            is_needed_action = (is_awaited and not script) or _is_kept_action(_action(step))
            if may_stage or is_needed_action or _sets_any(script, variables):
                self.always.add(id(step))
            elif is_a_publisher or is_worth_following(script, sources):
                self.once.add(id(step))
        for step in reversed(steps):
            if any(each in self for each in _inner_steps(step, sources) or ()):
                self.always.add(id(step))

    def __contains__(self, step: Table) -> bool:
        return id(step) in self.always or id(step) in self.once

    def note_read(self, step: Table) -> None:
        self.once.discard(id(step))


def may_download(workflow: Workflow, workflows: dict[str, Workflow], sources: Sources) -> bool:
    """Whether a job of the workflow, or of one that it calls, may download an artifact."""
    pending = [workflow]
    for job in (job for each in pending for job in each.jobs.values()):
        called = workflows.get(called_file(job) or "")
        calls_an_unknown = "uses" in job and not called
        if calls_an_unknown or any(_may_download(each, sources) for each in _steps_of(job, sources)):
            return True
        pending += [called] if called and called not in pending else []
    return False


def needs_full_reading(job: WorkflowJob, sources: Sources) -> bool:
    """Whether the job may gather files to pass them on, runs Maven, or may be a gate."""
    steps = _steps_of(job.table, sources)
    texts = [_with_called_scripts(_script(step), sources) for step in steps]
    is_a_test = _is_named_for(job, "diagnostics")
    if (any(map(_runs_maven, texts)) and not is_a_test) or (job.needs and not any(map(_action, steps))):
        return True
    follows_an_upload = any(each.uploads_something for each in job.upstream)
    if not follows_an_upload and not any(_may_download(step, sources) for step in steps):
        return False
    # It gets files. It only tests them, unless it shows a way to pass them on.
    if _is_named_for(job, "publishing") or any(map(_may_publish, texts)):
        return True
    if is_a_test and not _is_needed(job):
        return False
    actions = (_action(step).partition("@")[0] for step in steps if _inner_steps(step, sources) is None)
    others = (each for each in actions if each and not each.startswith(_INPUTS))
    return not all(action_is("harmless", each) for each in others) or job.holds_secrets


def is_worth_following(script: str, sources: Sources) -> bool:
    """Whether a script of the repository may run Maven or publish."""
    text = _with_called_scripts(script, sources)
    return _runs_maven(text) or _may_publish(text)


def _is_named_for(job: WorkflowJob, words: str) -> bool:
    return not listed("words", words).isdisjoint(words_in(job.title))


def _action(step: Table) -> str:
    uses = (text_at(step, "uses") or "").lower()
    wrapped = uses.startswith(RETRY_ACTION) and text_at(table_at(step, "with"), "action")
    return wrapped.lower() if wrapped else uses


def _script(step: Table) -> str:
    return text_at(step, "run") or ""


def _steps_of(job: dict[str, Node], sources: Sources) -> list[Table]:
    """A job's steps, each followed by those of the composite action that it uses."""
    steps = tables_in(job.get("steps"))
    return [each for step in steps for each in (step, *(_inner_steps(step, sources) or ()))]


def _inner_steps(step: Table, sources: Sources) -> list[Table] | None:
    uses = step.get("uses")
    if isinstance(uses, str) and uses.startswith(IN_THIS_REPOSITORY):
        return _composite_steps(uses, sources)
    return None


@cache
def _composite_steps(action: str, sources: Sources) -> list[Table] | None:
    """The steps of a composite action and of those that it uses. None if one of them cannot be read."""
    actions, steps = [action], []
    for each in actions:
        found = composite_action(each, (), sources)
        if not found:
            return None
        steps += (own := tables_in(table_at(found[1], "runs").get("steps")))
        used = (text_at(step, "uses") or "" for step in own)
        actions += (name for name in used if name.startswith(IN_THIS_REPOSITORY) and name not in actions)
    return steps


def _is_upload(step: Table) -> bool:
    return "upload-artifact" in _action(step)


def _may_download(step: Table, sources: Sources) -> bool:
    action = _action(step)
    if action.startswith(IN_THIS_REPOSITORY):
        return _inner_steps(step, sources) is None
    return "download" in action or "/merge" in action


def _is_needed(job: WorkflowJob) -> bool:
    return job.id.lower() in _needed_jobs(job.workflow)


@cache
def _needed_jobs(workflow: Workflow) -> set[str]:
    return {need.lower() for job in workflow.jobs.values() for need in listed_texts(job.get("needs"))}


def _is_kept_action(action: str) -> bool:
    return action.startswith(_KEPT_ACTIONS) or action.partition("@")[0] in mapped("actions", "releases")


def _uploaded_folders(uploads: list[Table]) -> list[str]:
    """The folder names in the uploads' paths, which a script that fills them would mention."""
    paths = " ".join(text_at(table_at(step, "with"), "path") or "" for step in uploads)
    return re.findall(r"(?<![\w*.-])[\w-]+(?=/|\s|$)|\$(?=\{\{ *env)", paths)


def _may_fill(script: str, folders: list[str]) -> bool:
    """Whether a script may fill the folders. Short ones count, since they are quick to read."""
    if len(script) < _SHORT_SCRIPT or any(name in script for name in _BUILDERS):
        return True
    return any(name in line for line in _COPIES.findall(script) for name in folders)


def _sets_any(script: str, variables: list[str]) -> bool:
    return bool(variables) and "GITHUB_" in script and any(name in script for name in variables)


def _runs_maven(text: str) -> bool:
    return "mvn" in text and bool(re.search(r"(?<![\w.-])mvnw?(?:\.cmd)?\s", text))


@cache
def _may_publish(text: str) -> bool:
    runs_gradle = "gradle" in text and any(word in text for word in ("publish", "Upload", "uploadArchives"))
    return runs_gradle or any(words in text for words in _PUBLISHING)


@cache
def _scripts_in(line: str) -> list[str]:
    return [name.lstrip("/").removeprefix("./") for name in _SCRIPT.findall(line)]


@cache
def _with_called_scripts(script: str, sources: Sources, depth: int = 0) -> str:
    """A script's text, followed by that of the repository's scripts that it runs."""
    if depth >= _MAX_SCRIPT_DEPTH or (".sh" not in script and ".ps1" not in script):
        return script
    lines = (line for line in script.split("\n") if ".sh" in line or ".ps1" in line)
    names = dict.fromkeys(name for line in lines for name in _scripts_in(line))
    files = filter(None, (sources.file(tuple(name.split("/"))) for name in names))
    return "\n".join(
        [script, *(_with_called_scripts(sources.text(file), sources, depth + 1) for file in files)]
    )
