"""An artifact is uploaded with version 3 or older of the actions and downloaded with version 4 or newer, or
the other way round.

The two keep artifacts in different stores, so the download finds nothing. It is a warning if both sides are
old: github.com has retired those versions and fails the step, but other servers may still run them. With
version 4, each upload needs a name of its own.
"""

import re
from collections.abc import Iterator

from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.formats.workflows.model import ArtifactDownload, ArtifactUpload

RULE = "artifact-version"

_ADVICE = "use version 4 or newer of upload-artifact and download-artifact"


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        reported = set()
        for download, uploads in flow.deliveries.items():
            for upload in uploads:
                is_awaited = upload.job in download.job.upstream
                is_needed = download.wanted != "*" or (is_awaited and upload in flow.binaries)
                # Other actions download through GitHub's API, which has the artifacts of every version.
                is_official = download.major or not download.run
                if is_needed and is_official and upload.is_before_v4 != download.is_before_v4:
                    reported |= {upload.step.place, download.step.place}
                    steps = (
                        each.step.place.labelled("before version 4" if each.is_before_v4 else "4 or newer")
                        for each in (download, upload)
                    )
                    yield Suspicion(
                        f"job `{download.job.id}` cannot see `{upload.name}`, because the upload and the "
                        "download use incompatible versions of the actions",
                        tuple(steps),
                        _ADVICE,
                        _proof(download, upload, uploads),
                    )
        for effect in (*flow.uploads, *flow.deliveries):
            if effect.is_before_v4 and effect.step.place not in reported:
                message = (
                    f"job `{effect.job.id}` uses a version of the artifact actions that GitHub has retired"
                )
                yield Suspicion(message, (effect.step.place,), _ADVICE)


def _proof(download: ArtifactDownload, upload: ArtifactUpload, taken: list[ArtifactUpload]) -> Proof | None:
    if not upload.major or not download.major:
        return None
    old = download if download.is_before_v4 else upload
    unless = ""
    if re.search("@[0-9a-f]{40}", str(old.step.table.get("uses"))):
        unless = "the commit may be newer than its comment says"
    elif download.wanted == "*" and any(each.is_before_v4 == download.is_before_v4 for each in taken):
        unless = "the job may need only the other artifacts"
    return Proof(download.job, fails=True, steps=(download, upload), unless=unless)
