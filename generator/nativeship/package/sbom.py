"""A CycloneDX bill of materials: each file, and the native files inside it."""

import json
import uuid
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

from nativeship import __version__
from nativeship.model.files import PackageFile
from nativeship.model.version import Version
from nativeship.package.materials import Materials
from nativeship.plan.files import python_version
from nativeship.plan.python import wheel_name
from nativeship.render.descriptors.metadata import license_field

_SPEC_VERSION = "1.6"
Component = dict[str, Any]


def sbom(files: Sequence[PackageFile], digests: Mapping[str, str], materials: Materials) -> str:
    """`digests` is by `PackageFile.key`. A wheel that describes itself cannot know its own."""
    project, version = materials.plan.spec.project, materials.plan.version
    subject: Component = {"type": "library", "name": project.name, "version": version.maven}
    if project.license:
        field, value = license_field(project.license)
        subject["licenses"] = [{"license": {"name": value}} if field == "License" else {"expression": value}]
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
    version = materials.plan.version
    natives = [
        {
            "type": "library" if built.library else "file",
            "name": built.path,
            "hashes": _hashes(built.sha256),
            "properties": [{"name": "nativeship:variant", "value": member.variant.id}],
        }
        for member in file.members
        for built in materials.built_files(member)
    ]
    component = {
        "type": "library",
        "bom-ref": file.key,
        "name": file.name,
        "version": python_version(version) if file.distribution else version.maven,
        "purl": _purl(file, version),
        "hashes": digest and _hashes(digest),
        "components": natives,
    }
    return {key: value for key, value in component.items() if value}


def _hashes(sha256: str) -> list[dict[str, str]]:
    return [{"alg": "SHA-256", "content": sha256}]


def _purl(file: PackageFile, version: Version) -> str | None:
    if file.coordinate:
        classifier = f"classifier={file.classifier}&" if file.classifier else ""
        return f"pkg:maven/{'/'.join(file.coordinate)}@{quote(version.maven)}?{classifier}type={file.kind}"
    if file.distribution:
        name = wheel_name(file.distribution).replace("_", "-")
        return f"pkg:pypi/{name}@{quote(python_version(version))}?file_name={quote(file.name)}"
    return None
