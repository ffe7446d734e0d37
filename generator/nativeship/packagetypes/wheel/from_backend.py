"""What an assembled wheel takes from the wheel that the project's own backend makes."""

import tempfile
from collections.abc import Sequence
from email import message_from_string
from pathlib import Path

from packaging.requirements import Requirement
from trove_classifiers import classifiers

from nativeship.core.findings import Failure, nearest
from nativeship.core.yamlfile import places_of
from nativeship.formats.python.project import PythonProject
from nativeship.formats.python.wheel import files_in, unpack
from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, copied
from nativeship.package.materials import Materials
from nativeship.packagetypes.python.backend import run_backend
from nativeship.packagetypes.python.metadata import Field
from nativeship.workspace.project_copy import project_files

_SET_BY_US = ("name", "version", "dynamic", "description-content-type")
_WITHOUT_COMPILING = {"scikit_build_core": ["--config-setting=wheel.cmake=false"]}
"""The libraries come from the variants' builds."""


def backend_wheel(
    project: PythonProject, file: PackageFile, materials: Materials
) -> tuple[list[Entry], list[Field], Field | None, list[Entry]]:
    """The modules, the metadata fields, the README and the further files of `.dist-info`."""
    options = ["--wheel", *_WITHOUT_COMPILING.get(project.backend, ())]
    wheel = run_backend(project, project_files(materials.shippable), options, file, materials)
    info = unpack(wheel, Path(tempfile.mkdtemp(dir=materials.scratch)))
    entries = {name: copied(name, path, name) for name, path in files_in(info.parent).items()}
    message = message_from_string((info / "METADATA").read_text("utf-8"))
    fields = [
        (name.replace("-Email", "-email"), value)
        for name, value in message.items()
        if name.lower() not in _SET_BY_US
    ]
    _check_for_pypi(fields, file)
    description = str(message.get_payload()).lstrip("\ufeff")
    readme = (
        (message.get("Description-Content-Type", "text/x-rst"), description) if description.strip() else None
    )
    inside = {
        name.partition("/")[2]: entries.pop(name)
        for name in list(entries)
        if name.startswith(f"{info.name}/")
    }
    # Before metadata 2.4, licences lay at the top of .dist-info.
    for licence in message.get_all("License-File", ()):
        if f"licenses/{licence}" not in inside and Path(licence).name in inside:
            inside[f"licenses/{licence}"] = inside.pop(Path(licence).name)
    further = [entry.at(name) for name, entry in inside.items() if name not in ("METADATA", "WHEEL")]
    return list(entries.values()), fields, readme, further


def _check_for_pypi(fields: Sequence[Field], file: PackageFile) -> None:
    for name, value in fields:
        if name == "Requires-Dist" and Requirement(value).url:
            message = f"PyPI refuses a dependency with a direct address, as `{Requirement(value).name}` has"
            raise Failure.of(
                "pyproject", message, *places_of(file.source), help="depend on it by name and version"
            )
        if name == "Classifier" and value not in classifiers and not value.startswith("Private ::"):
            close = nearest(value, classifiers, cutoff=0.9)
            advice = f"did you mean `{close}`?" if close else "remove it"
            raise Failure.of(
                "pyproject", f"PyPI knows no classifier `{value}`", *places_of(file.source), help=advice
            )
