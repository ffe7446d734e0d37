"""Read a job's runs of maturin, as an action or from the command line."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import takewhile

from nativeship.adopt.draft import Block, Entry, uncommented
from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.pipeline.platform import manylinux_glibc, named_platform, platform_axes, runner_platform
from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun
from nativeship.adopt.pipeline.tools.wheels.interpreters import (
    backend_settings,
    compiled_folder,
    installed_pythons,
    interpreter_for,
    note_unknown_glibc,
    python_named,
    wheel_runs,
)
from nativeship.adopt.pipeline.tools.wheels.kept_steps import reason_on_linux, without_upload
from nativeship.adopt.pipeline.tools.wheels.tooling import unpacks_sdist
from nativeship.adopt.python_tags import CPYTHONS, buildable, in_order, python_setting
from nativeship.facts.load import load, numbers
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import Glob, glob_of, shown
from nativeship.formats.python.project import PythonProject
from nativeship.formats.shell import commands_of
from nativeship.formats.workflows.model import ActionUse
from nativeship.model.pythons import Python, oldest_minor

# Rust's oldest: https://doc.rust-lang.org/rustc/platform-support/apple-darwin.html
_OLDEST_INTEL_MACOS = "10.12"
_FINDS_INTERPRETERS = ("-f", "--find-interpreter")
_VALUE = r"""\$\{\{.*?\}\}|'[^']*'|"[^"]*"|[^\s&|;\\-][^\s&|;]*"""
_INTERPRETER_OPTIONS = re.compile(
    rf"(^|\s+)(-f|--find-interpreter|(-i|--interpreter)([ =]+({_VALUE}))+)(?!\S)"
)
_PUBLISHING_OPTIONS = re.compile(
    rf"(^|\s+)(--(skip-existing|non-interactive|no-sdist|no-strip|debug)"
    rf"|(-[upr]|--(username|password|repository|repository-url))[ =]+({_VALUE}))(?!\S)"
)
_CALL = re.compile(r"(?<=maturin )(build|publish)\b((?:\\\n|.)*)")


def maturin_actions(job: JobRow) -> Iterator[tuple[ActionUse, ProgramRun]]:
    for use, step in job.uses("pyo3/maturin-action", "messense/maturin-action"):
        line = f"maturin {use.text('command', 'build')} {' '.join(use.text('args').split())}"
        folder = glob_of(use.text("working-directory"))
        if any(unpacks_sdist(job, each) for each in job.leg.steps):
            folder = compiled_folder(job)
        for command in commands_of(line, step.env, folder)[:1]:
            yield use, ProgramRun(command.words, command.folder, step.env, True, step, command)


def maturin_runs(job: JobRow) -> Iterator[ToolRun]:
    calls = [(call, _inputs(use)) for use, call in maturin_actions(job)]
    calls += ((call, {}) for call in job.calls if call.program == "maturin")
    calls = [(call, inputs) for call, inputs in calls if call.words[1:2] in (("build",), ("publish",))]
    # With profile-guided optimisation, a first build only gathers the profile for the last.
    profiling = [call.step for call, _ in calls if "profile-generate" in call.env.get("RUSTFLAGS", "")]
    for call, inputs in (each for each in calls if each[0].step not in profiling):
        for run in _runs(job, call, inputs):
            if profiling and not run.keeps_step:
                job.note(call.step, "these wheels are now built once, without profile-guided optimisation")
                run.is_certain = False
                run.sibling_steps = [each for each in job.leg.steps if re.search("pgo|profdata", each.text)]
            yield run


def _inputs(use: ActionUse) -> dict[str, str]:
    """Those of the action that are known, with the default of `manylinux` from its src/index.ts."""
    given = {name: str(use.text(name)) for name in use.inputs}
    known = {name: value for name, value in given.items() if value and not has_hole(value)}
    is_cross = not re.search(r"^$|x86|x64|i686", known.get("target", ""))
    is_cross &= runner_platform(use.step.leg.runner)[1] == "x86_64"
    in_image = is_cross or known.get("command") == "publish" or known.get("container", "off") != "off"
    return {"manylinux": "auto" if in_image or has_hole(given.get("manylinux", "")) else "off", **known}


def _runs(job: JobRow, call: ProgramRun, inputs: Mapping[str, str]) -> Iterator[ToolRun]:
    policy = _policy(job, call, inputs)
    target = call.option("--target") or inputs.get("target", "")
    hints = [named_platform(policy).libc, "universal2-apple-darwin" if call.has("--universal2") else target]
    hints += (use.text("architecture") for use, _ in job.uses("actions/setup-python"))
    axes = platform_axes(hints, job.leg.runner)
    settings = _settings(job, call) | _minimum(call, axes, policy)
    project = PythonProject(job.survey.repository.root, settings.get("source", "."))
    named = _named_pythons(call)
    in_image = axes["os"] == "linux" and (_has_own_image(inputs) or bool(call.image or job.container))
    pythons = _found_pythons(job, call, project, axes, in_image) if call.has(*_FINDS_INTERPRETERS) else named
    # Paths from the steps that set up several Pythons are known only in a run.
    installed = installed_pythons(job, call.step)
    pythons = pythons or (installed if has_hole(call.option("-i", "--interpreter")) else installed[-1:])
    reason = _reason_on_linux(job, call, inputs) * (axes["os"] == "linux")
    output = call.option("-o", "--out") or "target/wheels"
    for run in wheel_runs(job, call, settings, axes, pythons, output, reason):
        run.axes, run.policy, run.is_certain = (
            {**axes, **run.axes},
            policy,
            not call.has(*_FINDS_INTERPRETERS),
        )
        if run.keeps_step:
            # Wheels for many Pythons need an interpreter too, but any of them will do.
            regular = [name for name in pythons if re.fullmatch(r"cp3\d+", name)][:1] or CPYTHONS[:1]
            wanted = [regular[0] if Python(name).spans_versions else name for name in run.settings["python"]]
            built = in_order(python_setting(project, named or pythons[-1:] or wanted, " ".join(call.words)))
            is_whole = run.is_certain and built == run.settings["python"]
            run.edit_step = partial(_edited, folder=call.folder, pythons=() if is_whole else wanted)
        else:
            run.settings["setup"] = [{"run": each} for each in _rustup_commands(inputs, axes)]
        if axes.get("libc") == "glibc" and axes["os"] == "linux" and not policy:
            note_unknown_glibc(job, run)
        yield run


def _reason_on_linux(job: JobRow, call: ProgramRun, inputs: Mapping[str, str]) -> str:
    if "before-script-linux" in inputs:
        return "it has a `before-script-linux`: move that to a `prepare` script"
    return "" if _has_own_image(inputs) else reason_on_linux(job, call)


def _has_own_image(inputs: Mapping[str, str]) -> bool:
    return "off" not in (inputs.get("manylinux", "off"), inputs.get("container"))


def _rustup_commands(inputs: Mapping[str, str], axes: Mapping[str, str]) -> Iterator[str]:
    """What the action did to Rust, and nativeship does not."""
    if inputs.get("rust-toolchain", "stable") != "stable":
        yield f"rustup default {inputs['rust-toolchain']}"
    if inputs and axes["arch"] == "universal2":
        yield "rustup target add aarch64-apple-darwin x86_64-apple-darwin"


def _settings(job: JobRow, call: ProgramRun) -> Entry:
    manifest = glob_of(call.option("-m", "--manifest-path") or "Cargo.toml", call.folder)
    options = {"--features": call.options("--features", "-F"), "--profile": call.options("--profile")}
    arguments = [
        f"{name}={each}" for name, values in options.items() for each in values if not has_hole(each)
    ]
    arguments += (word for word in call.words if word in ("--no-default-features", "--all-features"))
    config = {"config-settings": {"maturin.build-args": " ".join(arguments)}} if arguments else {}
    return backend_settings(job, manifest[:-1]) | config


def _policy(job: JobRow, call: ProgramRun, inputs: Mapping[str, str]) -> str:
    """Such as `manylinux_2_28`. Empty for a build on the runner that names none."""
    stated = call.option("--compatibility", "--manylinux")
    policy = stated if re.match(r"\d|m\w+linux", stated) else inputs.get("manylinux", "off")
    if policy in ("auto", "off"):
        glibc = manylinux_glibc(inputs.get("container") or call.image or job.container)
        # The action's images, and zig, build for manylinux2014.
        policy = glibc.replace(".", "_") or ("2014" if policy == "auto" or call.has("--zig") else "")
    if policy.startswith("musllinux") and policy != "musllinux_1_2":
        job.note(call.step, f"its `{policy}` wheels are now tagged musllinux_1_2")
    return f"manylinux{'_' * ('_' in policy)}{policy}" if policy[:1].isdigit() else policy


def _minimum(call: ProgramRun, axes: dict[str, str], policy: str) -> Entry:
    if axes["os"] == "macos" and axes["arch"] != "aarch64" and "MACOSX_DEPLOYMENT_TARGET" not in call.env:
        return {"macos": _OLDEST_INTEL_MACOS}
    oldest = load("importing")["oldest-wheel-glibc"].get(axes["arch"])
    if axes["os"] == "linux" and axes["libc"] == "glibc" and oldest:
        return {"glibc": max(oldest, manylinux_glibc(policy) or oldest, key=numbers)}
    return {}


def _named_pythons(call: ProgramRun) -> list[str]:
    words = [part for word in call.words for part in word.replace("--interpreter=", "-i ").split()]
    starts = [index for index, word in enumerate(words) if word in ("-i", "--interpreter")]
    named = (word for at in starts for word in takewhile(lambda each: each[:1] != "-", words[at + 1 :]))
    return list(filter(None, map(python_named, named)))


def _found_pythons(
    job: JobRow, call: ProgramRun, project: PythonProject, axes: Mapping[str, str], in_image: bool
) -> list[str]:
    """What `--find-interpreter` is likely to find. That changes as runners and images do."""
    job.note(call.step, "`--find-interpreter` built for whichever Pythons were at hand: check `python`")
    known = load("maturin")["found-pythons"]
    if in_image:
        is_native = runner_platform(job.leg.runner)[1] == {"x86": "x86_64"}.get(axes["arch"], axes["arch"])
        found = known["manylinux-image" if is_native and axes["libc"] == "glibc" else "cross-image"]
    else:
        first = oldest_minor(axes["os"], axes["arch"])
        found = [name for name in known["runner"] if Python(name).minor >= first]
    if any(Python(name).spans_versions for name in python_setting(project, CPYTHONS, " ".join(call.words))):
        found = [name for name in found if re.fullmatch(r"cp3\d+", name)]
    return buildable(project, found) + ([] if in_image else installed_pythons(job, call.step))


def _edited(step: Entry, folder: Glob, pythons: Sequence[str]) -> Entry:
    """The step as one that only builds, and for just these Pythons if any are given."""
    option = f"--interpreter {' '.join(map(interpreter_for, pythons))}" * bool(pythons)
    step = without_upload(step)
    if "run" in step:
        edit = partial(_as_build, interpreters=option)
        return Block(step, run=_CALL.sub(lambda call: f"build {edit(call[1], call[2])}".strip(), step["run"]))
    inputs = Block(uncommented(step.get("with", {})))
    if (command := inputs.pop("command", "build")) == "publish":
        inputs.setdefault("manylinux", "auto")  # That is the default for `publish` only.
    inputs["args"] = _as_build(command, inputs.get("args", ""), option)
    if folder:
        inputs.setdefault("working-directory", shown(folder))
    return Block(step, **{"with": inputs})


def _as_build(command: str, arguments: str, interpreters: str) -> str:
    """The arguments with which `maturin build` makes the same wheels as `build` or `publish` did."""
    if interpreters:
        arguments = f"{interpreters} {_INTERPRETER_OPTIONS.sub('', arguments).strip()}"
    if command == "publish":
        optimised = "--release " * (not re.search("--(debug|profile)", arguments))
        arguments = optimised + _PUBLISHING_OPTIONS.sub("", arguments).strip()
    return arguments.strip()
