"""What each job of a pipeline is for, and so whether a generated job replaces it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from nativeship.adopt.draft import Note
from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.pipeline.model import Build
from nativeship.adopt.pipeline.steps import only_prints
from nativeship.adopt.pipeline.tools.run import JobRow
from nativeship.adopt.pipeline.tools.wheels import lists_builds, sdist_steps
from nativeship.check.wiring.naming import has_word, is_diagnostic
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.core.findings import listing
from nativeship.core.yamlfile import texts_in
from nativeship.facts.load import load
from nativeship.formats.paths import Glob, shown
from nativeship.formats.workflows.model import ArtifactDownload, ArtifactUpload, Leg, PublishStep, WorkflowJob

_PUBLISHING_VERBS = {"publish", "push", "deploy"}


@dataclass(eq=False)
class Roles:
    """The jobs of one workflow. Its builds are filled in before any role is asked for."""

    flow: Flow
    rows: dict[Leg, JobRow] = field(default_factory=dict)
    builds: dict[Leg, Sequence[Build]] = field(default_factory=dict)
    uploads: Mapping[Build, Sequence[ArtifactUpload]] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    pythons: dict[ArtifactUpload, set[str]] = field(default_factory=dict)
    """The Pythons of the wheels in each upload. A variant may now build those of several uploads."""
    joined: list[Build] = field(default_factory=list)
    """Those of its builds that another workflow makes and publishes."""

    @property
    def file(self) -> str:
        return self.flow.pipeline.workflow.file

    @cached_property
    def shipments(self) -> list[PublishingStep]:
        """The steps that publish to a kind of registry that nativeship has."""
        return [each for each in self.flow.publishers if each.channel in ("Maven", "PyPI", "GitHub Releases")]

    @cached_property
    def builders(self) -> set[WorkflowJob]:
        return {leg.job for leg in self.builds}

    @cached_property
    def publishers(self) -> set[WorkflowJob]:
        return {each.job for each in self.shipments} - self.builders

    @cached_property
    def packagers(self) -> set[WorkflowJob]:
        return set(filter(self._packs, self.flow.pipeline.jobs)) - self.builders

    @cached_property
    def kept(self) -> list[WorkflowJob]:
        """The jobs that become custom jobs. A reusable workflow stays whole unless some of it is replaced."""
        replaced = {each for job in self.builders | self.publishers | self.packagers for each in job.callers}
        outermost = (job for job in self.flow.pipeline.jobs if not job.caller or job.caller in replaced)
        return [job for job in outermost if job not in replaced and not self._is_a_gate(job)]

    def delivered(self, download: ArtifactDownload) -> list[ArtifactUpload]:
        return [each for each in self.flow.deliveries.get(download, ()) if each.job in download.job.upstream]

    def folder_of(self, download: ArtifactDownload, upload: ArtifactUpload) -> Glob:
        """Where a download puts one of its artifacts."""
        is_flat = download.merged or self.flow.has_lone_match(download)
        return download.folder if is_flat else (*download.folder, str(upload.name))

    def builds_in(self, upload: ArtifactUpload) -> list[Build]:
        return [build for build, uploads in self.uploads.items() if upload in uploads]

    def stage(self, job: WorkflowJob) -> str:
        if not self.publishers.isdisjoint(job.upstream):
            return "after-publish"
        if any(job in each.upstream for each in self.builders) and self.packagers.isdisjoint(job.upstream):
            return "before-build"
        if (
            self.shipments
            and self.has_side_effects(job)
            and not any(job in each.upstream for each in self.kept)
        ):
            return "after-publish"
        if not self.packagers.isdisjoint(job.upstream):
            return "after-package"
        return "beside-build" if self.builders.isdisjoint(job.upstream) else "after-build"

    def has_side_effects(self, job: WorkflowJob) -> bool:
        """Whether it may change something outside the run, such as a release, a site or another registry."""
        can_write = job.holds_secrets or "write" in texts_in(job.table.get("permissions"))
        is_named_so = has_word(job.title, "publishing") and not has_word(job.id, "diagnostics", "gates")
        active = (call for call in self._calls(job) if not call.is_passive and "--dry-run" not in call.words)
        return (
            (is_named_so and can_write)
            or any(leg.all(PublishStep) for each in (job, *job.called) for leg in each.legs)
            or any(_PUBLISHING_VERBS.intersection(call.words[1:3]) for call in active)
        )

    def changes(self) -> Iterator[Note]:
        """What the generated workflow does differently with these jobs."""
        awaited = {each for job in self.publishers for each in job.upstream}
        free = [job for job in self.kept if job not in awaited and self.stage(job) != "after-publish"]
        if self.publishers and free:
            named = listing((f"`{job.id}`" for job in free), limit=len(free))
            yield Note(
                f"publishing now also waits for {named}; `continue-on-error` undoes that", free[0].place
            )
        kept = {each: job for job in self.kept for each in (job, *job.called)}
        for download in (each for each in self.flow.deliveries if each.job in self.publishers):
            for upload in (each for each in self.delivered(download) if each.job in kept):
                if not download.by_name and self.stage(kept[upload.job]) == "before-build":
                    continue
                message = (
                    f"`{upload.name}` is no longer published: name its files in a package of `type: file`"
                )
                if "src" in download.folder:
                    message = f"the Java build no longer gets `{upload.name}`: make it in `packaging.setup`"
                yield from [Note(message, upload.name.place)] * (not is_diagnostic(upload))
        for job in sorted(self.publishers | self.packagers, key=lambda each: each.place):
            if extras := listing(f"`{each}`" for each in self._extras(job)):
                yield Note(f"nativeship replaces `{job.id}`, which also ran {extras}", job.place)

    def _extras(self, job: WorkflowJob) -> list[str]:
        """The scripts, programs and actions that are no part of packaging or publishing."""
        known = load("importing")
        active = (call for call in self._calls(job) if not (call.is_passive or call.moves_files))
        programs = {call.script or call.program for call in active if call.program not in known["publishers"]}
        actions = (use.action for leg in job.legs for use in leg.actions)
        return sorted(
            programs | {each for each in actions if not re.search(known["publishing-actions"], each)}
        )

    def _calls(self, job: WorkflowJob) -> list[ProgramRun]:
        return [call for leg in job.legs for call in self.rows[leg].calls]

    def _packs(self, job: WorkflowJob) -> bool:
        """Whether it makes the sdist, or turns the builds into packages for later jobs."""
        uploads = [each for leg in job.legs for each in leg.all(ArtifactUpload) if not is_diagnostic(each)]
        if uploads and any(sdist_steps(self.rows[leg]) for leg in job.legs):
            return True
        downloads = (each for leg in job.legs for each in leg.all(ArtifactDownload))
        takes_builds = any(self.builds_in(upload) for each in downloads for upload in self.delivered(each))
        is_merged = any(use.action.endswith("/merge") for leg in job.legs for use in leg.actions)
        is_passed_on = not self.flow.downloaded.isdisjoint(uploads)
        jars = (path for each in uploads for path in each.paths if shown(path).endswith(".jar"))
        return takes_builds and (is_merged or is_passed_on or (not self.shipments and any(jars)))

    def _is_a_gate(self, job: WorkflowJob) -> bool:
        """Whether it only sums up other jobs or decides when to publish, as the generated jobs now do."""
        if any(map(lists_builds, self._calls(job))):
            return True
        if job.table.keys() & {"environment", "outputs", "uses"}:
            return False
        text, calls = " ".join(texts_in(job.table)), self._calls(job)
        if any(leg.actions for leg in job.legs):
            return "alls-green" in text
        return only_prints(calls) or (".result" in text and all(call.is_passive for call in calls))
