"""Read a job's runs of build front ends, such as `python -m build`, `uv build` and `pip wheel`."""

import re
from collections.abc import Iterator, Sequence

from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.pipeline.platform import platform_axes, runner_platform
from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun, as_setting
from nativeship.adopt.pipeline.tools.wheels.interpreters import (
    backend_settings,
    installed_pythons,
    note_unknown_glibc,
    python_named,
    wheel_runs,
)
from nativeship.adopt.pipeline.tools.wheels.kept_steps import collecting, reason_on_linux, without_upload
from nativeship.adopt.pipeline.tools.wheels.maturin import maturin_actions
from nativeship.adopt.pipeline.tools.wheels.tooling import REPAIR_TOOLS
from nativeship.adopt.pipeline.tools.wheels.variants import ANY_PLATFORM
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import fixed_part, shown
from nativeship.formats.shell import commands_of
from nativeship.formats.workflows.evaluate import scalars_in
from nativeship.formats.workflows.model import ActionUse, ArtifactUpload, Step
from nativeship.formats.workflows.nodes import text_at

_PURE = re.compile(
    r"(?<!no-)pure(?![\w-]*=(false|0))|(no|disable)_(\w+_)?(ext|extensions?|speedups)\b", re.IGNORECASE
)
_IMAGE = re.compile(r"(many|musl)linux[\d_]")
_WHEELS = re.compile(r"whl$|manylinux|wheelhouse")
_TASK_RUNNERS = ("hatch", "invoke", "just", "make", "nox", "pixi", "poe", "spin", "task", "tox")


def frontend_runs(job: JobRow) -> Iterator[ToolRun]:
    if not (calls := list(filter(_builds_a_wheel, job.calls))):
        yield from _script_runs(job)
    for call in calls:
        if _is_pure(job, call):
            yield _pure_run(job, call)
        else:
            yield from _runs(job, call, _pythons(job, call), _output(call))


def _script_runs(job: JobRow) -> Iterator[ToolRun]:
    """For a job that uploads wheels which no known tool made, as when a script starts a container."""
    paths = [
        path for each in job.leg.all(ArtifactUpload) for path in each.paths if _WHEELS.search(shown(path))
    ]
    calls = [
        call for call in job.calls if not (call.is_passive or call.moves_files or call.runs("pip", "twine"))
    ]
    calls += (_as_call(use) for use in job.leg.actions if re.search("manylinux|wheel", use.action))
    if paths and calls and (job.survey.build or {}).get("system") == "pep517":
        # Tests and checks follow the build, so the last call is only the second choice.
        call = max(reversed(calls), key=lambda each: bool(re.search("(?i)build|wheel", each.step.text)))
        reason = "it is not known how: check their `python`, and move the rest to a `prepare` script"
        for run in _runs(job, call._replace(folder=()), (), shown(fixed_part(paths[0])), reason):
            run.is_certain, run.call = False, None
            # A script may build for another architecture than its runner's.
            run.axes.pop("arch")
            yield run


def _as_call(use: ActionUse) -> ProgramRun:
    """An action that builds wheels. Its name or its version often tells its image."""
    words = (use.action,)
    image = next(filter(_IMAGE.search, (use.version, use.action, *map(use.text, use.inputs))), "")
    command = next(iter(commands_of(use.action, {}, ())))
    return ProgramRun(words, (), use.step.env, True, use.step, command, image=str(image))


def builds_a_distribution(job: JobRow) -> bool:
    return bool(sdist_steps(job)) or any(map(_builds_a_wheel, job.calls))


def _builds_a_wheel(call: ProgramRun) -> bool:
    is_build = _is_frontend(call) and (call.has("--wheel", "-w") or not _asks_for_sdist(call))
    return is_build or call.words[:2] == ("pyodide", "build") or _is_pip(call) or "bdist_wheel" in call.words


def _runs(
    job: JobRow, call: ProgramRun, pythons: Sequence[str], output: str, reason: str = ""
) -> Iterator[ToolRun]:
    images = [
        call.image,
        job.container,
        *(value for value in scalars_in(job.leg.row) if _IMAGE.search(value)),
    ]
    hints = [*images, *(use.text("architecture") for use, _ in job.uses("actions/setup-python"))]
    if call.runs("pyodide"):
        hints.insert(0, "pyodide-wasm32")
    elif runner_platform(job.leg.runner)[0] == "macos":
        archs = re.findall(r"-arch (\w+)", call.env.get("ARCHFLAGS", ""))
        hints[:0] = ["universal2"] if archs[1:] else archs
    axes = platform_axes(hints, job.leg.runner)
    settings = backend_settings(job, call.folder)
    options = [each.partition("=") for each in call.options("-C", "--config-setting", "--config-settings")]
    if config := {name: as_setting(value) for name, _, value in options if not has_hole(name + value)}:
        settings["config-settings"] = config
    reason = reason or reason_on_linux(job, call) * (axes["os"] == "linux")
    for run in wheel_runs(job, call, settings, axes, pythons, output, reason):
        run.hints, run.policy = hints, next(filter(None, images), "")
        run.axes |= {"os": axes["os"], "arch": axes["arch"]}
        if axes["os"] == "linux" and not run.policy:
            note_unknown_glibc(job, run)
        elif axes["os"] == "macos" and "MACOSX_DEPLOYMENT_TARGET" not in call.env:
            job.note(call.step, "its wheels' tag came from the runner or its Python: compare `macos` with it")
            run.is_certain = False
        # nativeship repairs the wheels itself.
        run.sibling_steps = [each.step for each in job.calls if each.runs(*REPAIR_TOOLS)]
        yield run


def _pythons(job: JobRow, call: ProgramRun) -> list[str]:
    """The interpreter that runs the call, or the one that made its environment, or those that were set up."""
    makers = (each.typed.words[0] for each in job.calls if each.runs("venv", "virtualenv"))
    named = filter(None, map(python_named, (call.option("--python"), call.typed.words[0], *makers)))
    return list(named)[:1] or installed_pythons(job, call.step)[-1:]


def _is_pip(call: ProgramRun) -> bool:
    return call.program in ("pip", "pip3") and call.words[1:2] == ("wheel",)


def _output(call: ProgramRun) -> str:
    if _is_pip(call):
        return call.option("-w", "--wheel-dir") or "."
    return call.option("-o", "--outdir", "--out-dir", "-d") or "dist"


def _is_pure(job: JobRow, call: ProgramRun) -> bool:
    """Whether it builds the fallback without native code, as its names or its switches say."""
    names = [job.leg.job.id, text_at(call.step.table, "name") or "", *call.words]
    names += (name for name, value in call.env.items() if value != f"${{{name}}}")
    return len(job.leg.job.legs) == 1 and bool(_PURE.search(" ".join(names)))


def _pure_run(job: JobRow, call: ProgramRun) -> ToolRun:
    settings = backend_settings(job, call.folder) | collecting(job, call, _output(call))
    settings |= {"python": ["py3"], "runner": job.leg.runner}
    axes = dict(ANY_PLATFORM)
    return ToolRun(
        call.step, call, settings, axes, makes_wheels=True, keeps_step=True, edit_step=without_upload
    )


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
