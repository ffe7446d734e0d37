"""Builds whose tool cannot be driven in place of the job's own script. The script becomes the `command`."""

import posixpath
import re
from collections.abc import Sequence

from nativeship.adopt.draft import Entry
from nativeship.adopt.pipeline.calls import WINDOWS_SHELLS, ProgramRun
from nativeship.adopt.pipeline.platform import named_platform, runner_platform
from nativeship.adopt.pipeline.tools.cmake import has_rivals
from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun, as_setting
from nativeship.adopt.starter import NO_COMMAND
from nativeship.facts.load import load
from nativeship.formats.holes import has_hole, is_literal
from nativeship.formats.paths import WORKSPACE, Glob, contents, glob_of, shown
from nativeship.formats.workflows.evaluate import interpolate
from nativeship.formats.workflows.model import ArtifactUpload, MavenCommand, PublishStep, Step
from nativeship.formats.workflows.nodes import text_at
from nativeship.model.layout import ROOT_VARIABLE

_PLAIN = "x86_64"
"""Beside `macos-arm64`, a plain `macos` is for this architecture."""
_WHOLE_WORKSPACE = re.compile(r"\.|(/home/runner/work|/Users/runner/work|\w:/a)(/[^/]+){0,2}")


def command_runs(
    job: JobRow, runs: Sequence[ToolRun], uploads: Sequence[ArtifactUpload]
) -> Sequence[ToolRun]:
    """The tool's runs if they say all that the job does to build. Otherwise runs of the job's script."""
    if runs and not _is_opaque(job, runs):
        return runs
    steps = _before_the_upload(job, uploads) or job.leg.steps
    call = runs[0].call if runs else _main_call(job, steps)
    step = call.step if call else steps[-1]
    packs = not _uploads_libraries(uploads)
    if (packs or not call) and job.survey.native:
        what = f"`{call.program}`" if call else "an action"
        job.note(
            step, f"{what} builds the library here; nativeship builds it directly, so compare the options"
        )
        found = job.survey.native.settings
        settings = {key: value for key, value in found.items() if key in ("system", "source", "command")}
        return [ToolRun(step, call, settings, uploads=each) for each in _by_platform(uploads)]
    if packs or not call:
        job.note(step, "found no library that this job builds: write `command`, which leaves it in `{out}`")
    # A command that publishes must never become a build.
    command = _command(job, call) if call and not publishes(step) else list(NO_COMMAND)
    facts = runs[0] if len(runs) == 1 else ToolRun(step)
    switches = [name for run in runs for name in run.switches]
    hints = facts.hints if not runs[1:] else []
    if folders := _platform_folders(job, uploads):
        return [
            ToolRun(
                step,
                call,
                {"command": command, "files": [_rooted((*path, "*"))]},
                hints=[name, _PLAIN],
                folder=name * is_literal(name),
            )
            for name, path in folders.items()
        ]
    return [
        ToolRun(step, call, {"command": command, **_files(each)}, facts.axes, hints, switches, uploads=each)
        for each in _by_platform(uploads)
    ]


def _is_opaque(job: JobRow, runs: Sequence[ToolRun]) -> bool:
    """Whether the tool runs in an image that the job makes, or in a script that does more than call it."""
    call = runs[0].call
    if not call or runs[0].makes_wheels:
        return False
    if call.image and any(each.words[:2] == ("docker", "build") for each in job.calls):
        return True
    if _builds_a_dependency(runs):
        return True
    if not call.script:
        return False
    inside = [each for each in job.calls if each.typed is call.typed]
    if not all(map(_is_routine, inside)) or has_rivals(call, inside):
        return True
    job.note_file(call.script, f"nativeship calls `{call.program}` itself, in place of this script")
    return False


def _builds_a_dependency(runs: Sequence[ToolRun]) -> bool:
    """Whether one step builds in several source folders, so that the last needs the others."""
    calls = (each.call for each in runs if each.call)
    sources = {(call.folder, call.option("-S", "--manifest-path")) for call in calls}
    return len({each.step for each in runs}) == 1 < len(sources)


def _is_routine(call: ProgramRun) -> bool:
    """Whether it builds, or does only what nativeship does around a build."""
    is_for_a_cache = "ccache" in " ".join(call.words).lower()
    builds = call.program in load("importing")["finishers"]
    return builds or call.is_passive or call.moves_files or is_for_a_cache


def _before_the_upload(job: JobRow, uploads: Sequence[ArtifactUpload]) -> list[Step]:
    steps = job.leg.steps
    return steps[: steps.index(uploads[0].step)] if uploads else steps


def _main_call(job: JobRow, steps: Sequence[Step]) -> ProgramRun | None:
    """The call that most likely compiles: a known builder's, or else one in a step named for building."""
    known = load("importing")
    idle = (*known["installers"], "git", "curl", "wget", "rustup", "pip", "source")
    calls = [call for call in job.calls if call.step in steps]
    active = [call for call in calls if not (call.is_passive or call.moves_files or call.runs(*idle))]

    def rank(call: ProgramRun) -> tuple[bool, bool, bool]:
        name = str(call.step.table.get("name", "")).lower()
        only_tests = call.has("test", "check") and not call.has("build", "package", "install")
        return not only_tests, call.runs(*known["builders"]), bool(re.search("build|compile", name))

    return max(reversed(active), key=rank, default=None)


def _uploads_libraries(uploads: Sequence[ArtifactUpload]) -> bool:
    """Not if the job uploads jars, or the whole workspace."""
    paths = [path for each in uploads for path in each.paths]
    is_packed = any(holds_packages(shown(path)) for path in paths)
    return (
        bool(paths) and not is_packed and not any(_WHOLE_WORKSPACE.fullmatch(shown(path)) for path in paths)
    )


def holds_packages(path: str) -> bool:
    """Whether it names jars or AARs, or the folder where Gradle puts them."""
    return path.rstrip("/*").endswith((".jar", ".aar", "build/libs"))


def _by_platform(uploads: Sequence[ArtifactUpload]) -> list[list[ArtifactUpload]]:
    """A script may build for several platforms, and upload each by itself."""
    groups: dict[object, list[ArtifactUpload]] = {}
    for upload in uploads:
        named = named_platform(upload.name)
        groups.setdefault((named.os, named.arch, named.libc), []).append(upload)
    return [each for key, each in groups.items() if key != ("", "", "")] or [list(uploads)]


def _platform_folders(job: JobRow, uploads: Sequence[ArtifactUpload]) -> dict[str, Glob]:
    """The folders that a job's one upload or its commands name, if they are for several platforms."""
    if len(uploads) != 1 or named_platform(uploads[0].name).arch:
        return {}
    root, calls = uploads[0].root, (call for call in job.calls if call.certain or not call.script)
    typed = (glob_of(word, call.folder) for call in calls for word in call.words[1:])
    below = [
        path[: len(root) + 1]
        for path in typed
        if root and path[: len(root)] == root and path[len(root) + 1 :]
    ]
    folders = [
        *(contents(path)[:-1] for path in uploads[0].paths),
        *(each for each in below if named_platform(each[-1]).arch),
    ]
    named = {"/".join(folder[len(root) :]): folder for folder in folders}
    found = {named_platform(name)[:2]: name for name in named if named_platform(name).os}
    return {name: named[name] for name in found.values()} if len(found) > 1 else {}


def _command(job: JobRow, call: ProgramRun) -> list[str]:
    """The call alone if that is enough. Otherwise its whole step, and the steps that then move its files."""
    later = job.leg.steps[job.leg.steps.index(call.step) + 1 :]
    staging = [step for step in later if (calls := job.calls_in(step)) and stages_files(calls)]
    words = list(call.typed.words)
    if call.image and call.script:
        words = words[
            next(at for at, word in enumerate(words) if word.endswith(call.script.rpartition("/")[2])) :
        ]
    is_alone = (
        not staging
        and (not call.image or bool(call.script))
        and all(each.typed is call.typed for each in job.calls_in(call.step))
    )
    is_plain = (
        runner_platform(job.leg.runner)[0] in load("importing")["systems-that-run-scripts"]
        and call.step.shell not in WINDOWS_SHELLS
        and not call.step.folder
    )
    if is_alone and is_plain and not re.search(r"«|\$\{", "".join(words)):
        return list(map(as_setting, words))
    lines = [line for step in (call.step, *staging) for line in _lines(step)]
    if any(map(has_hole, lines)):
        job.note(
            call.step, "`command` has values that only a run can tell, marked with « and »: fill them in"
        )
    if call.step.shell == "cmd":
        return ["cmd", "/c", " && ".join(lines)]
    is_powershell = call.step.shell in WINDOWS_SHELLS
    return [*((call.step.shell, "-Command") if is_powershell else ("bash", "-ec")), "\n".join(lines)]


def publishes(step: Step) -> bool:
    effects = [each for each in step.leg.effects if each.step is step]
    deploys = any(
        "deploy" in word for each in effects if isinstance(each, MavenCommand) for word in each.arguments
    )
    pushes = any(
        command.words[:1] == ("git",) and {"push", "commit"} & {*command.words}
        for each, command in step.leg.commands
        if each is step
    )
    return deploys or pushes or any(isinstance(each, PublishStep) for each in effects)


def runs_whole_step(settings: Entry) -> bool:
    """Whether `command` is a step's script, which then starts any container itself."""
    return settings.get("command", [""])[0] in ("bash", *WINDOWS_SHELLS)


def stages_files(calls: Sequence[ProgramRun]) -> bool:
    """Whether these calls only put files in place for an upload."""
    return any(call.moves_files for call in calls) and all(
        each.is_passive or each.moves_files for each in calls
    )


def _lines(step: Step) -> list[str]:
    script = interpolate(text_at(step.table, "run") or "", step.scope)
    script = re.sub(rf"(?<![\w/]){WORKSPACE}\b", f"${{{ROOT_VARIABLE}}}", script)
    return [*([f"cd {shown(step.folder)}"] if step.folder else []), *script.strip().splitlines()]


def _files(uploads: Sequence[ArtifactUpload]) -> Entry:
    return {"files": [_rooted(contents(path)) for each in uploads for path in each.paths]}


def _rooted(path: Glob) -> str:
    # nativeship's own folders lie below dist/.
    glob = re.sub("«.*?»", "*", "/".join(path)).replace("dist/**", "dist/*")
    return posixpath.join(f"${{{ROOT_VARIABLE}}}", as_setting(glob))
