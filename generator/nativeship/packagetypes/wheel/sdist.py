"""A source distribution: the project's files, and a small build backend that needs only CMake."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from nativeship.buildsystems.cmake import CMakeSettings
from nativeship.core.git import git_bytes
from nativeship.model.files import PackageFile
from nativeship.model.variant import Variant
from nativeship.package.entries import Entry, arranged, copied, made
from nativeship.package.materials import Materials
from nativeship.packagetypes.python.names import distributions, python_version, source_build_index
from nativeship.packagetypes.wheel.contents import dist_info, portable_part
from nativeship.render.templating import render_template

_BACKEND = "_nativeship"
_PYPROJECT = f"""\
[build-system]
requires = []
build-backend = "backend"
backend-path = ["{_BACKEND}"]
"""
_OUTPUT_FOLDER = re.compile(r"\..*|build|dist|node_modules|site-packages|target|venv")
_CODE = re.compile(
    r"CMakeLists\.txt|Makefile|README.*"
    r"|\w.*\.(cmake|in|sh|py|[ch](|c|h|pp|xx)|inc|inl|mm?|[sS]|def|map|cl|cuh?|comp|glsl|metal)"
)


def contents(file: PackageFile, materials: Materials) -> list[Entry]:
    info, portable = dist_info(file, materials), portable_part(file, materials)
    entries = [
        made("pyproject.toml", _PYPROJECT),
        made(f"{_BACKEND}/backend.py", render_template("sdist/backend.py.j2")),
        made(f"{_BACKEND}/builds.json", json.dumps(_builds(file, materials), indent=2) + "\n"),
        *(entry.at(f"{_BACKEND}/wheel/{entry.path}") for entry in portable),
        *(entry.at("PKG-INFO") for entry in portable if entry.path == f"{info}/METADATA"),
        *materials.licences,
    ]
    top = file.name.removesuffix(".tar.gz")
    return [entry.at(f"{top}/{entry.path}") for entry in arranged(entries, file, _repository(materials.root))]


def _repository(root: Path) -> Iterator[Entry]:
    tracked = git_bytes(root, "ls-files", "-z", "--recurse-submodules")
    for path in os.fsdecode(tracked).split("\0") if tracked else _source_files(root):
        if (root / path).is_file() and (root / path).resolve().is_relative_to(root.resolve()):
            yield copied(path, root / path, path)


def _source_files(root: Path) -> Iterator[str]:
    """Where git does not say what belongs to the project, anything but code may be private."""
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if not _OUTPUT_FOLDER.fullmatch(name)]
        yield from (
            Path(folder, name).relative_to(root).as_posix() for name in names if _CODE.fullmatch(name)
        )


def _builds(file: PackageFile, materials: Materials) -> dict[str, object]:
    """How to build on each platform of the spec, and on any other."""
    wheels = distributions(materials.plan.files)[file.distribution]
    variants = [variant for wheel in wheels for variant in wheel.variants]
    plainest_last = sorted(variants, key=lambda each: (each.backend == "cpu", -len(each.cpu.features)))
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
