"""The interface to GitHub's runner: the variables that a step reads, and the files that it writes."""

import os
import shutil
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from nativeship import __version__
from nativeship.core.findings import Failure
from nativeship.core.yamlfile import places_of
from nativeship.model.plan import Plan
from nativeship.model.publication import Mode
from nativeship.plan.refs import published_by
from nativeship.plan.version import version_of_tag

_exports_stay_here = ContextVar("exports_stay_here", default=False)


def publishing(plan: Plan) -> Mode | None:
    """What this run publishes, going by its event and ref."""
    return published_by(plan, variable("GITHUB_EVENT_NAME"), variable("GITHUB_REF"))


def check_tag(plan: Plan) -> None:
    """Refuse a tag for another version now, before the builds. A release with an `if` may never publish."""
    tag = variable("GITHUB_REF").partition("refs/tags/")[2]
    if tag and not plan.publications["release"].condition and version_of_tag(tag) != plan.version.maven:
        message = f"the tag is {tag}, and the project's version is {plan.version.maven}"
        places = places_of(plan.spec.project.version) or (plan.spec.project.place,)
        raise Failure.of("tag", message, *places, help="make the tag and `project.version` agree")


def check_version(generated_by: str) -> None:
    """Refuse to run in a workflow that another version of nativeship generated."""
    if generated_by != __version__:
        message = f"nativeship {generated_by} generated this workflow, but `tool` installs {__version__}"
        advice = "point `tool` in matrix.yaml at the version that you use, then run `nativeship generate`"
        raise Failure.of("tool", message, help=advice)


def put_tool_on_path() -> None:
    """Add only the launcher to PATH: the whole venv would hide the Python that custom steps expect."""
    folder = Path(variable("RUNNER_TEMP"), "nativeship-bin")
    folder.mkdir(exist_ok=True)
    for launcher in Path(sysconfig.get_path("scripts")).glob("nativeship*"):
        shutil.copy(launcher, folder)
    add_to_path(str(folder))


@contextmanager
def exports_to_this_process() -> Iterator[None]:
    """Make `export` and `add_to_path` change this process in place of the job's later steps."""
    token = _exports_stay_here.set(True)
    try:
        yield
    finally:
        _exports_stay_here.reset(token)


def add_to_path(folder: str) -> None:
    if _exports_stay_here.get():
        os.environ["PATH"] = os.pathsep.join([folder, os.environ["PATH"]])
    else:
        _append("GITHUB_PATH", f"{folder}\n")


def set_outputs(values: Mapping[str, str]) -> None:
    _append("GITHUB_OUTPUT", _assignments(values))


def export(values: Mapping[str, str]) -> None:
    if _exports_stay_here.get():
        os.environ.update(values)
    else:
        _append("GITHUB_ENV", _assignments(values))


def add_to_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", f"\n{markdown}\n")


def variable(name: str) -> str:
    if not os.environ.get(name):
        advice = "`nativeship ci` is for the generated workflow; here, run `nativeship ship`"
        raise Failure.of("not-in-ci", f"{name} is not set, so this is no GitHub Actions job", help=advice)
    return os.environ[name]


def _assignments(values: Mapping[str, str]) -> str:
    end = f"end-{os.urandom(8).hex()}"
    return "".join(
        f"{name}<<{end}\n{value}\n{end}\n" if "\n" in value else f"{name}={value}\n"
        for name, value in values.items()
    )


def _append(name: str, text: str) -> None:
    with Path(variable(name)).open("a", encoding="utf-8") as file:
        file.write(text)
