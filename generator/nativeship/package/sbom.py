"""A CycloneDX bill of materials: each file, and the native files inside it."""

import json
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from nativeship import __version__
from nativeship.formats.spdx import spdx_expression
from nativeship.model.files import PackageFile
from nativeship.model.packages import type_of
from nativeship.package.materials import Materials
from nativeship.package.packer import packer_of

_SPEC_VERSION = "1.6"
Component = dict[str, Any]


def sbom(files: Sequence[PackageFile], digests: Mapping[str, str], materials: Materials) -> str:
    """`digests` is by `PackageFile.key`. A wheel that describes itself cannot know its own."""
    project, version = materials.plan.spec.project, materials.plan.version
    subject: Component = {"type": "library", "name": project.name, "version": version.maven}
    if project.license:
        expression = spdx_expression(project.license)
        subject["licenses"] = [
            {"expression": expression} if expression else {"license": {"name": project.license}}
        ]
    components = [_component(file, digests.get(file.key), materials) for file in files]
    tool = {"type": "application", "name": "nativeship", "version": __version__}
    document = {
        "bomFormat": "CycloneDX",
        "specVersion": _SPEC_VERSION,
        "serialNumber": uuid.uuid5(uuid.NAMESPACE_URL, json.dumps([subject, components])).urn,
        "version": 1,
        "metadata": {"tools": {"components": [tool]}, "component": {"bom-ref": project.name, **subject}},
        "components": components,
        "dependencies": [{"ref": project.name, "dependsOn": [each["bom-ref"] for each in components]}],
    }
    return json.dumps(document, indent=2) + "\n"


def _component(file: PackageFile, digest: str | None, materials: Materials) -> Component:
    version, ecosystem = materials.plan.version, type_of(file.package).ecosystem
    natives = [
        {
            "type": "library" if built.library else "file",
            "name": built.path,
            "hashes": _hashes(built.sha256),
            "properties": [{"name": "nativeship:variant", "value": member.variant.id}],
        }
        for member in file.members
        for built in packer_of(file.package).native_files(file, member, materials)
    ]
    component = {
        "type": "library",
        "bom-ref": file.key,
        "name": file.name,
        "version": ecosystem.version(version),
        "purl": ecosystem.purl(file, version),
        "hashes": digest and _hashes(digest),
        "components": natives,
    }
    return {key: value for key, value in component.items() if value}


def _hashes(sha256: str) -> list[dict[str, str]]:
    return [{"alg": "SHA-256", "content": sha256}]
