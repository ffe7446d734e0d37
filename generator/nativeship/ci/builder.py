"""Prepare a runner for the variants that its job builds."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from nativeship.build.compiler_cache import ccache_settings
from nativeship.checkout.state import RELEASE_VARIABLE
from nativeship.ci import runner
from nativeship.ci.install import Installer
from nativeship.ci.reuse import Reuse
from nativeship.core.findings import Failure, Finding
from nativeship.facts.machine import find_program
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.plan.generated import Location
from nativeship.plan.graph import variants_by_job
from nativeship.plan.installs import CCACHE_DIR, sdk_of, tools_of, uses_ccache
from nativeship.workspace.sharing import remember_environment

Progress = Callable[[str], None]

# A build works without these. It is only slower, or reused less often.
_OPTIONAL_TOOLS = ("ccache", "strace")


def set_up_job(plan: Plan, variants: Sequence[Variant], root: Path, progress: Progress) -> Iterator[Finding]:
    """Install what all of the job's variants need, and set up the compiler cache. Yields warnings."""
    remember_environment()
    first, *others = variants
    tools = list(tools_of(first))
    if others:
        tools = [name for name in tools if name != sdk_of(first) and all(name in tools_of(v) for v in others)]
    else:
        export_cache_key(plan, first, root)
    installer = Installer(first, progress)
    yield from _install(installer, tools)
    is_release = runner.publishing(plan) == "release"
    if is_release:
        runner.export({RELEASE_VARIABLE: "1"})
    cached = list(filter(uses_ccache, variants))
    if is_release and len(cached) < 2:
        runner.export({"CCACHE_DISABLE": "1"})
    elif cached:
        yield from _install(installer, ["ccache"])
        if find_program("ccache"):
            _set_up_compiler_cache(cached, root, is_release)


def set_up_grouped(plan: Plan, variant: Variant, root: Path, progress: Progress) -> Iterator[Finding]:
    """Prepare for the next variant of a group, which this process then builds. Yields warnings."""
    # Earlier variants have been uploaded. They would end up in this one's artifacts, and fill the disk.
    for other in variants_by_job(plan.variants)[variant.job]:
        for folder in (root / other.out_dir, root / other.symbols_dir):
            if folder.exists():
                shutil.rmtree(folder)
        if other is not variant:
            shutil.rmtree(root / other.build_dir, ignore_errors=True)
    export_cache_key(plan, variant, root)
    # The next variant must not inherit this one's SDK variables.
    with runner.exports_to_this_process():
        tools = dict.fromkeys(filter(None, [*tools_of(variant), sdk_of(variant)]))
        yield from _install(Installer(variant, progress), tools)


def export_cache_key(plan: Plan, variant: Variant, root: Path) -> None:
    """Tell a later step the key under which to cache the build. It is empty if that is never reused."""
    is_release = runner.publishing(plan) == "release"
    runner.export({"NATIVESHIP_CACHE_KEY": Reuse(plan, root, is_release).key(variant)})


def _install(installer: Installer, tools: Iterable[str]) -> Iterator[Finding]:
    for name in tools:
        try:
            yield from installer.install(name)
        except Failure as failure:
            if name not in _OPTIONAL_TOOLS:
                raise
            yield from (replace(finding, severity="warning") for finding in failure.findings)


def _set_up_compiler_cache(variants: Sequence[Variant], root: Path, is_release: bool) -> None:
    """A release uses only what this job compiles: its cache starts empty, and is not saved."""
    folder = root / CCACHE_DIR
    runner.export(ccache_settings(variants, root, folder))
    if is_release:
        if folder.exists():
            shutil.rmtree(folder)
        runner.export({"CCACHE_REMOTE_STORAGE": ""})
    else:
        # No job's id has a dot, so one job's key is never the start of another's.
        name = variants[0].job.removeprefix("build-")
        runner.export({"NATIVESHIP_CCACHE_KEY": f"{Location.of(root).name}-ccache-{name}."})
