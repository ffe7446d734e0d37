"""A step looks for binaries under a path that can never match.

An upload refuses a path with `..` in it. That is an error, since the step fails. It also skips hidden folders
such as `.libs`. A wheel's file name has `_` for each `-` in the project's name, and its tag is spelt
`manylinux2014` or `manylinux_2_28`. Those are warnings: the step finds nothing, and usually passes.
"""

import re
from collections.abc import Iterator

from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.formats.paths import fixed_part, shown
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import ArtifactUpload

RULE = "unmatchable-path"

# https://packaging.python.org/en/latest/specifications/platform-compatibility-tags/
_MISSPELT_TAG = re.compile(r"manylinux2_\d+|manylinux_20\d\d|musllinux\d")
_PROJECT_NAME = re.compile(r"""(?m)^\s*name\s*=\s*["'](\w+-[\w-]+)["']""")


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        for upload in flow.binaries:
            yield from _parent_folders(upload)
            yield from _hidden_folders(upload)
        for effect in flow.pipeline.effects:
            for name in (path[-1] for path in effect.paths_read if path and path[-1].endswith(".whl")):
                if fault := _wheel_name_fault(name, trace.sources):
                    message = f"job `{effect.job.id}` looks for {name}, but {fault}"
                    yield Suspicion(message, (effect.paths_place,), "correct the pattern")


def _parent_folders(upload: ArtifactUpload) -> Iterator[Suspicion]:
    """https://github.com/actions/toolkit/blob/main/packages/glob/src/internal-pattern.ts"""
    lines = (line.strip() for line in upload.typed("path").splitlines())
    path = next((each for each in lines if ".." in each.split("/") and each[0] != "#"), None)
    if path and upload.major != 1:
        yield Suspicion(
            f"job `{upload.job.id}` uploads {path}, but the action refuses a path with `..` in it",
            (upload.paths_at,),
            "give the path from the top of the workspace; `working-directory` is only for scripts",
            Proof(
                upload.job,
                fails=True,
                steps=(upload,),
                unless="" if upload.major else "its version is not shown",
            ),
        )


def _hidden_folders(upload: ArtifactUpload) -> Iterator[Suspicion]:
    """Report a hidden name at or below the path's last fixed folder, where the action starts to search."""
    for path in upload.paths if upload.skips_hidden else ():
        searched = path[max(len(fixed_part(path)) - 1, 0) :]
        if hidden := next((each for each in searched if re.match(r"\.\w", each)), None):
            message = f"job `{upload.job.id}` takes {shown(path)}, but the upload skips the hidden `{hidden}`"
            yield Suspicion(message, (upload.paths_at,), "add `include-hidden-files: true`")


def _wheel_name_fault(pattern: str, sources: Sources) -> str | None:
    if tag := _MISSPELT_TAG.search(pattern):
        return f"no wheel has the tag `{tag[0]}`"
    if not re.match(r"\w+-[A-Za-z]", pattern):
        return None
    projects = (
        text for name, text in sources.texts("build") if name.endswith(("pyproject.toml", "setup.py"))
    )
    names = (name for text in projects for name in _PROJECT_NAME.findall(text) if pattern.startswith(name))
    return next((f"the wheels of `{name}` start with {name.replace('-', '_')}" for name in names), None)
