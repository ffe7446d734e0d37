"""`needs` names a job that does not exist, or goes round in a circle, or an expression reads `needs.x` in a
job that does not need `x`.

GitHub refuses the whole workflow for the first two. The third is a warning: the value is empty, and the run
goes on.
"""

from collections.abc import Iterator

from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.core.findings import listing, suggest
from nativeship.formats.workflows.nodes import listed_texts
from nativeship.formats.workflows.read import in_dependency_order

RULE = "unknown-job"


def check(trace: Trace) -> Iterator[Suspicion]:
    for workflow in trace.workflows.values():
        jobs = workflow.jobs
        known = {id.lower() for id in jobs}
        for id, table in jobs.items():
            needs = {need.lower(): need for need in listed_texts(table.get("needs"))}
            for need in (need for name, need in needs.items() if name not in known):
                message = f"job `{id}` needs `{need}`, which is not a job of this workflow"
                yield Suspicion(message, (need.place,), suggest(need, set(jobs) - {id}), Proof(None))
            mentions = workflow.mentions(id.place, "needs")
            for name, mention in {each.reference.path[1]: each for each in reversed(mentions)}.items():
                if name != "*" and name not in needs:
                    place = mention.place(trace.sources)
                    message = f"job `{id}` reads `needs.{name}`, but does not need `{name}`"
                    advice = f"add `{name}` to its `needs`" if name in known else suggest(name, needs)
                    yield Suspicion(message, (place.labelled("always empty"),), advice)
        if stuck := sorted(set(jobs) - set(in_dependency_order(jobs)), key=lambda id: id.place):
            message = f"{listing(f'`{id}`' for id in stuck)} can never start: `needs` goes round in a circle"
            yield Suspicion(
                message, (stuck[0].place,), "remove the entry of `needs` that points back", Proof(None)
            )
