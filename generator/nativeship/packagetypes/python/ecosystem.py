"""Python's conventions."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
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
    version_of,
    wheel_name,
)
from nativeship.render.descriptors.text import code_block
from nativeship.render.templating import NOTICE


class PythonEcosystem(Ecosystem):
    """Python's versions, descriptors and install instructions, which wheels and sdists share."""

    name = "python"
    descriptor_globs = ("python/*/METADATA", f"python/*/{LOADER_MODULE}")

    def version(self, version: Version) -> str:
        return python_version(version)

    def purl(self, file: PackageFile, version: Version) -> str:
        name = wheel_name(file.distribution).replace("_", "-")
        return f"pkg:pypi/{name}@{quote(version_of(file, version))}?file_name={quote(file.name)}"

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
            if any("PAGES_URL" in line for line in lines):
                yield "`PAGES_URL` is the address of this repository's GitHub Pages site."

    def local_usage(self, files: Sequence[PackageFile], version: Version, folder: Path) -> Iterator[str]:
        index = shlex.quote((folder / "simple").as_uri())
        return (_from_index(requirement, index) for _, requirement in _requirements(files, version))


PYTHON = PythonEcosystem()


def _pip(plan: Plan) -> Iterator[str]:
    """Where PyPI lacks the wheels, a plain `pip install` would build the sdist or find nothing."""
    for channel, requirement in _requirements(plan.files, plan.version):
        wheels = (
            file for file in plan.files if (channel, requirement) in _requirements([file], plan.version)
        )
        types = {each.type for file in wheels for each in plan.destinations(file, "release")}
        if "pages" in types and (channel or "pypi" not in types):
            yield _from_index(requirement, f"PAGES_URL/{plan.spec.publish.pages.folder_of(channel)}/")
        elif channel:
            yield f"{_from_index(requirement, 'INDEX_URL')}  # of the channel {channel}"
        else:
            yield f"pip install {requirement}"


def _requirements(files: Iterable[PackageFile], version: Version) -> Iterable[tuple[str, str]]:
    """Each channel, with what users ask pip for there."""
    wheels = (file for file in files if file.platform_tag)
    return dict.fromkeys(
        (file.channel, f"{file.distribution}=={version_of(file, version)}") for file in wheels
    )


def _from_index(requirement: str, index: str) -> str:
    """pip ranks all indexes alike, so it gets the wheel from this one alone, and then the dependencies."""
    first = f"pip install --force-reinstall --no-deps --index-url {index} {requirement}"
    return f"{first} && pip install --extra-index-url {index} {requirement}"
