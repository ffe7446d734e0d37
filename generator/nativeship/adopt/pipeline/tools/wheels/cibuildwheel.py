"""Read a job's runs of cibuildwheel, as an action or from the command line."""

import re
from collections.abc import Iterator, Mapping

from nativeship.adopt.draft import Entry
from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.pipeline.platform import runner_platform
from nativeship.adopt.pipeline.steps import Copier
from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun, as_setting
from nativeship.adopt.pipeline.tools.wheels.at_release import may_run_at_release, variables_at_release
from nativeship.adopt.pipeline.tools.wheels.frontends import sdist_steps
from nativeship.adopt.pipeline.tools.wheels.interpreters import backend_settings
from nativeship.adopt.python_cibuildwheel import SELECTING_VARIABLE, CibuildwheelRun
from nativeship.adopt.python_cibuildwheel_builds import Release
from nativeship.adopt.python_tags import builds_platform
from nativeship.adopt.variants import DraftVariant, variants_of
from nativeship.core.yamlfile import texts_in
from nativeship.facts.load import load
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import Glob, glob_of, shown
from nativeship.formats.python.cibuildwheel import platform_of_tag
from nativeship.formats.python.project import PythonProject
from nativeship.formats.workflows.model import ArtifactDownload, Step

_OPTIONS = {
    "--platform": "CIBW_PLATFORM",
    "--archs": "CIBW_ARCHS",
    "--enable": "CIBW_ENABLE",
    "--config-file": "CIBW_CONFIG_FILE",
}
_MINIMUMS = ("MACOSX_DEPLOYMENT_TARGET", "IPHONEOS_DEPLOYMENT_TARGET", "ANDROID_API_LEVEL")
_VERSION = r"v?(\d+(?:\.\d+){0,2})"
_PINNED = re.compile(rf"""cibuildwheel(?:\[[\w,]*\])?(?:\s*==\s*|@|"\nversion = "){_VERSION}""")
_COMPATIBLE = re.compile(rf"cibuildwheel(?:\[[\w,]*\])?\s*~=\s*{_VERSION}\.\d+")


def cibuildwheel_runs(job: JobRow) -> Iterator[ToolRun]:
    runs = list(_all_runs(job))
    yield from [each for each in runs if may_run_at_release(each.step)] or runs


def _all_runs(job: JobRow) -> Iterator[ToolRun]:
    # Some projects use a fork of the action.
    for use, step in job.uses(
        *(each.action for each in job.leg.actions if each.action.endswith("/cibuildwheel"))
    ):
        options: dict[str, str] = {f"--{name}": use.text(name) for name in ("only", "config-file")}
        if not (found := re.fullmatch(_VERSION, use.version)):
            job.note(step, f"cannot tell this release of cibuildwheel, so {Release().requirement} is assumed")
        release = Release(found[1] if found else "")
        for each in _with_listed_builds(job, options):
            yield from _runs(job, step, None, glob_of(use.text("package-dir")), each, release)
    for call in job.calls:
        if call.program == "cibuildwheel" and not call.has("--print-build-identifiers", "--version"):
            pairs = zip(call.words, call.words[1:], strict=False)
            operands = [
                word for before, word in pairs if word[0] != "-" and (before[0] != "-" or "=" in before)
            ]
            folder = glob_of([*operands, "."][0], call.folder)
            for each in _with_listed_builds(job, _options(call)):
                yield from _runs(job, call.step, call, folder, each, _installed_release(job))


def _options(call: ProgramRun) -> dict[str, str]:
    return {name: " ".join(call.options(name)) for name in (*_OPTIONS, "--only")}


def lists_builds(call: ProgramRun) -> bool:
    return call.runs("cibuildwheel") and call.has("--print-build-identifiers")


def _with_listed_builds(job: JobRow, options: Mapping[str, str]) -> list[Mapping[str, str]]:
    """The options, or else those of each run with which an earlier job lists the builds for the matrix."""
    if job.leg.job.matrix.size:
        return [options]
    found: list[Mapping[str, str]] = []
    for leg in (leg for each in job.leg.job.needs.values() for leg in each.legs):
        calls = JobRow(leg, job.survey, job.sources, []).calls
        for call, following in zip(calls, [*calls[1:], None], strict=False):
            if lists_builds(call):
                listed = {name: value for name, value in _options(call).items() if value}
                variables = {
                    name: value for name, value in call.env.items() if SELECTING_VARIABLE.fullmatch(name)
                }
                found.append(
                    {
                        **options,
                        "--only": "",
                        "--platform": "linux",
                        **variables,
                        **listed,
                        **_filter(following),
                    }
                )
    return found or [options]


def _filter(call: ProgramRun | None) -> dict[str, str]:
    """A `grep` that narrows the list, as a regular expression under `grep`."""
    if not call or not call.runs("grep") or not re.fullmatch(r"[\w|-]+", call.words[-1]):
        return {}
    return {"grep": f"(?!.*({call.words[-1]}))" if call.has("-v") else f".*({call.words[-1]})"}


def _installed_release(job: JobRow) -> Release:
    """The one that the job, its requirements files or the project pin, or else the newest."""
    texts = [" ".join(call.typed.words) for call in job.calls]
    texts += (text for step in job.leg.steps for text in texts_in(step.table))
    names = [name for call in job.calls for name in call.options("-r", "--requirement", "-c", "--constraint")]
    files = filter(None, (job.sources.file(glob_of(name)) for name in (*names, "uv.lock", "pyproject.toml")))
    texts += ("\n".join(job.sources.lines(file)) for file in files)
    found = (_PINNED.search(text) or _COMPATIBLE.search(text) for text in texts)
    return Release(next((each[1] for each in found if each), ""))


def _runs(
    job: JobRow,
    step: Step,
    call: ProgramRun | None,
    folder: Glob,
    options: Mapping[str, str],
    release: Release,
) -> Iterator[ToolRun]:
    env = _variables(step, call, options)
    unknown = [name for name, value in env.items() if has_hole(value)]
    for name in unknown:
        job.note(step, f"`{name}` is taken to be unset: only a run can tell its value")
        del env[name]
    is_certain = not (has_hole(options["--only"]) or any(map(SELECTING_VARIABLE.fullmatch, unknown)))
    system, arch = runner_platform(job.leg.runner)
    only = "" if has_hole(options["--only"]) else options["--only"]
    platform = env.get("CIBW_PLATFORM", "auto").replace("auto", system)
    platform = platform_of_tag(only.partition("-")[2])[0] if only else platform
    if platform not in load("cibuildwheel")["platforms"]:
        yield ToolRun(step, call, hints=[platform], makes_wheels=True, left_out="its platform is not known")
        return
    is_tracked = bool(job.sources.locate(folder)) and not job.sources.file(folder)
    # Any other folder is the unpacked sdist, or else one that the job's steps make.
    is_generated = not (is_tracked or has_hole(shown(folder)) or job.leg.all(ArtifactDownload))
    is_generated &= bool(folder) and not sdist_steps(job)
    backend = backend_settings(job, folder if is_tracked else ())
    source = backend.get("source", ".")
    run = CibuildwheelRun(
        project=PythonProject(job.survey.repository.root, source),
        folder=source,
        platform=platform,
        machine_arch=arch,
        env=env,
        release=release,
        only=only,
        pattern=options.get("grep", ""),
        generated_folder=shown(folder) * is_generated,
    )
    variants = list(variants_of(list(run.targets())))
    for variant in variants:
        settings = (
            backend | variant.settings | (_for_command(job, variant) if "command" in variant.settings else {})
        )
        yield ToolRun(step, call, settings, dict(variant.axes), makes_wheels=True, is_certain=is_certain)
    if not variants:
        reason = "its `build`, `skip` and `archs` select no wheel that is known"
        yield ToolRun(step, call, hints=[platform], makes_wheels=True, left_out=reason)
    for message in run.notes:
        job.note(step, message)


def _variables(step: Step, call: ProgramRun | None, options: Mapping[str, str]) -> dict[str, str]:
    of_the_call = {
        name: value for name, value in (call.env if call else {}).items() if value != step.env.get(name)
    }
    given = variables_at_release(step) | {
        name: value for name, value in of_the_call.items() if name in _MINIMUMS or name.startswith("CIBW_")
    }
    given |= {_OPTIONS[name]: value for name, value in options.items() if value and name in _OPTIONS}
    given |= {name: value for name, value in options.items() if name.startswith("CIBW_")}
    if options.get("--archs"):
        given = {name: value for name, value in given.items() if not name.startswith("CIBW_ARCHS_")}
    return {
        name: value
        for name, value in given.items()
        if (name.startswith("CIBW_") or name in _MINIMUMS) and value
    }


def _for_command(job: JobRow, variant: DraftVariant) -> Entry:
    """What cibuildwheel needs beside its command: the variables as text, and the machine that it had."""
    env = variant.settings.get("env", {})
    # cibuildwheel fills in `${NAME}` by itself, later and perhaps in a container.
    settings: Entry = {
        "env": {name: as_setting(re.sub(r"\$\{(\w+)\}(?!\w)", r"$\1", text)) for name, text in env.items()}
    }
    system, arch = runner_platform(job.leg.runner)
    if has_hole(job.leg.runner):
        system = variant.axes["os"]
    elif variant.axes["os"] != system and (system != "linux" or arch != "x86_64"):
        settings["runner"] = job.leg.runner
    is_emulated = variant.axes["os"] == system and not builds_platform(system, variant.axes["arch"])
    if is_emulated and variant.axes["arch"] != "x86":
        copiers = (
            (Copier(job, step.scope, fills_matrix=True), step)
            for _, step in job.uses("docker/setup-qemu-action")
        )
        steps = [copier.fill_variables().copy(step.table) for copier, step in copiers]
        settings["setup"] = [
            {key: value for key, value in step.items() if key in ("uses", "with")} for step in steps
        ]
    return settings
