"""The builds of a tool that runs once for each interpreter that it is given, such as maturin or pip."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from nativeship.adopt.draft import Entry
from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.pipeline.platform import glibc_of, runner_platform
from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun
from nativeship.adopt.pipeline.tools.wheels.kept_steps import (
    collecting,
    reason_to_keep,
    script_uploads,
    without_upload,
)
from nativeship.adopt.pipeline.tools.wheels.tooling import is_pip_install, unpacks_sdist
from nativeship.adopt.python_tags import (
    builds_platform,
    chosen_api,
    default_pythons,
    id_for,
    in_order,
    python_setting,
    split_by_builder,
)
from nativeship.facts.load import load
from nativeship.formats.paths import Glob, glob_of, shown
from nativeship.formats.python.project import PROJECT_FILES, PythonProject, supports
from nativeship.formats.workflows.model import Step
from nativeship.model.pythons import Python

_INTERPRETER = re.compile(r"(?:.*/)?(?:(pypy|graalpy)-?|c?python-?)?3\.(\d+)(?:\.\w+?)??(t?)(?:-\w[\w.]*)?")
_NEWEST_RUNNER_GLIBC = "2.39"  # Ubuntu 24.04
_IN_MANYLINUX = re.compile(r"/opt/python/(?:cp3\d+-)?([cp]p3\d+t?)(?![\dt])")


def backend_settings(job: JobRow, folder: Glob) -> Entry:
    is_a_project = any(job.sources.file((*folder, name)) for name in PROJECT_FILES)
    is_from_sdist = any(unpacks_sdist(job, step) for step in job.leg.steps)
    source = folder if is_a_project and not is_from_sdist else compiled_folder(job)
    return {"system": "pep517", **({"source": shown(source)} if source else {})}


def compiled_folder(job: JobRow) -> Glob:
    """That of the Python project with native code that is nearest the repository's root."""
    repository = job.survey.repository
    folders = (posixpath.dirname(path) for path in repository.files_named(*PROJECT_FILES))
    return glob_of(next((each for each in folders if PythonProject(repository.root, each).compiles), ""))


def python_named(interpreter: str) -> str:
    """`cp312` for `python3.12`, `pp311` for `pypy3.11`, and so on. Empty for any other text."""
    if found := _IN_MANYLINUX.match(interpreter):
        return found[1]
    if not (found := _INTERPRETER.fullmatch(interpreter)):
        return ""
    if found[1] == "graalpy":
        return next(
            (name for name in load("cibuildwheel")["pythons"] if name.startswith(f"gp3{found[2]}")), ""
        )
    return f"{'pp' if found[1] else 'cp'}3{found[2]}{found[3]}"


def interpreter_for(python: str) -> str:
    """The reverse of `python_named`."""
    prefix = {"pp": "pypy", "gp": "graalpy"}.get(python[:2], "")
    return f"{prefix}3.{Python(python).minor}{'t' * Python(python).is_free_threaded}"


def installed_pythons(job: JobRow, step: Step) -> list[str]:
    """Those that the job sets up before a step. The last is the one that `python` runs."""
    earlier = job.leg.steps[: job.leg.steps.index(step)]
    setups = (each for each in job.uses("actions/setup-python", "astral-sh/setup-uv") if each[1] in earlier)
    versions = (version for use, _ in setups for version in use.text("python-version").split())
    return list(filter(None, map(python_named, versions)))


def testing_pythons(job: JobRow, run: ToolRun, later: Sequence[Step]) -> list[Step]:
    """The steps that set up a Python with which the later steps can install one of the run's wheels."""
    if not any(is_pip_install(call) for step in later for call in job.calls_in(step)):
        return []
    setups = job.uses("actions/setup-python")
    wheels = run.settings.get("python", ())
    return [step for use, step in setups if python_named(use.text("python-version")) in wheels]


def wheel_runs(
    job: JobRow,
    call: ProgramRun,
    settings: Entry,
    axes: Mapping[str, str],
    pythons: Sequence[str],
    output: str,
    reason: str = "",
) -> Iterator[ToolRun]:
    """One for the wheels that nativeship can build, and others for which the job's step is kept.

    `output` is the folder in which the call leaves its wheels. With a `reason`, the step is kept for all.
    """
    project = PythonProject(job.survey.repository.root, settings.get("source", "."))
    supported = [name for name in pythons if supports(project.requires_python, f"3.{Python(name).minor}")]
    options = " ".join(call.words)
    if chosen_api(options) and not supported:
        supported = [chosen_api(options)]
    wheels = in_order(python_setting(project, supported, options) if supported else default_pythons(project))
    reason = reason or reason_to_keep(job, call, project)
    if publishes := script_uploads(job, call):
        job.note(call.step, "its script also publishes, so nativeship builds the wheels without it")
        reason = ""
    elif reason:
        job.note(call.step, f"this step still builds its wheels, since {reason}; then drop `command`")
    is_native = builds_platform(axes["os"], axes["arch"])
    for kind, names in (
        {"": wheels} if reason else split_by_builder(axes["os"], axes["arch"], wheels)
    ).items():
        run = ToolRun(call.step, call, {**settings, **id_for(kind), "python": names}, makes_wheels=True)
        if axes["os"] == "pyodide":
            run.axes["pyodide"] = load("cibuildwheel")["pyodide"].get("".join(pythons[-1:]), "")
        if reason or kind or not is_native:
            run.keeps_step, run.edit_step = True, without_upload
            run.settings.pop("config-settings", None)
            run.settings |= collecting(job, call, output)
            if is_native and runner_platform(job.leg.runner)[1] != axes["arch"]:
                run.settings["runner"] = job.leg.runner
            if publishes:
                run.left_out = "the script that builds these wheels also publishes them"
        yield run


def note_unknown_glibc(job: JobRow, run: ToolRun) -> None:
    """For Linux wheels that were built on the runner, and tagged for the symbols that they came to use."""
    job.note(run.step, "its wheels were built outside a manylinux image: compare `glibc` with their old tag")
    run.is_certain = False
    if run.keeps_step:
        release = job.leg.runner.removesuffix("-arm").replace("-", ":")
        run.settings["glibc"] = glibc_of(release) or _NEWEST_RUNNER_GLIBC
