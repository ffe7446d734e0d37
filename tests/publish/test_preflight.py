import io
import json
import shutil
import zipfile

import pytest

from nativeship.package.manifest import MANIFEST_PATH
from tests.support.builds import HOST_TARGET, build, project
from tests.support.packed import BODY, packed, zipped
from tests.support.tools import commit_all, nativeship, run, write_files

WHEEL = "dist/packages/demo-1.0.0-py3-none-manylinux_2_28_x86_64.whl"


@pytest.fixture
def refused(tmp_path, publish, portal, index, hub, repo):
    """The findings of a run that must fail and send nothing."""

    def findings(*arguments):
        printed = publish(tmp_path, *(arguments or ["release"]), "--format", "json", expect=1)
        assert not [line for fake in (portal, index, hub, repo) for line in fake.writes]
        return [
            (each["rule"], each["message"]) for each in json.loads(printed[printed.index("{") :])["findings"]
        ]

    return findings


def rules(findings):
    return [rule for rule, _ in findings]


def test_every_problem_is_reported_at_once(tmp_path, everywhere, refused, environment, index):
    packed(tmp_path, everywhere, edit=lambda _, content: content.replace(b"scm>", b"x>"))
    (tmp_path / WHEEL).unlink()
    (tmp_path / "dist/packages/demo-1.0.0.jar").write_bytes(b"changed")
    index.files["demo-1.0.0-py3-none-manylinux_2_28_aarch64.whl"] = b"another build"
    environment(GITHUB_REF="refs/tags/v1.0.1", HUB_PASSWORD="", GPG_PRIVATE_KEY="")
    expected = [
        "already-published",
        "credentials",
        "package-changed",
        "package-missing",
        "pom",
        "signing",
        "tag",
    ]
    assert sorted(rules(refused())) == expected


def test_a_wheel_that_cannot_be_unpacked_any_more_is_reported_as_changed(tmp_path, everywhere, refused):
    packed(tmp_path, everywhere)
    content = bytearray((tmp_path / WHEEL).read_bytes())
    with zipfile.ZipFile(tmp_path / WHEEL) as wheel:
        entry = wheel.getinfo("demo-1.0.0.dist-info/METADATA")
    content[entry.header_offset + 30 + len(entry.filename)] = 0xFF
    content[content.rindex(entry.filename.encode()) - 36] = zipfile.ZIP_DEFLATED
    (tmp_path / WHEEL).write_bytes(content)
    assert rules(refused()) == ["package-changed"]


def test_partial_packages_go_to_local_only(tmp_path, everywhere, refused, publish):
    packed(tmp_path, everywhere, BODY.replace("[x86_64, aarch64]", "x86_64"), left_out=("cpu-linux-aarch64",))
    spec = tmp_path / "matrix.yaml"
    spec.write_text(spec.read_text().replace("arch: x86_64", "arch: [x86_64, aarch64]"))
    assert refused() == [("package-missing", "the packages lack cpu-linux-aarch64")]
    publish(tmp_path, "release", "--to", "local")


@pytest.mark.parametrize(("mode", "commits"), [("release", 3), ("snapshot", 0)])
def test_packages_of_the_other_mode_are_refused(tmp_path, everywhere, refused, mode, commits):
    packed(tmp_path, everywhere, commits=commits)
    assert rules(refused(mode)) == ["version"]


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [("version: 1.0.0", "version: 1.1.0", "version"), (", aarch64", "", "package-changed")],
)
def test_packages_of_an_older_spec_are_refused(tmp_path, everywhere, refused, old, new, rule):
    packed(tmp_path, everywhere)
    spec = tmp_path / "matrix.yaml"
    spec.write_text(spec.read_text().replace(old, new))
    assert rules(refused()) == [rule]


def test_a_release_needs_its_tag_on_the_packaged_commit(tmp_path, repo, refused, publish):
    commit_all(tmp_path)
    packed(
        tmp_path, {"repo": repo.entry}, commit=run("git", "rev-parse", "HEAD", cwd=tmp_path).stdout.strip()
    )
    assert refused() == [("tag", "a release of 1.0.0 needs its tag, and this commit has none")]
    run("git", "tag", "v0.9.0", cwd=tmp_path)
    assert refused() == [("tag", "the tag is v0.9.0, and the packages are of version 1.0.0")]
    run("git", "tag", "-d", "v0.9.0", cwd=tmp_path)
    commit_all(tmp_path)
    run("git", "tag", "v1.0.0", cwd=tmp_path)
    assert "the packages were made from" in refused()[0][1]
    run("git", "tag", "-f", "v1.0.0", "HEAD~", cwd=tmp_path)
    publish(tmp_path, "release")


@pytest.mark.parametrize(
    ("filters", "tag"), [('"v[0-9]+.[0-9]+.[0-9]+"', "v1.0.0"), ('["lib-v[0-9]*", "!*-rc*"]', "lib-v1.0.0")]
)
def test_tags_pass_filters_as_on_github(tmp_path, hub, publish, filters, tag):
    packed(tmp_path, {"hub": hub.entry})
    spec = tmp_path / "matrix.yaml"
    spec.write_text(spec.read_text().replace('"release": {', f'"release": {{"tags": {filters}, '))
    commit_all(tmp_path)
    assert f"`git tag {tag}`" in publish(tmp_path, "release", "--dry-run", expect=1)
    run("git", "tag", tag, cwd=tmp_path)
    assert f"/tags/{tag} " in publish(tmp_path, "release", "--dry-run")


def test_a_size_limit_holds_until_the_spec_raises_it(tmp_path, index, hub, refused, publish):
    packed(tmp_path, {"index": index.entry, "hub": hub.entry}, size=1 << 20)
    spec = tmp_path / "matrix.yaml"
    spec.write_text(spec.read_text().replace("publish: {", "publish: {size-limits: {index: 1}, "))
    assert rules(refused()) == ["too-large"] * 2
    spec.write_text(spec.read_text().replace("{index: 1}", "{index: 2}"))
    publish(tmp_path, "release", "--dry-run")


def test_pypi_takes_100_mib_by_default(tmp_path, index, refused):
    body = "targets: [{os: linux, arch: x86_64}]\npackages: {wheels: {type: wheel}}\n"
    packed(tmp_path, {"index": index.entry}, body, size=100 << 20)
    [(_, message)] = refused()
    assert "over the limit of 100 MiB" in message
    shutil.rmtree(tmp_path / "dist")


@pytest.mark.parametrize(
    ("version", "body", "words"),
    [
        ("1.0.0+opencl", BODY, "the local version"),
        (
            "1.0.0",
            BODY.replace("linux, arch: [x86_64, aarch64]", "macos, arch: aarch64, macos: 27"),
            "platform tag",
        ),
    ],
)
def test_what_pypi_refuses_stops_every_registry(tmp_path, everywhere, refused, version, body, words):
    packed(tmp_path, everywhere, body, version)
    assert all(rule == "pypi" and words in message for rule, message in refused())


@pytest.mark.parametrize(
    ("metadata", "words"),
    [
        ("Requires-Dist: other @ https://example.com/other.whl", "the dependency"),
        ("Description-Content-Type: text/x-rst\n\nTitle\n==\n\n`broken <", "reStructuredText"),
        ("Requires-Python: three", "twine cannot read it"),
        ("Project-URL: Source, git@example.com:demo.git", "the project URL"),
        ("Home-page: example.com", "the project URL"),
        (f"Project-URL: {'long' * 9}, https://example.com", "the URL label"),
        ("Author-email: A <a@demo.invalid>", "the email address"),
        ("Maintainer-email: root@localhost", "the email address"),
        ("Classifier: Private :: Do Not Upload", "the classifier"),
        ("Classifier: Environment :: GPU :: Vulkan", "unknown or deprecated classifier"),
        (f"Summary: {'long ' * 110}", "a summary"),
    ],
)
def test_metadata_that_pypi_refuses(tmp_path, index, refused, metadata, words):
    wheel = zipped(
        {"demo-1.0.0.dist-info/METADATA": f"Metadata-Version: 2.1\nName: demo\nVersion: 1.0.0\n{metadata}\n"}
    )
    packed(
        tmp_path,
        {"index": index.entry},
        edit=lambda file, content: wheel if file.kind == "wheel" else content,
    )
    assert words in refused()[0][1]


def test_metadata_that_pypi_takes(tmp_path, index, publish):
    metadata = (
        "Author-email: A <a@example.com>\nHome-page: https://example.com\nClassifier: Environment :: GPU\n"
    )

    def edit(file, content):
        with zipfile.ZipFile(io.BytesIO(content)) as wheel:
            entries = {name: wheel.read(name) for name in wheel.namelist()}
        entries["demo-1.0.0.dist-info/METADATA"] += metadata.encode()
        return zipped(entries)

    packed(
        tmp_path,
        {"index": index.entry},
        edit=lambda file, content: edit(file, content) if file.kind == "wheel" else content,
    )
    assert "2 verified" in publish(tmp_path, "release")


def test_a_foreign_file_among_the_packages_is_reported(tmp_path, hub, refused, publish):
    packed(tmp_path, {"hub": hub.entry})
    write_files(tmp_path, {"dist/packages/.DS_Store": "", "dist/packages/more/demo-all.jar": "mine"})
    assert refused() == [
        ("foreign-file", "dist/packages/ has more/demo-all.jar, which the spec does not publish")
    ]
    assert "warning[foreign-file]" in publish(tmp_path, "release", "--to", "local")
    (tmp_path / "dist/packages/more/demo-all.jar").unlink()
    publish(tmp_path, "release")


def test_one_name_in_two_channels_cannot_share_an_index(tmp_path, index, refused):
    body = "targets: [{os: linux, arch: x86_64, backend: [cpu, vulkan]}]\n"
    packed(
        tmp_path, {"index": index.entry}, body + 'packages: {wheels: {type: wheel, channel: "{backend}"}}\n'
    )
    assert rules(refused()) == ["same-name"]


def test_wrong_credentials_are_found_before_anything_is_sent(
    tmp_path, everywhere, repo, refused, environment
):
    packed(tmp_path, {**everywhere, "repo": repo.entry})
    environment(PORTAL_PASSWORD="wrong", HUB_PASSWORD="wrong", REPO_PASSWORD="wrong")
    assert rules(refused()) == ["credentials"] * 3


def test_an_unknown_or_unused_registry_is_an_error(tmp_path, index, refused):
    packed(tmp_path, {"index": index.entry}, BODY.replace("{type: wheel}", "{type: wheel, to: local}"))
    assert rules(refused("release", "--to", "indx")) == ["unknown-registry"]
    assert rules(refused()) == ["no-destination"]


def test_a_dry_run_lists_sizes_and_the_allowance(tmp_path, everywhere, portal, index, hub):
    packed(tmp_path, everywhere, size=1_600_000)
    printed = nativeship("publish", "release", "--dry-run", cwd=tmp_path).stdout
    rows = [line.split() for line in printed.splitlines()]
    assert ["portal", "demo-1.0.0-linux-x86_64.jar", "1.6", "MB", "send"] in rows
    assert "8.0 MB in 24 files" in printed and "10% of 80 MB" in printed
    assert not portal.writes + index.writes + hub.writes
    assert [path.name for path in (tmp_path / "dist").iterdir()] == ["packages"]


@pytest.mark.parametrize(
    ("comment", "size", "words"), [(b"note", 0, "comments"), (b"", 65 << 20, "50 times")]
)
def test_zips_that_pypi_refuses(tmp_path, index, refused, comment, size, words):
    def edit(file, content):
        stream, entry = io.BytesIO(content), zipfile.ZipInfo("demo/more")
        entry.comment = comment
        with zipfile.ZipFile(stream, "a") as wheel:
            wheel.writestr(entry, bytes(size * (file.kind == "wheel")), zipfile.ZIP_DEFLATED, 1)
        return stream.getvalue()

    packed(tmp_path, {"index": index.entry}, edit=edit)
    assert words in refused()[0][1]


def test_builds_of_other_code_go_to_local_only(tmp_path, everywhere, refused, publish):
    packed(tmp_path, everywhere, of_other_code=("cpu-linux-aarch64",))
    assert rules(refused()) == ["outdated-build"]
    publish(tmp_path, "release", "--to", "local")


def test_a_release_of_uncommitted_code_needs_allow_dirty(tmp_path, repo, refused, publish):
    packed(tmp_path, {"repo": repo.entry}, uncommitted=("demo.c",))
    assert refused() == [("uncommitted", "the packages were made with uncommitted changes to demo.c")]
    publish(tmp_path, "release", "--to", "local")
    assert "verified" in publish(tmp_path, "release", "--allow-dirty")


def test_a_snapshot_may_be_of_uncommitted_code(tmp_path, repo, publish):
    packed(tmp_path, {"repo": repo.entry}, commits=3, uncommitted=("demo.c",))
    assert "verified" in publish(tmp_path, "snapshot")


def test_a_snapshot_with_an_untracked_file_needs_allow_dirty(tmp_path, repo, refused, publish):
    packed(tmp_path, {"repo": repo.entry}, commits=3, uncommitted=("demo.c", "key"), untracked=("key",))
    assert refused("snapshot") == [("uncommitted", "the packages were made with uncommitted changes to key")]
    assert "verified" in publish(tmp_path, "snapshot", "--allow-dirty")


def test_a_wheel_with_this_machines_tag_goes_to_local_only(tmp_path, index, refused, publish):
    packed(tmp_path, {"index": index.entry}, local_only=("the wheel needs glibc 2.36",))
    assert refused("release", "--allow-dirty") == [("local-only", "the wheel needs glibc 2.36")]
    publish(tmp_path, "release", "--to", "local")


def test_a_variant_removed_from_the_spec_does_not_go_out_in_a_shared_file(tmp_path, refused, publish):
    body = "targets: [{os: linux, arch: x86_64, axes: {flavour: [a, b]}}]\n"
    body += 'packages: {all: {type: archive, file: all.zip, path: "{flavour}"}}\n'
    project(tmp_path, body)
    build(tmp_path)
    nativeship("package", cwd=tmp_path)
    spec = tmp_path / "matrix.yaml"
    publish(tmp_path, "release", "--to", "local")
    spec.write_text(spec.read_text().replace("[a, b]", "[a]"))
    assert rules(refused("release", "--to", "local")) == ["package-changed"]


def test_a_manifest_that_does_not_say_what_was_uncommitted_opens(tmp_path, repo, publish):
    packed(tmp_path, {"repo": repo.entry})
    manifest = json.loads((tmp_path / MANIFEST_PATH).read_text())
    del manifest["uncommitted"]
    (tmp_path / MANIFEST_PATH).write_text(json.dumps(manifest))
    assert "verified" in publish(tmp_path, "release")


def test_a_snapshot_of_a_shallow_clone_is_refused(tmp_path, hub, publish):
    body = f"{HOST_TARGET}packages: {{z: {{type: archive}}}}\n"
    body += f"publish: {json.dumps({'registries': {'hub': hub.entry}})}"
    commit_all(project(tmp_path / "whole", body))
    run("git", "clone", "--depth=1", (tmp_path / "whole").as_uri(), tmp_path / "shallow")
    build(tmp_path / "shallow")
    nativeship("package", "--snapshot", cwd=tmp_path / "shallow")
    assert "git fetch --unshallow" in publish(tmp_path / "shallow", "snapshot", "--to", "hub", expect=1)
    assert not hub.writes
