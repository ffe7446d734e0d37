"""The commands around a wheel's build whose work nativeship does itself."""

import re

from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.pipeline.tools.run import JobRow
from nativeship.formats.python.project import PythonProject
from nativeship.formats.workflows.model import ArtifactDownload, Step

REPAIR_TOOLS = ("auditwheel", "delocate-wheel", "delvewheel")

_TOOLS = {
    *REPAIR_TOOLS,
    "build",
    "cibuildwheel",
    "delocate",
    "maturin",
    "patchelf",
    "setuptools",
    "twine",
    "wheel",
}
_INSTALLERS = {"pip", "pip3", "pipx", "uv"}


def is_tooling(call: ProgramRun, project: PythonProject) -> bool:
    """Whether it runs a packaging tool, or installs only such tools and the project's build requirements."""
    if is_pip_install(call):
        return not _installed_by(call) - {*_TOOLS, *_INSTALLERS, *project.build_requirements}
    return call.program in _TOOLS or call.has("sdist", "--sdist")


def unpacks_sdist(job: JobRow, step: Step) -> bool:
    """Whether a step unpacks the sdist that its job downloaded. Wheels are now built from the checkout."""
    return "run" in step.table and ".tar.gz" in step.text and bool(job.leg.all(ArtifactDownload))


def is_pip_install(call: ProgramRun) -> bool:
    return call.program in _INSTALLERS and call.has("install")


def _installed_by(call: ProgramRun) -> set[str]:
    """The normalised names of the packages, and the files, that an `install` command names."""
    words = call.words[call.words.index("install") + 1 :]
    names = (re.split(r"[=<>~!@\[ ]", word)[0] for word in words if not word.startswith("-"))
    return {re.sub(r"(?<=\w)[_.]+", "-", name).lower() for name in names}
