"""A step of a release cannot work on its runner's system.

`pypa/gh-action-pypi-publish` runs in a Docker container, so it fails on macOS and Windows. A script on
Windows runs in PowerShell unless it names a `shell`. Bash's syntax fails there, and `$GITHUB_ENV` and other
variables are silently empty. A wheel that is compiled on a plain Linux runner gets a tag that PyPI refuses.
The release then lacks those platforms.
"""

import re
from collections.abc import Iterator

from nativeship.check.wiring.naming import traits_of
from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import PublishingStep
from nativeship.core.yamlfile import Table
from nativeship.formats.paths import Glob, shown
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import PublishStep, WorkflowJob
from nativeship.formats.workflows.nodes import table_at, text_at

RULE = "wrong-runner"

# https://github.com/pypa/gh-action-pypi-publish/issues/15
_ACTION = "pypa/gh-action-pypi-publish"
_BASH = (
    r"(?m)^\s*(?:if \[|export \w+=|for \w+ in .*; do|[A-Z_]+=\$\()"
    r"|>>\s*\"?\$\{?GITHUB_(?:ENV|OUTPUT)\b| \\$"
)
_BUILDS_A_WHEEL = r"(?m)bdist_wheel|(?:-m|uv|pipx run) build\b(?!.*(?:--sdist| -s\b))"
_RETAGS = r"(?i)repair|plat.name|wheel tags|manylinux|musllinux|working-directory|\b(?:cd|rm|mv) "
_COMPILES = r"ext_modules|rust_extensions|build-backend\W+(?:maturin|mesonpy|scikit_build_core)"
_MAY_BE_PURE = r"environ|getenv|get_tag|plat_name|compatibility|optional\s*=|py-api"
# Such text may be meant for another program.
_QUOTES_A_SCRIPT = r"""@['"]|\b(?:bash|sh|wsl|docker)(?:\.exe)?\s"""


def check(trace: Trace) -> Iterator[Suspicion]:
    for effect in (each.effect for each in trace.publishers):
        leg = effect.leg
        uses_it = any(use.step is effect.step and use.action == _ACTION for use in leg.actions)
        if uses_it and traits_of(leg.runner).systems in ({"macos"}, {"windows"}):
            yield Suspicion(
                f"job `{leg.job.id}` publishes from {leg.runner}, but {_ACTION} runs only on Linux",
                (effect.step.place,),
                "upload the wheels as artifacts, and publish them from one job on Linux",
                Proof(leg.job, fails=True, steps=(effect,)),
            )
    for publisher in (each for each in trace.publishers if each.channel == "PyPI"):
        yield from _unrepaired_wheel(publisher, trace.sources)
    publishers = {each.job for each in trace.publishers}
    for job in (each for each in trace.release_jobs if each.uploads_something or each in publishers):
        legs = [each for each in job.legs if each.default_shell == "pwsh" and "shell" not in job.defaults]
        for step in job.steps if legs else ():
            script, found = text_at(step, "run"), _bash_in(step, job)
            if not script or not found:
                continue
            if first := next((each for each in legs if step in each.written_steps), None):
                yield Suspicion(
                    f"job `{job.id}` gives Bash's `{found}` to PowerShell on {first.runner}",
                    (script.place,),
                    "add `shell: bash` to the step",
                )


def _unrepaired_wheel(publisher: PublishingStep, sources: Sources) -> Iterator[Suspicion]:
    effect = publisher.effect
    if not isinstance(effect, PublishStep) or effect.repository or _are_sdists(effect.paths or []):
        return
    project = "".join(sources.text(name) for name in ("pyproject.toml", "setup.py") if sources.file((name,)))
    if not project or not re.search(_COMPILES, project) or re.search(_MAY_BE_PURE, project):
        return
    wheels = (each.leg for each in publisher.origins if not _are_sdists(each.paths))
    for leg in sorted({effect.leg, *wheels}, key=lambda each: each.label):
        scripts = (text_at(each, "run") for each in leg.written_steps if "ubuntu" in leg.runner)
        script = next((each for each in scripts if each and re.search(_BUILDS_A_WHEEL, each)), None)
        if script and not re.search(_RETAGS, str([leg.job.table, effect.job.table])):
            yield Suspicion(
                f"job `{leg.job.id}` builds a wheel for plain Linux, whose tag PyPI refuses",
                (script.place.labelled("built here"), effect.step.place.labelled("published here")),
                "build it with cibuildwheel, or run `auditwheel repair`",
            )


def _are_sdists(paths: list[Glob]) -> bool:
    return all(shown(path).endswith(".gz") for path in paths)


def _bash_in(step: Table, job: WorkflowJob) -> str | None:
    """What only Bash understands in a script that names no shell."""
    script = text_at(step, "run")
    if not script or "shell" in step or re.search(_QUOTES_A_SCRIPT, script):
        return None
    if found := re.search(_BASH, script):
        return found[0].strip()
    assigned = re.findall(r"\$(\w+)\s*=", script.lower())
    variables = {name for each in (job.workflow.table, job.table, step) for name in table_at(each, "env")}
    read = (
        each for each in re.findall(r"\$(\w+)", script) if each in variables and each.lower() not in assigned
    )
    return next((f"${each}" for each in read), None)
