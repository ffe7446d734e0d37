"""Projects whose `dist/packages/` looks packaged, made without a compiler or a JDK."""

import io
import json
import random
import shutil
import zipfile

from nativeship.core.files import sha256_of
from nativeship.model.version import Version
from nativeship.package.manifest import PackagesManifest, PackedFile, write_packages_manifest
from nativeship.packagetypes.python.names import python_version, wheel_name
from nativeship.plan.make import make_plan
from nativeship.spec.load import load_spec
from tests.support.plans import spec_text
from tests.support.tools import write_files

BODY = """\
build: {libraries: [demo]}
targets: [{os: linux, arch: [x86_64, aarch64]}]
packages:
  jars: {type: jar, coordinates: "com.example:demo"}
  wheels: {type: wheel}
"""
POM = """\
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>{group}</groupId>
  <artifactId>{artifact}</artifactId>
  <version>{version}</version>
  <name>demo</name>
  <description>A demo</description>
  <url>https://example.com/demo</url>
  <licenses><license><name>MIT</name></license></licenses>
  <developers><developer><name>Example</name></developer></developers>
  <scm><url>https://example.com/demo</url></scm>
</project>
"""


def packed(
    root, registries=None, body=BODY, version="1.0.0", commits=0, build=0, size=64, edit=None, **manifest
):
    """The plan. `commits` makes it a snapshot, and each `build` has other bytes.

    Snapshots and releases both go to all `registries`: own ones as `name: {type, url}`, built-in ones
    as `name: None`. `edit(file, content)` may change a file before the manifest is written.
    """
    text = spec_text(body).replace("version: 1.0.0", f"version: {version}", 1)
    if registries:
        own = {name: entry for name, entry in registries.items() if entry}
        trigger = {"to": list(registries)}
        text += f"publish: {json.dumps({'registries': own, 'snapshot': trigger, 'release': trigger})}\n"
    write_files(root, {"matrix.yaml": text})
    resolved = Version.of_snapshot(version, commits) if commits else Version.of_release(version)
    plan = make_plan(load_spec(root), resolved)
    shutil.rmtree(root / "dist/packages", ignore_errors=True)
    files = {}
    for file in plan.files:
        content = _content(file, resolved, random.Random(f"{file.key} {build}").randbytes(size))
        write_files(root, {file.path: edit(file, content) if edit else content})
        files[file.key] = PackedFile(sha256_of(root / file.path), (root / file.path).stat().st_size)
    described = PackagesManifest(resolved, "", commits, (), files)
    write_packages_manifest(root, described._replace(**manifest))
    return plan


def zipped(entries):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return stream.getvalue()


def _content(file, version, library):
    if file.kind == "pom":
        return POM.format(**file.coordinate._asdict(), version=version.maven).encode()
    if file.kind != "wheel":
        return zipped({"libdemo.so": library})
    name, number = wheel_name(file.distribution), python_version(version)
    folder = f"{name}-{number}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {file.distribution}\nVersion: {number}\nSummary: Démo\n"
    entries = {
        f"{name}/libdemo.so": library,
        f"{folder}/METADATA": metadata + "Project-URL: Source, https://example.com/demo\n",
        f"{folder}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-{file.platform_tag}\n",
    }
    return zipped({**entries, f"{folder}/RECORD": "".join(f"{path},,\n" for path in entries)})
