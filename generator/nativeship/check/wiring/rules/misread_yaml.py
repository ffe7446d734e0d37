"""GitHub reads a value otherwise than it looks.

A version such as `3.10` with no quotes is the number 3.1, so the step asks for another version. That is an
error if its key is named for a version. A `run` of several lines with no `|` is one line, so its later
commands become arguments of the first. No shell reads an action's inputs, so `$NAME` in an artifact's `path`
stays as it is.
"""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from nativeship.check.wiring.naming import is_diagnostic
from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.core.findings import Place
from nativeship.core.yamlfile import Text
from nativeship.facts.wiring import listed
from nativeship.formats.paths import Glob, shown
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import Effect, WorkflowJob

RULE = "misread-yaml"

_LOSES_A_ZERO = re.compile(r"\d+\.\d*[1-9]0+")
_VERSION_KEY = re.compile(r"(?i)version|^py")
_MAX_LINES = 40


def check(trace: Trace) -> Iterator[Suspicion]:
    releasing = {job.place for job in trace.release_jobs}
    for job, *_ in trace.instances:
        for key, text in job.workflow.scalars[job.place]:
            if text[-1:] == "0" and text.plain and _LOSES_A_ZERO.fullmatch(text):
                yield from _version_read_as_number(job, key, text)
            elif key == "run" and text.plain and not text.place.width and job.place in releasing:
                yield from _joined_lines(text, trace.sources)
    for flow in trace.flows:
        yield from _shell_variables(flow)


def _shell_variables(flow: Flow) -> Iterator[Suspicion]:
    paths: list[tuple[Effect, Place, Glob]] = [
        (each, each.folder_at, each.folder) for each in flow.deliveries
    ]
    paths += [
        (each, each.paths_at, path) for each in flow.uploads if not is_diagnostic(each) for path in each.paths
    ]
    for effect, place, path in paths:
        if "$" in shown(path) and (found := re.search(r"\$(?:env:|\{)?([A-Z]\w+)\}?", shown(path))):
            right = "github.workspace" if found[1] == "GITHUB_WORKSPACE" else f"env.{found[1]}"
            message = (
                f"job `{effect.job.id}` has `{found[0]}` in an artifact's `path`, where no shell fills it in"
            )
            yield Suspicion(
                message, (place,), "write `~`" if found[1] == "HOME" else f"write `${{{{ {right} }}}}`"
            )


def _version_read_as_number(job: WorkflowJob, key: str, text: Text) -> Iterator[Suspicion]:
    is_version = bool(_VERSION_KEY.search(key))
    if is_version or f"matrix.{key}" in str(job.table):
        message = f"`{key}: {text}` is read as the number {text.rstrip('0')}"
        yield Suspicion(message, (text.place,), f'write "{text}"', Proof(job) if is_version else None)


def _joined_lines(script: Text, sources: Sources) -> Iterator[Suspicion]:
    lines = [each.strip() for each in sources.lines(script.place.file)[script.place.line - 1 :][:_MAX_LINES]]
    for before, line in takewhile(lambda pair: pair[1] and pair[1] in script, pairwise(lines)):
        name, last = line.split()[0], before.split()[-1]
        is_continued = last[-1] in "&|;(\"'" or last[0] == "-" or "docker" in script
        if name in listed("commands", "usual") and not is_continued:
            message = f"`{name}` never runs: YAML joins the lines of this `run` into one command"
            yield Suspicion(message, (script.place,), "write `run: |`")
