"""Make a runner ready for one variant's build."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from nativeship.ci import runner
from nativeship.ci.install import Installer
from nativeship.ci.reuse import Reuse
from nativeship.core.findings import Failure, Finding
from nativeship.facts.machine import find_program
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.plan.generated import Location
from nativeship.plan.installs import CCACHE_DIR, tools_of, uses_ccache

# A runner's compiler may be newly installed, so its time stamp says nothing.
_CCACHE_SETTINGS = {"CCACHE_COMPILERCHECK": "content", "CCACHE_MAXSIZE": "500M"}


def set_up(plan: Plan, variant: Variant, root: Path, progress: Callable[[str], None]) -> Iterator[Finding]:
    """Yields warnings. The outputs tell the job's later steps what to restore and save."""
    is_release = runner.publishing(plan) == "release"
    key = Reuse(plan, root, is_release).key(variant)
    runner.export({"NATIVESHIP_CACHE_KEY": key})
    installer = Installer(variant, progress)
    for name in tools_of(variant):
        yield from installer.install(name)
    if is_release:
        runner.export({"CCACHE_DISABLE": "1"})
    elif uses_ccache(variant):
        yield from _compiler_cache(variant, root, installer)


def _compiler_cache(variant: Variant, root: Path, installer: Installer) -> Iterator[Finding]:
    try:
        yield from installer.install("ccache")
    except Failure as failure:
        yield from (replace(finding, severity="warning") for finding in failure.findings)
    if find_program("ccache"):
        runner.export({"CCACHE_DIR": str(root / CCACHE_DIR), **_CCACHE_SETTINGS})
        # No id has a dot, so one variant's key is never the start of another's.
        runner.set_outputs({"ccache-key": f"{Location.of(root).name}-ccache-{variant.id}."})
