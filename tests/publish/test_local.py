import hashlib

from nativeship.publish.run import publish_locally
from nativeship.spec.load import load_spec
from tests.support.packed import BODY, packed
from tests.support.tools import commit_all, write_files

WHEEL = "demo-1.0.0-py3-none-manylinux_2_28_x86_64.whl"


def names(folder):
    return {path.name for path in folder.rglob("*") if path.is_file()}


def test_it_needs_no_tag_key_or_credentials(tmp_path, publish):
    commit_all(tmp_path)
    packed(tmp_path)
    assert "10 verified" in publish(tmp_path, "release", "--to", "local")
    jar = tmp_path / "dist/local/maven/com/example/demo/1.0.0/demo-1.0.0-linux-x86_64.jar"
    assert jar.with_suffix(".jar.sha1").read_text() == hashlib.sha1(jar.read_bytes()).hexdigest()
    assert 'href="demo/"' in (tmp_path / "dist/local/simple/index.html").read_text()


def test_a_rebuild_replaces_its_version_and_nothing_else(tmp_path):
    local = tmp_path / "dist/local"
    for version in ("0.9.0", "1.0.0"):
        packed(tmp_path, version=version)
        publish_locally(tmp_path, load_spec(tmp_path))
    write_files(local, {"maven/com/example/demo/1.0.0/notes.txt": "mine"})
    packed(tmp_path, body=BODY.replace(", aarch64", ""), build=1)
    publish_locally(tmp_path, load_spec(tmp_path))
    assert "notes.txt" in names(local) and "demo-0.9.0-linux-aarch64.jar" in names(local)
    assert not [name for name in names(local) if "1.0.0" in name and "aarch64" in name]
    page = (local / "simple/demo/index.html").read_text()
    digest = hashlib.sha256((tmp_path / "dist/packages" / WHEEL).read_bytes()).hexdigest()
    assert f'href="{WHEEL}#sha256={digest}"' in page and page.count("<a ") == 3


def test_only_the_latest_snapshot_is_kept(tmp_path):
    for commits in (3, 4):
        packed(tmp_path, commits=commits, build=commits)
        publish_locally(tmp_path, load_spec(tmp_path))
    poms = [
        name for name in names(tmp_path / "dist/local") if name.endswith(".pom") and "SNAPSHOT" not in name
    ]
    assert len(poms) == 1 and poms[0].endswith("-2.pom")


def test_each_channel_has_its_own_index(tmp_path, publish):
    body = "targets: [{os: linux, arch: x86_64, backend: [cpu, vulkan]}]\n"
    packed(tmp_path, body=body + 'packages: {wheels: {type: wheel, channel: "{backend}"}}\n')
    publish(tmp_path, "release", "--to", "local")
    for channel in ("cpu", "vulkan"):
        served = tmp_path / "dist/local" / channel / "simple/demo" / WHEEL
        assert served.read_bytes() == (tmp_path / "dist/packages" / channel / WHEEL).read_bytes()


def test_a_dry_run_writes_nothing(tmp_path, publish):
    packed(tmp_path)
    publish(tmp_path, "release", "--to", "local", "--dry-run")
    assert not (tmp_path / "dist/local").exists()
