"""Wheels for an architecture that GitHub has no runner for.

nativeship cannot cross-compile an extension module, so the job's own step still builds those wheels, under
`setup`. The `command` only collects them, to be audited and published with the rest.
"""

from collections.abc import Sequence

from nativeship.adopt.draft import Block, Commented, uncommented
from nativeship.adopt.pipeline.model import Build
from nativeship.adopt.pipeline.tools.run import ToolRun
from nativeship.adopt.variants import DraftVariant
from nativeship.facts.load import load, numbers
from nativeship.facts.platforms import Port, systems
from nativeship.formats.paths import fixed_part, shown
from nativeship.formats.workflows.model import ArtifactUpload

_KEPT_SETTINGS = ("python", "glibc")
_FAMILIES = {"glibc": "manylinux", "musl": "musllinux"}


def needs_its_own_step(run: ToolRun, variant: DraftVariant) -> bool:
    is_built = run.makes_wheels and not run.left_out and variant.is_supported
    return is_built and "libc" in variant.axes and not _port(variant).runner


def keep_its_step(run: ToolRun, variant: DraftVariant) -> None:
    """The step reads its own options. `collect_wheels` completes the command once all Pythons are known."""
    kept = {key: value for key, value in variant.settings.items() if key in _KEPT_SETTINGS}
    run.keeps_step = True
    run.settings = variant.settings = {**kept, "command": ["bash", "-ec"]}


def collect_wheels(build: Build, uploads: Sequence[ArtifactUpload]) -> None:
    settings, arch = build.variant.settings, _port(build.variant).wheel
    family = _FAMILIES[build.variant.axes["libc"]]
    pythons = [settings["python"]] if isinstance(settings["python"], str) else settings["python"]
    tags = "{" + ",".join(pythons) + "}" if pythons[1:] else pythons[0].replace("py3", "py3-none")
    folder = shown(fixed_part(uploads[0].paths[0])) if uploads and uploads[0].paths else "dist"
    settings["command"] = ["bash", "-ec", f'cp {folder}/*-{tags}-{family}*_{arch}.whl "{{out}}"']
    *before, last = settings["setup"]
    step, comment = last[:2] if isinstance(last, Commented) else (last, "")
    tool = str(uncommented(step.get("uses") or step.get("run")))
    _raise_glibc(build.variant, tool)
    if "cibuildwheel" in tool:
        env = uncommented(step.get("env") or {}) | {"CIBW_ARCHS_LINUX": arch}
        # A wheel for the stable ABI may be built with a Python that its tag does not name.
        if not any("-" in python or python == "py3" for python in pythons):
            env["CIBW_BUILD"] = f"{tags}-{family}_{arch}"
        step = Block(step, env=env)
        settings["setup"] = [*before, Commented(step, comment) if comment else step]


def _raise_glibc(variant: DraftVariant, tool: str) -> None:
    """To that of the tool's image, where the architecture has no older one."""
    for name, by_arch in load("importing")["oldest-wheel-glibc"].items():
        oldest = by_arch.get(variant.axes["arch"])
        if oldest and name in tool and variant.axes["libc"] == "glibc":
            variant.settings["glibc"] = max(oldest, variant.settings.get("glibc", oldest), key=numbers)


def _port(variant: DraftVariant) -> Port:
    return systems()[variant.axes["os"]].ports[variant.axes["arch"]]
