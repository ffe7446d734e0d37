"""Read a job's runs of build front ends, such as `python -m build`, `uv build` and `pip wheel`."""

from collections.abc import Iterator

from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.pipeline.platform import platform_axes
from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun
from nativeship.adopt.pipeline.tools.wheels.interpreters import (
    backend_settings,
    installed_pythons,
    python_named,
    wheel_runs,
)
from nativeship.adopt.pipeline.tools.wheels.maturin import maturin_actions
from nativeship.formats.workflows.model import Step


def frontend_runs(job: JobRow) -> Iterator[ToolRun]:
    for call in job.calls:
        is_pip = call.program in ("pip", "pip3") and call.words[1:2] == ("wheel",)
        is_build = _is_frontend(call) and (call.has("--wheel", "-w") or not _asks_for_sdist(call))
        if not (is_build or is_pip or "bdist_wheel" in call.words):
            continue
        hints = [call.image, *(use.text("architecture") for use, _ in job.uses("actions/setup-python"))]
        named = list(filter(None, map(python_named, (call.typed.words[0], call.option("--python")))))
        output = (
            call.option("-w", "--wheel-dir") or "."
            if is_pip
            else call.option("-o", "--outdir", "--out-dir", "-d")
        )
        axes, settings = platform_axes(hints, job.leg.runner), backend_settings(job, call.folder)
        for run in wheel_runs(job, call, settings, axes, named or installed_pythons(job), output or "dist"):
            run.hints = hints
            yield run


def sdist_steps(job: JobRow) -> list[Step]:
    """The steps that make a source distribution. A front end makes one unless it is told otherwise."""
    calls = (*job.calls, *(call for _, call in maturin_actions(job)))
    return [
        call.step
        for call in calls
        if (_is_frontend(call) and not call.has("--wheel", "-w"))
        or (_asks_for_sdist(call) and not call.is_passive)
    ]


def _is_frontend(call: ProgramRun) -> bool:
    launched = call.words[0] == "build" and call.typed.words[0] != "build"
    tools = ("uv", "poetry", "hatch", "pdm")
    return (
        launched
        or call.program == "pyproject-build"
        or (call.program in tools and "build" in call.words[1:2])
    )


def _asks_for_sdist(call: ProgramRun) -> bool:
    return call.has("--sdist", "sdist") or (_is_frontend(call) and call.has("-s"))
