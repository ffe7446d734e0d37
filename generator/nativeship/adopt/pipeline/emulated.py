"""Wheels for an architecture that GitHub has no runner for.

nativeship cannot cross-compile an extension module, so the job's own step still builds those wheels, under
`setup`. The `command` only collects them, to be audited and published with the rest.
"""

from collections.abc import Sequence

from nativeship.adopt.pipeline.tools.run import ToolRun
from nativeship.adopt.variants import DraftVariant
from nativeship.formats.paths import fixed_part, shown
from nativeship.formats.workflows.model import ArtifactUpload
from nativeship.registry import PLATFORMS

_KEPT_SETTINGS = ("python", "glibc")
_FAMILIES = {"glibc": "manylinux", "musl": "musllinux"}


def needs_its_own_step(run: ToolRun, variant: DraftVariant) -> bool:
    if not (run.makes_wheels and variant.is_supported and "libc" in variant.axes):
        return False
    return not PLATFORMS[variant.axes["os"]].facts.ports[variant.axes["arch"]].runner


def collect_wheels(run: ToolRun, variant: DraftVariant, uploads: Sequence[ArtifactUpload]) -> None:
    """Change the run and the variant's settings to that effect."""
    arch = PLATFORMS[variant.axes["os"]].facts.ports[variant.axes["arch"]].wheel
    family, pythons = _FAMILIES[variant.axes["libc"]], variant.settings["python"]
    run.kept_with = {}
    if isinstance(pythons, list):
        tags = "{" + ",".join(pythons) + "}" if pythons[1:] else pythons[0]
        builds = " ".join(f"{python}-{family}_{arch}" for python in pythons)
    else:
        tags, builds = pythons.replace("py3", "py3-none"), ""
    if run.is_cibuildwheel:
        run.kept_with = {"CIBW_ARCHS_LINUX": arch, **({"CIBW_BUILD": builds} if builds else {})}
    folder = shown(fixed_part(uploads[0].paths[0])) if uploads and uploads[0].paths else "dist"
    kept = {key: value for key, value in variant.settings.items() if key in _KEPT_SETTINGS}
    command = ["bash", "-ec", f'cp {folder}/*-{tags}-{family}*_{arch}.whl "{{out}}"']
    run.settings = variant.settings = {**kept, "command": command}
