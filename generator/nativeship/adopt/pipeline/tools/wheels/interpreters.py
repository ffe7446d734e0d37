"""The builds of a tool that runs once for each interpreter that it is given, such as maturin or pip."""

import re
from collections.abc import Iterator, Mapping, Sequence
from shlex import quote

from nativeship.adopt.draft import Entry
from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.pipeline.platform import runner_platform
from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun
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
from nativeship.formats.python.project import PythonProject, supports
from nativeship.formats.workflows.model import Step
from nativeship.model.pythons import Python

_INTERPRETER = re.compile(r"(?:.*/)?(?:(pypy|graalpy)-?|c?python-?)?3\.(\d+)(?:\.\w+?)??(t?)(?:-\w[\w.]*)?")
_IN_MANYLINUX = re.compile(r"/opt/python/(?:cp3\d+-)?([cp]p3\d+t?)(?![\dt])")


def backend_settings(job: JobRow, folder: Glob) -> Entry:
    build_file = "setup.py" if job.sources.file((*folder, "setup.py")) else "pyproject.toml"
    return {"system": "pep517", **job.source(folder, build_file)}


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


def collecting(call: ProgramRun, output: str) -> Entry:
    """The settings of a variant whose wheels a kept step has left in the folder `output`."""
    folder = quote(shown(glob_of(output, call.folder)))
    return {"toolchain": "none", "command": ["bash", "-ec", f'cp {folder}/*.whl "{{out}}"']}


def wheel_runs(
    job: JobRow,
    call: ProgramRun,
    settings: Entry,
    axes: Mapping[str, str],
    pythons: Sequence[str],
    output: str,
    must_stay: bool = False,
) -> Iterator[ToolRun]:
    """One for the wheels that nativeship can build, and others for which the job's step is kept.

    A kept step runs under `setup`, and the `command` collects the wheels from its folder `output`.
    """
    project = PythonProject(job.survey.repository.root, settings.get("source", "."))
    supported = [name for name in pythons if supports(project.requires_python, f"3.{Python(name).minor}")]
    options = " ".join(call.words)
    if chosen_api(options) and not supported:
        supported = [chosen_api(options)]
    wheels = in_order(python_setting(project, supported, options) if supported else default_pythons(project))
    # maturin also builds a crate that has no pyproject.toml.
    must_stay |= call.program == "maturin" and not project.exists
    kinds = {"": wheels} if must_stay else split_by_builder(axes["os"], axes["arch"], wheels)
    for kind, names in kinds.items():
        run = ToolRun(call.step, call, {**settings, **id_for(kind), "python": names}, makes_wheels=True)
        if must_stay or kind or not builds_platform(axes["os"], axes["arch"]):
            run.keeps_step = True
            run.settings.pop("config-settings", None)
            run.settings |= collecting(call, output)
            if (
                builds_platform(axes["os"], axes["arch"])
                and runner_platform(job.leg.runner)[1] != axes["arch"]
            ):
                run.settings["runner"] = job.leg.runner
        yield run
