"""`workflow_run` waits for a workflow that has another name, or a job calls a workflow file that does not
exist.

A `workflow_run` that matches nothing raises no error on GitHub. The workflow behind it, often the one that
publishes, simply never starts.

`workflow_run` takes a workflow's `name`, not its file name. Correct it.
"""

from collections.abc import Iterator

from nativeship.check.wiring.trace import Trace
from nativeship.core.findings import Finding, suggest
from nativeship.core.yamlfile import places_of
from nativeship.formats.holes import may_match
from nativeship.formats.workflows.nodes import text_at
from nativeship.formats.workflows.read import awaited_workflows, called_file

RULE = "unknown-workflow"

_BUILT_INTO_GITHUB = ("CodeQL", "Dependabot Updates", "pages-build-deployment", "pages build and deployment")


def check(trace: Trace) -> Iterator[Finding]:
    names = [workflow.name for workflow in trace.workflows.values()]
    files = trace.sources.names(".github/workflows/*.y*ml")
    for workflow in trace.workflows.values():
        for wanted in awaited_workflows(workflow) if len(names) == len(files) else ():
            known = [*names, *files, *_BUILT_INTO_GITHUB]
            if not any(wanted.lower() == name.lower() or may_match(wanted, name) for name in known):
                message = f"`{workflow.name}` waits for the workflow `{wanted}`, but none has that name"
                others = [name for name in names if name != workflow.name]
                yield Finding(RULE, message, (wanted.place,), suggest(wanted, others))
        for id, table in workflow.jobs.items():
            if (file := called_file(table)) and file not in files:
                message = f"job `{id}` calls {file}, which does not exist"
                yield Finding(RULE, message, places_of(text_at(table, "uses")), suggest(file, files))
