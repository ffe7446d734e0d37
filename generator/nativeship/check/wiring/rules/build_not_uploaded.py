"""A job that publishing waits for builds a binary, and no upload takes it.

Downloads by pattern do not miss what was never uploaded, so the release comes out a platform short. It is
an error if the upload looks in another folder than the one that the build fills. It is a warning if the job
has no upload, since it may only check that the code builds.
"""

from collections.abc import Iterator

from nativeship.check.wiring.naming import has_word, is_diagnostic, kind_of, traits_of
from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.core.findings import Place, nearest
from nativeship.facts.wiring import listed
from nativeship.formats.paths import Glob, fixed_part, is_known, shown
from nativeship.formats.workflows.model import (
    ArtifactDownload,
    ArtifactUpload,
    Leg,
    Opaque,
    WorkflowJob,
    Write,
)

RULE = "build-not-uploaded"


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        downloading = (each for each in flow.publishers if each.effect.leg.all(ArtifactDownload))
        awaited = {job for each in downloading for job in each.job.upstream}
        shipping = sorted(
            {upload.job for upload in flow.binaries if upload in flow.published}, key=lambda job: job.place
        )
        for job in flow.pipeline.jobs:
            if job in awaited and not has_word(job.id, "diagnostics"):
                found = [finding for leg in job.legs for finding in _files_not_uploaded(flow, leg)]
                yield from found or _build_job_without_upload(job, shipping)
        for upload in flow.uploads:
            if not upload.paths and upload in flow.published:
                message = f"job `{upload.job.id}` gives no `path` for the artifact `{upload.name}`"
                yield Suspicion(
                    message,
                    (upload.name.place,),
                    "add the `path` of its binaries",
                    Proof(upload.job, fails=True, steps=(upload,)),
                )


def _files_not_uploaded(flow: Flow, leg: Leg) -> Iterator[Suspicion]:
    # The uploads of binaries that take none of the files which the job is seen to make.
    empty_uploads = [
        each for each in leg.all(ArtifactUpload) if each.paths and not flow.taken[each] and kind_of(each)
    ]
    for file in flow.not_collected[leg]:
        maker, path = file.staged_by, fixed_part(file.path)
        if not maker or maker.precedes(Opaque):
            continue
        if isinstance(maker, Write):
            is_a_build_job = has_word(leg.job.id, "wheels", "outputs")
            if empty_uploads or (is_a_build_job and not _uploads_binaries(leg.job)):
                yield _suspicion(leg, path, maker.step.place, empty_uploads)
        elif misspelt := [upload for upload in empty_uploads if _misspells(upload, path)]:
            yield _suspicion(leg, path, maker.step.place, misspelt)
    of_jars = [
        upload for upload in empty_uploads if all(shown(path).endswith(".jar") for path in upload.paths)
    ]
    for run in flow.shipments if of_jars else ():
        if run.effect.leg is leg and run.jars and not run.open and not run.effect.precedes(Opaque):
            yield _suspicion(leg, min(jar.file[:-1] for jar in run.jars), run.effect.step.place, of_jars)


def _misspells(upload: ArtifactUpload, staged: Glob) -> bool:
    folder = shown(upload.root)
    is_built_there = any(folder in step.text for step in upload.leg.all(Opaque))
    folders = [shown(staged[:depth]) for depth in range(1, len(staged) + 1)]
    return is_known(staged) and not is_built_there and bool(nearest(folder, folders, 0.8))


def _uploads_binaries(job: WorkflowJob) -> bool:
    return any(not is_diagnostic(upload) for leg in job.legs for upload in leg.all(ArtifactUpload))


def _suspicion(leg: Leg, path: Glob, built_at: Place, uploads: list[ArtifactUpload]) -> Suspicion:
    places, proof = [built_at.labelled("built here")], None
    if uploads:
        upload = uploads[0]
        places.insert(0, upload.paths_at.labelled("the upload looks here"))
        proof = Proof(
            leg.job,
            fails=upload.strict,
            steps=(upload,),
            values=(path, *upload.paths),
            meanwhile=upload.earlier,
        )
    message = f"job `{leg.job.id}` leaves its binaries in {shown(path)}, and no upload takes them"
    return Suspicion(message, tuple(places), f"upload {shown(path)} with actions/upload-artifact", proof)


def _build_job_without_upload(job: WorkflowJob, shipping: list[WorkflowJob]) -> Iterator[Suspicion]:
    def role(job: WorkflowJob) -> frozenset[str]:
        return traits_of(job.id).rest - listed("words", "wheels")

    if _uploads_binaries(job) or job.may_upload_unseen or "uses" in job.table:
        return
    only_builds = all(leg.all(Opaque) and not leg.all(ArtifactDownload) for leg in job.legs)
    if not only_builds or not (traits_of(job.id).names_a_build or has_word(job.id, "wheels")):
        return
    if sibling := next((each for each in shipping if role(each) == role(job)), None):
        yield Suspicion(
            f"job `{job.id}` uploads nothing, while the binaries of `{sibling.id}` are published",
            (job.place.labelled("built here"), sibling.place.labelled("this one uploads its binaries")),
            f"add an actions/upload-artifact step to `{job.id}`",
        )
