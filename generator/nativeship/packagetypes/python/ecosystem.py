"""Python's conventions."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from nativeship.model.files import PackageFile
from nativeship.model.packages import Ecosystem
from nativeship.model.plan import Plan
from nativeship.model.version import Version
from nativeship.packagetypes.python.loader import python_loader
from nativeship.packagetypes.python.metadata import metadata
from nativeship.packagetypes.python.names import (
    LOADER_MODULE,
    distributions,
    has_loader,
    python_version,
    wheel_name,
)
from nativeship.render.descriptors.text import code_block
from nativeship.render.templating import NOTICE


class Python(Ecosystem):
    name = "python"
    descriptor_globs = ("python/*/METADATA", f"python/*/{LOADER_MODULE}")

    def version(self, version: Version) -> str:
        return python_version(version)

    def purl(self, file: PackageFile, version: Version) -> str:
        name = wheel_name(file.distribution).replace("_", "-")
        return f"pkg:pypi/{name}@{quote(python_version(version))}?file_name={quote(file.name)}"

    def descriptors(self, plan: Plan, root: Path) -> dict[str, str]:
        files = {}
        for name, wheels in distributions(plan.files).items():
            files[f"python/{name}/METADATA"] = f"Comment: {NOTICE}\n{metadata(plan, name)}"
            if any(map(has_loader, wheels)):
                files[f"python/{name}/{LOADER_MODULE}"] = python_loader(plan, name)
        return files

    def usage(self, plan: Plan) -> Iterator[str]:
        if lines := list(_pip(plan)):
            yield "## pip"
            yield code_block("sh", lines)


PYTHON = Python()


def _pip(plan: Plan) -> Iterator[str]:
    for name, wheels in distributions(plan.files).items():
        for channel in dict.fromkeys(wheel.channel for wheel in wheels):
            index = f" --index-url INDEX_URL  # of the channel {channel}" if channel else ""
            yield f"pip install {name}=={python_version(plan.version)}{index}"
