"""When a job's own step goes on building its wheels, and how the spec then runs it."""

import re
from itertools import takewhile
from shlex import quote

from nativeship.adopt.draft import Block, Entry, uncommented
from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.pipeline.tools.run import JobRow, as_setting
from nativeship.adopt.pipeline.tools.wheels.tooling import REPAIR_TOOLS, is_pip_install, is_tooling
from nativeship.check.wiring.naming import is_diagnostic
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import Glob, fixed_part, glob_of, shown
from nativeship.formats.python.project import PythonProject
from nativeship.formats.workflows.evaluate import interpolate
from nativeship.formats.workflows.model import ArtifactUpload
from nativeship.formats.workflows.nodes import text_at

_SYSTEM_INSTALLERS = ("apk", "apt", "apt-get", "dnf", "yum")
_UPLOAD = r"(twine|maturin) upload\b|(uv|poetry|hatch|pdm) publish\b|gh release\b"
_UPLOAD_COMMAND = re.compile(rf"(?m)(^|&&|;)(?:(?!&&)[^;\n])*?\b({_UPLOAD})(\\\n|.)*")
_CREDENTIAL = re.compile(
    r"TWINE_\w+|UV_PUBLISH_\w+|MATURIN_(PYPI_TOKEN|USERNAME|PASSWORD)|G(IT)?H(UB)?_TOKEN"
)


def reason_to_keep(job: JobRow, call: ProgramRun, project: PythonProject) -> str:
    """What nativeship's own build would lack in the project, and what to do about it. Empty if nothing."""
    if not project.exists:
        return "there is no pyproject.toml: add one"
    installs = (each for each in _calls_before(job, call) if is_pip_install(each))
    if not project.build_requirements and not all(is_tooling(each, project) for each in installs):
        return "the job installs what it needs: list that under `build-system.requires` in pyproject.toml"
    return ""


def reason_on_linux(job: JobRow, call: ProgramRun) -> str:
    """Like `reason_to_keep`, for what the manylinux image would lack."""
    installs = (each for each in _calls_before(job, call) if each.runs(*_SYSTEM_INSTALLERS))
    if any(each.image == call.image and each.has("install", "add") for each in installs):
        return "it needs system packages: install them in a `prepare` script"
    return ""


def collecting(job: JobRow, call: ProgramRun, output: str) -> Entry:
    """The settings of a variant whose wheels a kept step leaves, by default in the folder `output`.

    The step runs under `setup`. In a job's container it cannot, and becomes the start of the `command`.
    """
    lines = _lines_up_to(job, call) if job.container and "run" in call.step.table else []
    lines.append(f'cp {quote(shown(_final_folder(job, call, output)))}/*.whl "{{out}}"')
    return {"toolchain": "none", "command": ["bash", "-ec", "\n".join(lines)]}


def script_uploads(job: JobRow, call: ProgramRun) -> bool:
    """Whether the call's step runs a script of the repository that publishes. Such a step is never kept."""
    return any(each.script and re.match(_UPLOAD, " ".join(each.words)) for each in job.calls_in(call.step))


def without_upload(step: Entry) -> Entry:
    """A kept step without the commands that publish, and without their credentials."""
    edited = Block(step)
    if "run" in step:
        edited["run"] = _UPLOAD_COMMAND.sub("", uncommented(step["run"])).strip()
    env = {
        name: value
        for name, value in uncommented(step.get("env") or {}).items()
        if not _CREDENTIAL.fullmatch(name)
    }
    return Block({key: value for key, value in (edited | {"env": env}).items() if value != {}})


def upload_folder(job: JobRow) -> Glob:
    """Where the job's wheels lay when it uploaded them. Empty if it uploads none."""
    uploads = sorted(job.leg.all(ArtifactUpload), key=is_diagnostic)
    return next((fixed_part(path) or (".",) for each in uploads for path in each.paths), ())


def _calls_before(job: JobRow, call: ProgramRun) -> list[ProgramRun]:
    steps = job.leg.steps[: job.leg.steps.index(call.step) + 1]
    return list(takewhile(lambda each: each is not call and each.step in steps, job.calls))


def _final_folder(job: JobRow, call: ProgramRun, output: str) -> Glob:
    """That of the job's upload, if the step goes on to repair or move the wheels."""
    calls = job.calls_in(call.step)
    later = calls[calls.index(call) + 1 :] if call in calls else []
    if call.image or any(each.moves_files or each.runs(*REPAIR_TOOLS) for each in later):
        return upload_folder(job) or glob_of(output, call.folder)
    return glob_of(output, call.folder)


def _lines_up_to(job: JobRow, call: ProgramRun) -> list[str]:
    lines = []
    for step in job.leg.steps[: job.leg.steps.index(call.step) + 1]:
        script = _UPLOAD_COMMAND.sub("", interpolate(text_at(step.table, "run") or "", step.scope)).strip()
        if has_hole(script) and step is not call.step:
            job.note(step, "this step is not carried over: it uses values that only GitHub can fill in")
        elif script:
            enter = [f"(cd {quote(shown(step.folder))}"] * bool(step.folder)
            lines += [*enter, *as_setting(script, is_code=True).splitlines(), *[")"] * bool(step.folder)]
    return lines
