"""What every package type shares: which files are taken, the bytes, and dist/packages/."""

import hashlib
import json
import os
import random
import shutil
import sys
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator

from nativeship.core.findings import Failure
from nativeship.package import compression, verification
from nativeship.package.entries import made
from nativeship.package.make import make_packages
from nativeship.package.manifest import packaged_plan, read_packages_manifest
from nativeship.package.zips import write_zip
from tests.support.packages import PYTHON, built_project, invented, packaged, unzipped
from tests.support.tools import nativeship, nativeship_json, need, run, write_files

BODY = """
targets:
  - {os: linux, arch: x86_64}
  - {os: android, abi: arm64-v8a}
packages:
  jars: {type: jar, coordinates: com.example:demo}
  android: {type: aar, coordinates: com.example:demo-android}
  wheels: {type: wheel, from: python/demo}
  zips: {type: archive}
  tarballs: {type: archive, file: "{id}.tar.gz", path: "demo-{version}"}
"""
LINUX = "dist/variants/cpu-linux-x86_64"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def rules(root, *arguments):
    return [each["rule"] for each in nativeship_json("package", *arguments, cwd=root, expect=1)["findings"]]


def test_the_manifest_and_the_checksums_cover_every_planned_file(tmp_path):
    plan = built_project(tmp_path, BODY, PYTHON)
    assert nativeship_json("package", cwd=tmp_path)["findings"] == []
    folder, manifest = tmp_path / "dist/packages", read_packages_manifest(tmp_path)
    assert {*contents(folder)} == {"manifest.json", *(file.name for file in plan.files)}
    assert not manifest.is_partial
    for name, file in manifest.files.items():
        assert hashlib.sha256((folder / name).read_bytes()).hexdigest() == file.sha256
    checked = run(need("sha256sum"), "-c", "SHA256SUMS", cwd=folder).stdout
    assert checked.count(": OK") == len(plan.files) - 1
    assert {path.name for path in folder.parent.iterdir()} == {".lock", "packages", "variants"}


def test_other_programs_accept_the_zips(tmp_path):
    folder = packaged(tmp_path, BODY, PYTHON)
    for path in filter(zipfile.is_zipfile, folder.iterdir()):
        run(need("unzip"), "-tq", path)
        assert b"The licence.\n" in unzipped(path).values()
        with zipfile.ZipFile(path) as archive:
            assert not any(info.flag_bits & 8 for info in archive.infolist()), "a data descriptor"
    listing = run(need("jar"), "tf", folder / "demo-1.0.0-linux-x86_64.jar").stdout.split()
    assert listing[:2] == ["META-INF/", "META-INF/MANIFEST.MF"]
    assert "demo-1.0.0/libdemo.so" in run(need("tar"), "tzf", folder / "cpu-linux-x86_64.tar.gz").stdout


def test_the_sbom_is_valid_and_names_each_library(tmp_path):
    folder = packaged(tmp_path, BODY, PYTHON)
    wheel = unzipped(next(folder.glob("*manylinux*")))
    digest = hashlib.sha256((tmp_path / LINUX / "libdemo.so").read_bytes()).hexdigest()
    for sbom in (
        (folder / "demo-1.0.0.cdx.json").read_bytes(),
        wheel["demo-1.0.0.dist-info/sboms/nativeship.cdx.json"],
    ):
        assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(sbom.decode()) is None
        assert digest in json.dumps(json.loads(sbom)["components"])


def test_the_bytes_depend_on_the_inputs_alone(tmp_path):
    def made_in(name, files, zone, umask):
        before = os.umask(umask)
        try:
            built_project(tmp_path / name, BODY, files)
            nativeship("package", cwd=tmp_path / name, env={"TZ": zone, "PYTHONHASHSEED": umask})
        finally:
            os.umask(before)
        return contents(tmp_path / name / "dist/packages")

    backwards = dict(reversed(PYTHON.items()))
    assert made_in("one", PYTHON, "UTC", 0o022) == made_in("the öther", backwards, "Asia/Tokyo", 0o077)


def test_only_the_manifest_s_files_are_packed(tmp_path):
    plan = built_project(tmp_path, BODY, PYTHON)
    write_files(tmp_path / LINUX, {"libstale.so": "old"})
    (tmp_path / LINUX / "libdemo.so.1").symlink_to("libdemo.so")
    make_packages(plan, tmp_path)
    assert {*unzipped(tmp_path / "dist/packages/demo-1.0.0-linux-x86_64.zip")} == {"LICENSE", "libdemo.so"}


def test_an_executable_gets_its_mode_back(tmp_path):
    def with_tool(variant, folder):
        (write_files(folder, {"bin/tool": "#!/bin/sh\n"}) / "bin/tool").chmod(0o755)
        return [*invented(variant, folder), "bin/tool"]

    plan = built_project(tmp_path, BODY, PYTHON, with_tool)
    (tmp_path / LINUX / "bin/tool").chmod(0o644)
    make_packages(plan, tmp_path)
    folder = tmp_path / "dist/packages"
    with tarfile.open(folder / "cpu-linux-x86_64.tar.gz") as tarball:
        assert tarball.getmember("demo-1.0.0/bin/tool").mode == 0o755
    run(need("unzip"), "-q", folder / "demo-1.0.0-linux-x86_64.zip", "-d", tmp_path / "out")
    assert os.access(tmp_path / "out/bin/tool", os.X_OK)
    assert "assets/demo/cpu-android-aarch64/bin/tool" in unzipped(folder / "demo-android-1.0.0.aar")


@pytest.mark.parametrize(
    ("path", "edit", "rule"),
    [
        (f"{LINUX}/libdemo.so", lambda text: text.upper(), "changed-file"),
        (f"{LINUX}/manifest.json", lambda text: text[:40], "manifest"),
        ("matrix.yaml", lambda text: text.replace("x86_64}", "x86_64, cflags: -O1}"), "stale-build"),
        ("matrix.yaml", lambda text: text.replace("x86_64}", "[x86_64, x86]}"), "missing-build"),
        ("matrix.yaml", lambda text: text.replace("python/demo", "python/other"), "missing-source"),
    ],
)
def test_a_fault_leaves_the_earlier_packages(tmp_path, path, edit, rule):
    before = contents(packaged(tmp_path, BODY, PYTHON))
    (tmp_path / path).write_text(edit((tmp_path / path).read_text()))
    assert rules(tmp_path) == [rule]
    assert contents(tmp_path / "dist/packages") == before


def test_a_partial_snapshot_replaces_our_files_and_no_others(tmp_path):
    folder = packaged(tmp_path, BODY, PYTHON)
    write_files(folder, {"notes.txt": "mine"})
    nativeship("package", "--snapshot", "--only", "*android*", "--without", "jars", cwd=tmp_path)
    manifest = read_packages_manifest(tmp_path)
    assert (manifest.left_out, manifest.without) == (("cpu-linux-x86_64",), ("jars",))
    assert {*contents(folder)} == {"manifest.json", "notes.txt", *manifest.files}
    assert {"demo-android-1.0.0-SNAPSHOT.aar", "demo-1.0.0.dev0-py3-none-android_24_arm64_v8a.whl"} < {
        *manifest.files
    }
    spec = built_project(tmp_path, BODY, PYTHON).spec
    assert [file.key for file in packaged_plan(spec, manifest).files] == list(manifest.files)


@pytest.mark.parametrize(("name", "rule"), [("SHA256SUMS", "foreign-file"), ("manifest.json", "manifest")])
def test_a_file_that_is_not_ours_is_never_overwritten(tmp_path, name, rule):
    built_project(tmp_path, BODY, {**PYTHON, f"dist/packages/{name}": "mine"})
    assert rules(tmp_path) == [rule]
    assert contents(tmp_path / "dist/packages") == {name: b"mine"}


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ("rules.txt: docs/a.md", ["rules.txt"]),
        ("help/: docs/a.md", ["help/a.md"]),
        ("help: docs/*.md", ["help/a.md"]),
        ("help.md: docs/*.md", ["help.md"]),
        ("help: 'docs/**'", ["help/a.md", "help/more/b.md"]),
        (".: docs", ["a.md", "more/b.md"]),
        ("'{os}.md': docs/a.md", ["linux.md"]),
    ],
)
def test_extra_files(tmp_path, extra, expected):
    body = (
        f"targets: {{os: linux, arch: x86_64}}\npackages: {{z: {{type: archive, extra-files: {{{extra}}}}}}}"
    )
    folder = packaged(tmp_path, body, {"docs/a.md": "a", "docs/more/b.md": "b", "docs/.env": "secret"})
    assert {*unzipped(folder / "demo-1.0.0-linux-x86_64.zip")} == {"LICENSE", "libdemo.so", *expected}


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("a.txt: nothing/*", "matches no file"),
        ("libdemo.so: LICENSE", "cpu-linux-x86_64 and LICENSE give one path, libdemo.so"),
        ("libdemo.so/a: LICENSE", "give one path, libdemo.so"),
        ("docs: odd", "cannot hold a file named"),
    ],
)
def test_extra_files_that_cannot_be(tmp_path, extra, message):
    body = (
        f"targets: {{os: linux, arch: x86_64}}\npackages: {{z: {{type: archive, extra-files: {{{extra}}}}}}}"
    )
    with pytest.raises(Failure, match=message) as caught:
        packaged(tmp_path, body, {"odd/a\tb": ""})
    assert caught.value.findings[0].places[0].line == 4


def test_a_library_too_large_for_memory_is_packed_in_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(compression, "_IN_MEMORY", 40_000)
    monkeypatch.setattr(compression, "_CHUNK", 5_000)
    monkeypatch.setattr(verification, "_INFLATED_AT_ONCE", 40_000)
    code = bytes(random.Random(1).choices(b"abcdef", k=123_456))

    def large(_, folder):
        write_files(folder, {"libdemo.so": code})
        return ["libdemo.so"]

    folder = packaged(tmp_path, BODY, PYTHON, large)
    assert unzipped(folder / "demo-1.0.0-linux-x86_64.zip")["libdemo.so"] == code
    run(need("gzip"), "-t", folder / "cpu-linux-x86_64.tar.gz")


@pytest.mark.parametrize("offset", [40, 60, -70])
def test_damage_to_a_finished_zip_is_found_after_a_sound_twin(tmp_path, offset):
    entries = [made("a.so", random.Random(1).randbytes(1000))]
    with (tmp_path / "sound.zip").open("wb") as target:
        write_zip(target, entries, compression.Compressor(tmp_path))
    damaged = bytearray((tmp_path / "sound.zip").read_bytes())
    damaged[offset] ^= 1
    write_files(tmp_path, {"damaged.zip": bytes(damaged)})
    with ThreadPoolExecutor(1) as readers:
        verifier = verification.Verifier(readers)
        verifier.check(tmp_path / "sound.zip", "sound.zip", entries)
        with pytest.raises(Failure, match=r"damaged\.zip"):
            verifier.check(tmp_path / "damaged.zip", "damaged.zip", entries)


@pytest.mark.slow
def test_two_gigabytes_pack_in_little_memory(tmp_path):
    def huge(_, folder):
        megabyte = bytes(random.Random(1).choices(range(24), k=1 << 20))
        sizes = {
            f"lib{number}.so": size for number, size in enumerate([1024, 500, 128, 128, 64, 64, 48, 48, 44])
        }
        for name, size in sizes.items():
            with (write_files(folder, {name: name}) / name).open("ab") as library:
                library.writelines([megabyte] * size)
                library.truncate(size << 20)
        return list(sizes)

    built_project(tmp_path, BODY.replace("  - {os: android, abi: arm64-v8a}\n", ""), PYTHON, huge)
    # A process inherits its parent's peak, so a small one stands between pytest and the command.
    measure = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True)\n"
    measure += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    printed = run(sys.executable, "-c", measure, sys.executable, "-m", "nativeship", "package", cwd=tmp_path)
    shutil.rmtree(tmp_path)
    assert int(printed.stdout.split()[-1]) * 1024 < 512_000_000
