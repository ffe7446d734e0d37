"""Add to `dist/packages/` the files that a custom job made from the packages there."""

import json
import uuid
from collections.abc import Collection, Mapping
from contextlib import closing
from pathlib import Path

from nativeship.checkout.shippable import Shippable
from nativeship.core.findings import Failure, Place
from nativeship.model.files import SBOM, PackageFile
from nativeship.package.compression import Compressor
from nativeship.package.entries import Entry, copied, made
from nativeship.package.make import Packed, checksums, write_whole
from nativeship.package.manifest import PackagesManifest, PackedFile, packaged_plan, read_packages_manifest
from nativeship.package.materials import Materials
from nativeship.package.output import deliver, staging_folder
from nativeship.package.packer import packer_of
from nativeship.package.sbom import sbom
from nativeship.spec.model import Spec


def add_packages(spec: Spec, root: Path, names: Collection[str]) -> Packed:
    """The other files keep their bytes, so what the job tested is what gets published."""
    earlier = read_packages_manifest(root)
    manifest = earlier._replace(without=tuple(name for name in earlier.without if name not in names))
    plan = packaged_plan(spec, manifest)
    with staging_folder(root) as scratch, closing(Compressor(scratch)) as compressor:
        materials = Materials(root, plan, plan, {}, compressor, print, Shippable(root), scratch)
        staged = {file.key: scratch / str(number) for number, file in enumerate(plan.files)}
        digests: dict[str, str] = {}
        for file in plan.files:
            if file.package_name in names:
                entry = packer_of(file.package).contents(file, materials)
                assert isinstance(entry, Entry)
            elif file.package_name:
                entry = _kept(root, file, earlier)
            elif file.kind == SBOM:
                entry = made(file.name, _extended_sbom(file, earlier, names, digests, materials))
            else:
                entry = made(file.name, checksums(file, digests, plan))
            digests[file.key] = write_whole(entry, staged[file.key])
        inside = {key: file.variants for key, file in earlier.files.items()}
        files = {
            key: PackedFile(digests[key], path.stat().st_size, inside.get(key, []))
            for key, path in staged.items()
        }
        manifest = manifest._replace(files=files)
        deliver(root, staged, manifest)
    return Packed(manifest, plan.files, tuple(materials.warnings))


def _kept(root: Path, file: PackageFile, earlier: PackagesManifest) -> Entry:
    if file.key in earlier.files and (root / file.path).is_file():
        entry = copied(file.name, root / file.path, file.path)
        if entry.sha256 == earlier.files[file.key].sha256:
            return entry
    message = f"{file.path} is missing, or is not the file that was packaged"
    raise Failure.of("changed-file", message, Place(file.path), help="run `nativeship package` again")


def _extended_sbom(
    file: PackageFile,
    earlier: PackagesManifest,
    names: Collection[str],
    digests: Mapping[str, str],
    materials: Materials,
) -> str:
    added = [
        each for each in materials.plan.files if each.package_name in names and each.channel == file.channel
    ]
    document = json.loads(sbom(added, digests, materials))
    if file.key in earlier.files:
        before = json.loads(_kept(materials.root, file, earlier).read())
        components = {each["bom-ref"]: each for each in (*before["components"], *document["components"])}
        document["components"], document["dependencies"][0]["dependsOn"] = (
            [*components.values()],
            [*components],
        )
        document["serialNumber"] = uuid.uuid5(uuid.NAMESPACE_URL, json.dumps(components)).urn
    return json.dumps(document, indent=2) + "\n"
