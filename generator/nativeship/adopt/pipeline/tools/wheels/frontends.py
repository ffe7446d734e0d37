"""Read a job's runs of build front ends, such as `python -m build`, `uv build` and `pip wheel`."""

import re
from collections.abc import Iterator

from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.pipeline.platform import platform_axes
from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun
from nativeship.adopt.pipeline.tools.wheels.interpreters import (
    backend_settings,
    collecting,
    installed_pythons,
    python_named,
    wheel_runs,
)
from nativeship.adopt.pipeline.tools.wheels.maturin import maturin_actions
from nativeship.adopt.pipeline.tools.wheels.variants import ANY_PLATFORM
from nativeship.formats.workflows.model import Step
from nativeship.formats.workflows.nodes import text_at

_PURE = re.compile(
    r"(?<!no-)pure(?![\w-]*=(false|0))|(no|disable)_(\w+_)?(ext|extensions?|speedups)\b", re.IGNORECASE
)
_TASK_RUNNERS = ("hatch", "invoke", "just", "make", "nox", "pixi", "poe", "spin", "task", "tox")


def frontend_runs(job: JobRow) -> Iterator[ToolRun]:
    for call in job.calls:
        is_build = _is_frontend(call) and (call.has("--wheel", "-w") or not _asks_for_sdist(call))
        if not (is_build or _is_pip(call) or "bdist_wheel" in call.words):
            continue
        if _is_pure(job, call):
            yield _pure_run(job, call)
            continue
        hints = [call.image, *(use.text("architecture") for use, _ in job.uses("actions/setup-python"))]
        named = list(filter(None, map(python_named, (call.typed.words[0], call.option("--python")))))
        axes, settings = platform_axes(hints, job.leg.runner), backend_settings(job, call.folder)
        for run in wheel_runs(job, call, settings, axes, named or installed_pythons(job), _output(call)):
            run.hints = hints
            yield run


def _is_pip(call: ProgramRun) -> bool:
    return call.program in ("pip", "pip3") and call.words[1:2] == ("wheel",)


def _output(call: ProgramRun) -> str:
    if _is_pip(call):
        return call.option("-w", "--wheel-dir") or "."
    return call.option("-o", "--outdir", "--out-dir", "-d") or "dist"


def _is_pure(job: JobRow, call: ProgramRun) -> bool:
    """Whether it builds the fallback without native code, as its names or its switches say."""
    names = [job.leg.job.id, text_at(call.step.table, "name") or "", *call.step.env, *call.words]
    return len(job.leg.job.legs) == 1 and bool(_PURE.search(" ".join(names)))


def _pure_run(job: JobRow, call: ProgramRun) -> ToolRun:
    settings = backend_settings(job, call.folder) | collecting(call, _output(call))
    settings |= {"python": ["py3"], "runner": job.leg.runner}
    return ToolRun(call.step, call, settings, dict(ANY_PLATFORM), makes_wheels=True, keeps_step=True)


def sdist_steps(job: JobRow) -> list[Step]:
    """The steps that make a source distribution. A front end makes one unless it is told otherwise."""
    calls = (*job.calls, *(call for _, call in maturin_actions(job)))
    return [step for _, step in job.uses("hynek/build-and-inspect-python-package")] + [
        call.step
        for call in calls
        if (_is_frontend(call) and not call.has("--wheel", "-w"))
        or (_asks_for_sdist(call) and not (call.is_passive or call.moves_files))
        or (call.program in _TASK_RUNNERS and any("sdist" in word for word in call.typed.words))
        or (call.program == "maturin" and call.has("publish") and not call.has("--no-sdist"))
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
