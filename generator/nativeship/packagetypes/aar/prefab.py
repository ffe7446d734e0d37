"""The part of an AAR that lets an app's own native code link against the libraries."""

import json
import re
from collections.abc import Iterator

from nativeship.model.files import Member, PackageFile
from nativeship.model.variant import Variant
from nativeship.package.entries import Entry, made
from nativeship.package.materials import Materials
from nativeship.package.sources import missing_source
from nativeship.platforms.android import AndroidSettings, ndk_of

_TOOLCHAIN_LIBRARIES = ("libc++_shared.so", "libomp.so")


def prefab(file: PackageFile, materials: Materials) -> Iterator[Entry]:
    folder = materials.root / file.headers
    headers = materials.project_folder(folder, "include", file.headers) if folder.is_dir() else []
    if not headers:
        raise missing_source("headers", file.headers, "is no folder with files")
    project = materials.plan.spec.project.name
    version = re.match(r"\d+(\.\d+){0,3}", materials.plan.version.base)
    package = {"schema_version": 2, "name": project, "version": version and version[0], "dependencies": []}
    yield _json("prefab/prefab.json", package)
    for member in _plainest_of_each_abi(file):
        variant = member.variant
        for built in materials.built_files(member):
            if built.library and built.path not in _TOOLCHAIN_LIBRARIES:
                name = built.path.removeprefix("lib").removesuffix(".so")
                module, libs = f"prefab/modules/{name}", f"libs/android.{variant.abi}"
                yield _json(f"{module}/module.json", {"export_libraries": [], "android": {}})
                yield _json(f"{module}/{libs}/abi.json", _abi(variant))
                yield materials.built(member, built, f"{module}/{libs}/{built.path}")
                yield from (header.at(f"{module}/{header.path}") for header in headers)


def _plainest_of_each_abi(file: PackageFile) -> list[Member]:
    return list(
        {each.folder: each for each in sorted(file.members, key=lambda each: not each.suffix)}.values()
    )


def _abi(variant: Variant) -> dict[str, object]:
    # A static STL is private to the library. Declaring it would make Prefab refuse every app that uses C++.
    stl = "c++_shared" if variant.settings.of(AndroidSettings).stl == "c++_shared" else "none"
    return {"abi": variant.abi, "api": variant.api, "ndk": ndk_of(variant).major, "stl": stl, "static": False}


def _json(path: str, content: object) -> Entry:
    return made(path, json.dumps(content, indent=2) + "\n")
