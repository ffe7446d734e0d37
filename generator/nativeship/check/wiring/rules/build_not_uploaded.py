"""A job that publishing waits for builds a binary, and no upload takes it.

Downloads by pattern do not miss what was never uploaded, so the release comes out a platform short. It is an
error where the files show the output: cibuildwheel's folder, or a `cp` into a folder that the upload misspells.
It is a warning where only the job's name suggests it, as with `build-macos` beside a `build-linux` that ships.

Add an `actions/upload-artifact` step, or correct its `path`.
"""

from collections.abc import Iterator

from nativeship.check.wiring.chain import Chain
from nativeship.check.wiring.flow import Flow, root_of
from nativeship.check.wiring.model import Download, Job, Leg, Opaque, Upload, Write
from nativeship.check.wiring.naming import has_word, traits_of
from nativeship.check.wiring.paths import fixed_part, shown
from nativeship.core.findings import Finding, nearest

RULE = "build-not-uploaded"


def check(chain: Chain) -> Iterator[Finding]:
    for flow in chain.flows:
        awaited = {job for each in flow.shipments if each.channel for job in each.effect.job.upstream}
        shipping = {upload.job for upload in flow.binaries if upload in chain.published}
        for job in flow.pipeline.jobs:
            if job in awaited and not has_word(job.id, "diagnostics"):
                found = [finding for leg in job.legs for finding in _left_behind(flow, leg)]
                yield from found or _named_like_a_build(job, shipping)


def _left_behind(flow: Flow, leg: Leg) -> Iterator[Finding]:
    uploads = [effect for effect in leg.effects if isinstance(effect, Upload)]
    empty = {
        shown(root_of(each)): each for each in uploads if each in flow.binaries and not flow.uploaded[each]
    }
    mentioned = " ".join(
        word for effect in leg.effects if isinstance(effect, Opaque) for word in [effect.text]
    )
    for parcel in flow.left_behind[leg]:
        maker, path = parcel.staged_by, fixed_part(parcel.path)
        if not maker or any(isinstance(each, Opaque) for each in leg.effects[leg.effects.index(maker) :]):
            continue
        folders = [shown(path[:depth]) for depth in range(1, len(path) + 1)]
        misspelt = [
            upload
            for folder, upload in empty.items()
            if folder not in mentioned and nearest(folder, folders, 0.8)
        ]
        if isinstance(maker, Write) and (empty or not _uploads_in(leg.job)):
            misspelt = list(empty.values())
        elif not misspelt:
            continue
        places = [upload.paths_at.labelled("the upload looks here") for upload in misspelt[:1]]
        yield Finding(
            RULE,
            f"job `{leg.label}` leaves its binaries in {shown(path)}, and no upload takes them",
            (*places, maker.step.place.labelled("built here")),
            f"upload {shown(path)} with actions/upload-artifact",
        )


def _uploads_in(job: Job) -> bool:
    return any(
        isinstance(effect, Upload) and not has_word(effect.name, "diagnostics")
        for leg in job.legs
        for effect in leg.effects
    )


def _named_like_a_build(job: Job, shipping: set[Job]) -> Iterator[Finding]:
    effects = [effect for leg in job.legs for effect in leg.effects]
    traits = traits_of(job.id)
    if not traits.names_a_build or job.called or _uploads_in(job):
        return
    builds = [effect for effect in effects if isinstance(effect, Opaque)]
    if not builds or any(isinstance(effect, Download) for effect in effects) or "uses" in job.table:
        return
    siblings = sorted(
        (each for each in shipping if traits_of(each.id).rest == traits.rest), key=lambda each: each.place
    )
    if siblings:
        yield Finding(
            RULE,
            f"job `{job.id}` uploads nothing, while the binaries of `{siblings[0].id}` are published",
            (job.place.labelled("built here"), siblings[0].place.labelled("this one uploads its binaries")),
            f"add an actions/upload-artifact step to `{job.id}`",
            "warning",
        )
