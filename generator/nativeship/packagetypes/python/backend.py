"""Run the project's build backend while packaging."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from nativeship.buildsystems.pep517.options import version_environment
from nativeship.core.files import named_from
from nativeship.core.findings import Failure
from nativeship.core.yamlfile import places_of
from nativeship.formats.python.project import PythonProject
from nativeship.model.files import PackageFile
from nativeship.package.materials import Materials
from nativeship.packagetypes.python.names import python_version
from nativeship.workspace.interpreters import UV_ENVIRONMENT, host_uv
from nativeship.workspace.project_copy import copy_project
from nativeship.workspace.shell import LocalShell

_SHOWN_LINES = 30


def project_of(source: str, root: Path) -> PythonProject | None:
    """The project that a `from` names by its pyproject.toml or its folder. None for a folder of code."""
    path = root / source
    if path.is_file():
        return PythonProject(root, named_from(root, path.parent))
    is_project = source and (path / "pyproject.toml").is_file() and not (path / "__init__.py").is_file()
    return PythonProject(root, source) if is_project else None


def run_backend(
    project: PythonProject,
    files: Sequence[str],
    options: Sequence[str],
    file: PackageFile,
    materials: Materials,
) -> Path:
    """The wheel or sdist that `uv build` makes from a copy of these files."""
    folder = named_from(materials.root, project.folder)
    materials.progress(f"Running the build backend of {project.name or folder}")
    scratch = Path(tempfile.mkdtemp(dir=materials.scratch))
    source = copy_project(materials.root, files, scratch / "source") / folder
    command = [
        host_uv(),
        "build",
        *options,
        "--no-sources",
        "--python",
        sys.executable,
        "--no-create-gitignore",
    ]
    command += ["--out-dir", str(scratch / "out"), str(source)]
    status, output = run_here(
        command, materials, **version_environment(project, python_version(materials.plan.version))
    )
    if status:
        message = f"the project's build backend failed, so {file.name} cannot be made"
        advice = f"fix the project, so that `uv build {' '.join(options)} {folder}` works in a clean clone"
        places = places_of(file.source) or places_of(file.package_name)
        raise Failure.of(
            "build-failed", message, *places, detail="\n".join(output[-_SHOWN_LINES:]), help=advice
        )
    (made,) = (scratch / "out").iterdir()
    return made


def run_here(command: Sequence[str], materials: Materials, **variables: str) -> tuple[int, list[str]]:
    """The exit code and the output of a uv command."""
    shell = LocalShell(materials.root)
    lines: list[str] = []
    return shell.execute(command, {**shell.environment(), **UV_ENVIRONMENT, **variables}, lines.append), lines
