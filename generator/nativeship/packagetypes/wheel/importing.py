"""Install an assembled wheel in a clean environment and import it, if it is for this machine."""

import platform
import shutil
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from packaging.tags import platform_tags

from nativeship.core.findings import Failure, Finding
from nativeship.formats.python.project import supports
from nativeship.formats.python.wheel import requires_python, top_level_modules
from nativeship.model.files import PackageFile
from nativeship.model.pythons import PythonSettings
from nativeship.package.materials import Materials
from nativeship.packagetypes.python.backend import run_here
from nativeship.packagetypes.python.keys import details_of
from nativeship.workspace.installing import CleanEnvironment, import_failure, missing_here, untested
from nativeship.workspace.interpreters import host_uv


def check_imports(file: PackageFile, staged: Path, materials: Materials) -> Iterator[Finding]:
    """Raises `Failure` if the wheel is broken. Yields a warning if this machine cannot tell."""
    named = file.variants[0].settings.of(PythonSettings).imports
    if file.platform_tag not in platform_tags() or named == ():
        return
    version = ".".join(platform.python_version_tuple()[:2])
    with zipfile.ZipFile(staged) as archive:
        modules, requires = named or top_level_modules(archive.namelist()), requires_python(archive)
    if not supports(requires, version):
        yield untested(file.name, f"it needs Python {requires}, and nativeship runs on {version}")
        return
    materials.progress(f"Importing {file.name}")
    clean = CleanEnvironment(host_uv(), materials.scratch / "import")
    create = clean.create(sys.executable)
    # Installers take a labelled wheel only from an index.
    wheel = clean.folder / file.name.replace(f"-{details_of(file).label}.whl", ".whl")
    shutil.copyfile(staged, wheel)
    for command in (create, clean.install(str(wheel))):
        status, output = run_here(command, materials)
        if status:
            advice = "fix its dependencies; if this machine cannot get them, set `imports: []` under `build`"
            raise Failure.of(
                "import-failed", f"{file.name} cannot be installed", detail="\n".join(output), help=advice
            )
    status, output = run_here(clean.import_modules(file.distribution, modules), materials)
    if status:
        reasons = [missing_here(variant, status, output) for variant in file.variants]
        if not all(reasons):
            raise import_failure(file.name, version, status, output)
        yield untested(file.name, str(reasons[0]))
