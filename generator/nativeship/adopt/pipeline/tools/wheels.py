"""Read the tools that build wheels: cibuildwheel, maturin, and front ends such as `python -m build`."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from nativeship.adopt.draft import Entry
from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.pipeline.platform import runner_platform
from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun
from nativeship.adopt.python_cibuildwheel import cibuildwheel_table, cibuildwheel_targets, default_pythons
from nativeship.adopt.python_tags import CPYTHONS, python_setting
from nativeship.adopt.variants import variants_of
from nativeship.core.findings import listing
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import Glob, glob_of, shown
from nativeship.formats.python.cibuildwheel import Options
from nativeship.formats.python.project import PythonProject, supports
from nativeship.formats.shell import commands_of
from nativeship.formats.workflows.model import ActionUse, Step

_CIBUILDWHEEL_OPTIONS = {
    "--platform": "CIBW_PLATFORM",
    "--archs": "CIBW_ARCHS",
    "--only": "CIBW_BUILD",
    "--config-file": "CIBW_CONFIG_FILE",
}
_LAST_TOO_OLD = "3.9"
_PYTHON = re.compile(r"(?:python)?3\.(\d+t?)(?:\.\w+|-dev)?")


def cibuildwheel_runs(job: JobRow) -> Iterator[ToolRun]:
    for use, step in job.uses("pypa/cibuildwheel", "joerick/cibuildwheel"):
        options: dict[str, str] = {f"--{name}": use.text(name) for name in ("only", "config-file")}
        yield from _cibuildwheel(job, step, None, glob_of(use.text("package-dir")), options)
    for call in job.calls:
        if call.program == "cibuildwheel" and "--print-build-identifiers" not in call.words:
            pairs = zip(call.words, call.words[1:], strict=False)
            operands = [
                word for before, word in pairs if word[0] != "-" and (before[0] != "-" or "=" in before)
            ]
            options = {name: call.option(name) for name in _CIBUILDWHEEL_OPTIONS}
            yield from _cibuildwheel(job, call.step, call, glob_of([*operands, "."][0], call.folder), options)


def _cibuildwheel(
    job: JobRow, step: Step, call: ProgramRun | None, folder: Glob, options: dict[str, str]
) -> Iterator[ToolRun]:
    given = {**step.env, **(call.env if call else {})}
    given |= {_CIBUILDWHEEL_OPTIONS[name]: value for name, value in options.items() if value}
    given |= {"CIBW_ARCHS": "all"} if options.get("--only") else {}
    env = {name: value for name, value in given.items() if name.startswith("CIBW_") and value}
    for name in [name for name, value in env.items() if has_hole(value)]:
        job.note(step, f"`{name}` is taken to be unset: only a run can tell its value")
        del env[name]
    system, arch = runner_platform(job.leg.runner)
    folder = folder if job.sources.locate(folder) and not job.sources.file(folder) else ()
    platform = env.get("CIBW_PLATFORM", "auto").replace("auto", system)
    targets, notes = cibuildwheel_targets(
        job.survey.repository, shown(folder), platform, arch, env, with_emulated=True
    )
    job.notes += [note._replace(place=note.place or step.place) for note in notes]
    for variant in variants_of(targets):
        settings = _backend(job, folder) | variant.settings
        yield ToolRun(step, call, settings, dict(variant.axes), makes_wheels=True)
    project = PythonProject(job.survey.repository.root, shown(folder))
    if any(isinstance(each["python"], list) for each in targets) and supports(
        project.requires_python, _LAST_TOO_OLD
    ):
        job.note(step, f"any wheels for Python {_LAST_TOO_OLD} and older are not carried over")
    if not targets:
        hints = [platform, env.get("CIBW_ARCHS", "")]
        yield ToolRun(
            step,
            call,
            hints=hints,
            makes_wheels=True,
            left_out="nativeship does not build for its platform or Python",
        )
    elif "universal2" in Options(cibuildwheel_table(project), platform, env).words("archs"):
        reason = "its universal2 wheels become one for each architecture"
        yield ToolRun(step, call, axes={"arch": "universal2"}, makes_wheels=True, left_out=reason)


def _maturin_actions(job: JobRow) -> Iterator[tuple[ActionUse, ProgramRun]]:
    for use, step in job.uses("pyo3/maturin-action", "messense/maturin-action"):
        line = f"maturin {use.text('command', 'build')} {' '.join(use.text('args').split())}"
        for command in commands_of(line, step.env, glob_of(use.text("working-directory")))[:1]:
            yield use, ProgramRun(command.words, command.folder, step.env, True, step, command)


def maturin_runs(job: JobRow) -> Iterator[ToolRun]:
    for use, call in _maturin_actions(job):
        if use.text("before-script-linux"):
            job.note(call.step, "`before-script-linux` is not carried over: put it in a `prepare` script")
        yield from _maturin(job, call, use.text("target"), use.text("manylinux", "auto"))
    for call in job.calls:
        if call.program == "maturin":
            yield from _maturin(job, call, "", "")


def _maturin(job: JobRow, call: ProgramRun, target: str, policy: str) -> Iterator[ToolRun]:
    if call.words[1:2] not in (("build",), ("publish",)):
        return
    manifest = glob_of(call.option("-m", "--manifest-path") or "Cargo.toml", call.folder)
    starts = [index for index, word in enumerate(call.words) if word in ("-i", "--interpreter")]
    named = [word for at in starts for word in takewhile(lambda each: each[:1] != "-", call.words[at + 1 :])]
    run = _wheel_run(job, call, manifest[:-1], " ".join(named).split())
    # maturin-action's README: `auto` is manylinux2014.
    policy = (call.option("--compatibility", "--manylinux") or policy).replace("auto", "2014")
    policy = f"manylinux{'_' * ('_' in policy)}{policy}" if policy[:1].isdigit() else policy
    run.hints.insert(0, call.option("--target") or target)
    if policy.startswith("musllinux") and policy != "musllinux_1_2":
        job.note(call.step, f"its `{policy}` wheels are now built for musllinux_1_2")
    run.policy = policy
    arguments = [f"--features={each}" for each in call.options("--features", "-F") if not has_hole(each)]
    if arguments := arguments + [word for word in call.words if word == "--no-default-features"]:
        run.settings["config-settings"] = {"maturin.build-args": " ".join(arguments)}
    yield run


def frontend_runs(job: JobRow) -> Iterator[ToolRun]:
    for call in job.calls:
        is_build = _is_frontend(call) and ("--wheel" in call.words or not _asks_for_sdist(call))
        if is_build or call.words[:2] in (("pip", "wheel"), ("pip3", "wheel")) or "bdist_wheel" in call.words:
            yield _wheel_run(job, call, call.folder, ())


def sdist_steps(job: JobRow) -> list[Step]:
    """The steps that make a source distribution. A front end makes one unless it is told otherwise."""
    calls = (*job.calls, *(call for _, call in _maturin_actions(job)))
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


def _wheel_run(job: JobRow, call: ProgramRun, folder: Glob, interpreters: Sequence[str]) -> ToolRun:
    """For the interpreters that the call names, or else for those that the job set up."""
    setups = [use for use, _ in job.uses("actions/setup-python")]
    installed = [version for use in setups for version in use.text("python-version").split()]
    asked = installed if not interpreters or has_hole("".join(interpreters)) else interpreters
    tags = {each: f"cp3{found[1]}" for each in asked if (found := _PYTHON.fullmatch(each))}
    others = [each for each in asked if re.match("pypy|graalpy", each)]
    settings = _backend(job, folder)
    pythons = default_pythons(job.survey.repository, settings.get("source", "."))
    if isinstance(pythons, list):
        others += [each for each, tag in tags.items() if tag.rstrip("t") not in CPYTHONS]
    # One wheel for all Pythons may be built with any, and nativeship takes its oldest.
    cpythons = [
        tag if tag.rstrip("t") in CPYTHONS else CPYTHONS[0]
        for each, tag in tags.items()
        if each not in others
    ]
    if (cpythons or others) and not call.has("--find-interpreter"):
        project = PythonProject(job.survey.repository.root, settings.get("source", "."))
        pythons = python_setting(project, cpythons)
    if others:
        job.note(
            call.step, f"wheels for {listing(others)} are not carried over: nativeship does not build them"
        )
    hints: list[str] = [use.text("architecture") for use in setups]
    return ToolRun(
        call.step,
        call,
        settings | {"python": pythons},
        hints=hints,
        makes_wheels=True,
        left_out="" if pythons else "nativeship does not build for its Python",
    )


def _backend(job: JobRow, folder: Glob) -> Entry:
    return {"system": "pep517", **job.source(folder, "pyproject.toml")}
