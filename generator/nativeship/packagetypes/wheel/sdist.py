"""The sdist of `sdist: true`.

It is the project's own if its backend builds the libraries. Otherwise it has the project's files and a small
backend of ours, which needs only CMake.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from nativeship.buildsystems.cmake import CMakeSettings
from nativeship.core.findings import Failure, Finding, listing
from nativeship.core.yamlfile import places_of
from nativeship.facts.backends import CPU
from nativeship.formats.python.project import PythonProject
from nativeship.model.files import PackageFile
from nativeship.model.variant import Variant
from nativeship.package.entries import Entry, arranged, copied, made
from nativeship.package.materials import Materials
from nativeship.packagetypes.python.backend import project_of
from nativeship.packagetypes.python.names import distributions, has_loader, python_version, source_build_index
from nativeship.packagetypes.python.source_files import check_link, source_files
from nativeship.packagetypes.sdist.packing import backend_sdist
from nativeship.packagetypes.wheel.assembled import portable_part
from nativeship.packagetypes.wheel.dist_info import as_planned, dist_info
from nativeship.render.templating import render_template

_BACKEND = "_nativeship"
_INSTALL = re.compile(rb"(?im)^\s*install\s*\(")
_PYPROJECT = f"""\
[build-system]
requires = []
build-backend = "backend"
backend-path = ["{_BACKEND}"]
"""


def contents(file: PackageFile, materials: Materials) -> list[Entry]:
    if file.distribution not in distributions(materials.plan.files):
        return backend_sdist(file, materials, [])
    files = [name for name in source_files(file, materials) if not name.startswith("../")]
    if project := project_of(file.source, materials.root):
        if not (reason := _why_not_its_own(project, file, files, materials)):
            return backend_sdist(file, materials, [])
        message = f"{file.name} builds with nativeship's backend and not the project's, because {reason}"
        advice = "to ship the project's own, use `system: pep517` and `type: sdist`"
        materials.warnings.append(
            Finding("sdist-backend", message, places_of(file.source), advice, "warning")
        )
    _check_installable(file, materials)
    return _with_our_backend(file, files, materials)


def _why_not_its_own(
    project: PythonProject, file: PackageFile, files: Sequence[str], materials: Materials
) -> str:
    """Why pip would not get a working package from the sdist that the project's backend makes."""
    if not project.compiles:
        return "that compiles nothing"
    if has_loader(file):
        return "that does not add the loader"
    if materials.plan.version.snapshot:
        return "that cannot give it a snapshot's version"
    scripts = (materials.root / name for name in files if name.endswith(("CMakeLists.txt", ".cmake")))
    if project.backend == "scikit_build_core" and not any(
        _INSTALL.search(each.read_bytes()) for each in scripts
    ):
        return "that ships only what CMake installs, and the project has no `install()`"
    return ""


def _check_installable(file: PackageFile, materials: Materials) -> None:
    """Our backend ships shared libraries and nothing else."""
    members = [
        each for wheel in distributions(materials.packaged.files)[file.distribution] for each in wheel.members
    ]
    others = [[each.path for each in materials.built_files(member) if not each.library] for member in members]
    if all(others):
        message = (
            f"pip could not build {listing(others[0])} from {file.name}, which yields only shared libraries"
        )
        advice = "remove `sdist`, or give the project a build backend and use `type: sdist`"
        raise Failure.of("sdist", message, *places_of(file.package_name), help=advice)


def _with_our_backend(file: PackageFile, files: Sequence[str], materials: Materials) -> list[Entry]:
    info = dist_info(file, materials.plan.version)
    portable = list(as_planned(portable_part(file, materials), file, materials.plan))
    entries = [
        made("pyproject.toml", _PYPROJECT),
        made(f"{_BACKEND}/backend.py", render_template("sdist/backend.py.j2")),
        made(f"{_BACKEND}/builds.json", json.dumps(_builds(file, materials), indent=2) + "\n"),
        *(entry.at(f"{_BACKEND}/wheel/{entry.path}") for entry in portable),
        *(entry.at("PKG-INFO") for entry in portable if entry.path == f"{info}/METADATA"),
        *materials.licences,
    ]
    top = file.name.removesuffix(".tar.gz")
    sources = [_source(materials.root, name, file) for name in files]
    return [entry.at(f"{top}/{entry.path}") for entry in arranged(entries, file, sources)]


def _source(root: Path, name: str, file: PackageFile) -> Entry:
    if not (root / name).is_symlink():
        return copied(name, root / name, name)
    target = (root / name).readlink().as_posix()
    check_link(name, target, file)
    return made(name, b"", name)._replace(link=target)


def _builds(file: PackageFile, materials: Materials) -> dict[str, object]:
    """How to build on each platform of the spec, and on any other."""
    wheels = distributions(materials.plan.files)[file.distribution]
    variants = [variant for wheel in wheels for variant in wheel.variants]
    plainest_last = sorted(variants, key=lambda each: (each.backend == CPU, -len(each.cpu.features)))
    builds = {f"{each.os}-{each.arch}": _build([each]) for each in plainest_last}
    version = python_version(materials.plan.version)
    index = source_build_index(materials.plan.files, file.distribution, version)
    return {"index": index, "platforms": {**builds, "other": _build(plainest_last)}}


def _build(variants: Sequence[Variant]) -> dict[str, object]:
    """The settings that the variants agree on."""
    last, every = variants[-1], [variant.settings for variant in variants]
    defines = last.settings.defines.items()
    return {
        "source": last.settings.source,
        "defines": {
            name: value for name, value in defines if all(each.defines.get(name) == value for each in every)
        },
        "cflags": [flag for flag in last.settings.cflags if all(flag in each.cflags for each in every)],
        "ldflags": [flag for flag in last.settings.ldflags if all(flag in each.ldflags for each in every)],
        "targets": last.settings.of(CMakeSettings).cmake_targets,
        "libraries": last.settings.libraries,
        "command": last.settings.command,
        "build": last.build_dir,
        "out": last.out_dir,
    }
