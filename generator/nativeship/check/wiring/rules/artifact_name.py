"""An artifact's name has a character that GitHub refuses, such as `/` or `:`.

The upload fails, and the job with it. Usually the name is made from a path, a container image or a platform
such as `linux/arm64`.
"""

import re
from collections.abc import Iterator

from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.formats.holes import without_holes

RULE = "artifact-name"

# https://github.com/actions/toolkit/blob/main/packages/artifact/src/internal/upload/path-and-artifact-name-validation.ts
_REFUSED = re.compile(r'["*/:<>?\\|]')


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        for upload in (each for each in flow.uploads if flow.schedule.of_step(each.step)):
            # With `archive: false`, the artifact is named after its file.
            if not upload.typed("archive") and (
                found := _REFUSED.search(without_holes(upload.typed("name")))
            ):
                # An upload that finds no file ends before it looks at the name.
                finds_files = upload.strict or upload in flow.binaries
                yield Suspicion(
                    f"job `{upload.job.id}` uploads `{upload.name}`, but a name may not have `{found[0]}`",
                    (upload.name.place,),
                    "use `-` in its place, here and in the downloads",
                    Proof(upload.job, fails=True, steps=(upload,)) if finds_files else None,
                )
