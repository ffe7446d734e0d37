"""Turn a pipeline's other jobs into custom jobs."""

import re
from collections.abc import Iterator
from typing import Any

from nativeship.adopt.draft import Block, Entry, Note, uncommented
from nativeship.adopt.pipeline.artifacts import ArtifactSteps, script_step
from nativeship.adopt.pipeline.model import SWITCH
from nativeship.adopt.pipeline.roles import Roles
from nativeship.adopt.pipeline.steps import Copier, lost_references
from nativeship.formats.paths import shown
from nativeship.formats.workflows.model import ArtifactDownload, Leg, WorkflowJob
from nativeship.formats.workflows.nodes import tables_in

_GENERATED_JOB = re.compile(r"plan|reuse|package|gate|(publish|pages)-(snapshot|release)", re.IGNORECASE)
_MAX_LABEL = 40


def custom_jobs(roles: Roles) -> Entry:
    """The spec's `jobs`."""
    writer = _Writer(roles)
    return {name: writer.entry(leg) for job in roles.kept for name, leg in writer.names[job].items()}


class _Writer:
    """The writer of the custom jobs that stand for a workflow's other jobs."""

    def __init__(self, roles: Roles) -> None:
        self.roles, self.artifacts = roles, ArtifactSteps(roles)
        self.names = {job: self._names(job) for job in roles.kept}

    def _names(self, job: WorkflowJob) -> dict[str, Leg]:
        """A matrix whose rows download different builds becomes a job for each row."""
        name = job.id.replace("/", "-")
        is_taken = _GENERATED_JOB.fullmatch(name) or name in (
            f"build-{b.variant.id}" for b in self.roles.uploads
        )
        name += "-job" if is_taken else ""
        copies = {repr(list(map(self.artifacts.copies, leg.all(ArtifactDownload)))) for leg in job.legs}
        if len(copies) == 1:
            return {name: job.legs[0]}
        labels = [
            re.sub(r"\W+", "-", leg.label.removeprefix(job.id)).strip("-")[:_MAX_LABEL] for leg in job.legs
        ]
        if len(set(labels)) < len(labels):
            labels = [str(number) for number in range(1, len(labels) + 1)]
        return {f"{name}-{label}": leg for label, leg in zip(labels, job.legs, strict=True)}

    def entry(self, leg: Leg) -> Any:
        job, stage = leg.job, self.roles.stage(leg.job)
        is_one_row = len(self.names[job]) > 1
        copier = Copier(
            self.roles.rows[leg], leg.steps[0].scope if leg.steps else {}, fills_matrix=is_one_row
        )
        entry = Block(stage=stage, **self._wiring(leg, stage))
        left_out = ("needs", "steps", "env", *["strategy"] * is_one_row)
        own = {key: value for key, value in job.table.items() if key not in left_out}
        entry |= copier.copy(_inherited(job) | own)
        if stage != "after-publish" and self.roles.has_side_effects(job):
            condition = re.sub(r"(?s)^\$\{\{(.*)\}\}$", r"\1", str(uncommented(entry.get("if", ""))).strip())
            entry["if"] = f"{SWITCH} && " + (
                f"({condition.strip()})" if condition else "github.ref_type == 'tag'"
            )
            self._note(job, f"`{job.id}` seems to publish something, so its `if` waits for the switch too")
        if "uses" not in job.table:
            variables = copier.variables_for(job.table)
            entry |= {"env": variables} if variables else {}
            entry["steps"] = list(self._steps(leg, copier, "working-directory" in str(entry.get("defaults"))))
        if lost := lost_references(entry, [name for names in self.names.values() for name in names]):
            self._note(job, f"`{job.id}` uses {lost}, which the generated workflow does not have")
        return copier.commented(entry, next(id for id in job.workflow.jobs if id.place == job.place))

    def _wiring(self, leg: Leg, stage: str) -> Entry:
        job, keys = leg.job, Entry()
        direct = {
            each for caller in job.callers for need in caller.needs.values() for each in (need, *need.called)
        }
        if needs := [name for each in self.roles.kept if each in direct for name in self.names[each]]:
            keys["needs"] = needs if needs[1:] else needs[0]
        if upload := self.artifacts.inputs.get(job):
            keys["artifact"] = shown(upload.paths[0])
        uploads = (upload for each in leg.all(ArtifactDownload) for upload in self.roles.delivered(each))
        builds = {build for upload in uploads for build in self.roles.builds_in(upload)}
        ids = {build.variant.id for build in builds if not build.left_out}
        # With one variant, the job need not wait for the other builds.
        if len(ids) == 1 and stage == "after-build" and "outputs" not in job.table:
            keys["variants"] = {"id": ids.pop()}
        return keys

    def _steps(self, leg: Leg, copier: Copier, has_default_folder: bool) -> Iterator[Any]:
        for table in tables_in(leg.job.table.get("steps")):
            effects = [each for each in leg.effects if each.step.table is table]
            downloads = [each for each in effects if isinstance(each, ArtifactDownload)]
            taken = [upload for each in downloads for upload in self.roles.delivered(each)]
            if self.artifacts.inputs.get(leg.job) in effects or copier.decides(table) is False:
                continue
            if not taken or any(map(self.artifacts.still_exists, taken)):
                yield copier.commented(copier.copy(table), table)
            if lines := [line for each in downloads for line in self.artifacts.copies(each)]:
                step = copier.copy({key: table[key] for key in ("name", "if") if key in table})
                step |= {"working-directory": "."} if has_default_folder else {}
                yield copier.commented(Block(step | script_step(lines)), table)

    def _note(self, job: WorkflowJob, message: str) -> None:
        self.roles.notes.append(Note(message, job.place))


def _inherited(job: WorkflowJob) -> Entry:
    """The workflow's keys that a job must now state itself. Any job may read the repository."""
    keys = ("permissions",) if "uses" in job.table else ("permissions", "defaults")
    given = {key: job.workflow.table[key] for key in keys if key in job.workflow.table}
    return {key: value for key, value in given.items() if value and value != {"contents": "read"}}
