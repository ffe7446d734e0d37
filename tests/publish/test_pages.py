"""The indexes on Pages and in `dist/local/`: their addresses, local versions and variant wheels."""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from nativeship.facts.registries import builtin_registries
from nativeship.plan.make import load_plan
from nativeship.publish.github.pages import write_site
from nativeship.publish.github.tags import channel_of
from tests.support.fakes.files import with_files
from tests.support.packed import packed, zipped
from tests.support.tools import nativeship, need, run

CHANNELS = """\
targets: [{os: linux, arch: x86_64, backend: [cpu, vulkan]}]
packages:
  plain: {type: wheel, variants: {backend: cpu}}
  gpu: {type: wheel, channel: "{backend}", variants: {backend: vulkan}}
"""
LAYOUT = 'channel-tag: "{tag}-{channel}", pages: {index: whl/cpu, channel-index: "whl/{channel}"}, '
ONE_WHEEL = "targets: [{os: linux, arch: x86_64}]\npackages: {wheels: {type: wheel}}\n"
TAG = "py3-none-manylinux_2_28_x86_64"
PROPERTIES = {
    "null": {},
    "v3": {"x86_64": {"level": ["v3"]}},
    "cu12": {"nvidia": {"cuda_version_lower_bound": ["12.0"]}},
}
MACHINES = {
    "null": "",
    "v3": '[x86_64]\nlevel = ["v3", "v2"]',
    "cu12": '[nvidia]\ncuda_version_lower_bound = ["12.0"]\n[x86_64]\nlevel = ["v3"]',
}


def add_to_publish(root, keys):
    spec = root / "matrix.yaml"
    spec.write_text(spec.read_text().replace("publish: {", "publish: {" + keys))


def test_a_project_keeps_its_addresses_tags_and_old_wheels(tmp_path, hub, publish, environment):
    environment(**hub.environment)
    hub.has_digests = False
    for tag in ("v0.9.0", "v0.9.1-rc1", "v0.9.2-cu121"):
        version = tag[1:].replace("-cu121", "").replace("-", "")
        hub.add_asset(hub.add_release(tag), f"demo-{version}-{TAG}.whl", b"old")
    packed(tmp_path, {"pages": None}, CHANNELS)
    add_to_publish(tmp_path, LAYOUT)
    publish(tmp_path, "release")
    assert set(hub.made_public) == {"v1.0.0", "v1.0.0-vulkan"}
    pages = (tmp_path / "dist/pages").glob("whl/*/demo/index.html")
    counts = {page.parts[-3]: page.read_text().count("<a ") for page in pages}
    assert counts == {"cpu": 3, "cu121": 1, "vulkan": 1}
    assert not [request for request in hub.log if request.path.endswith(("/assets/2", "/assets/4"))]


def test_the_site_is_rebuilt_from_the_releases_alone(tmp_path, hub, publish, environment):
    environment(**hub.environment)
    packed(tmp_path, {"pages": None}, CHANNELS)
    publish(tmp_path, "release")
    write_site(load_plan(tmp_path), tmp_path / "again")
    first, second = (
        {path.relative_to(root): path.read_text() for path in (root / "dist/pages").rglob("*.html")}
        for root in (tmp_path, tmp_path / "again")
    )
    assert first == second and len(first) == 4


@pytest.mark.parametrize(
    ("tag", "channel"),
    [
        ("v1.0.0", ""),
        ("v1.0.0-rc1", ""),
        ("v1.0.0-2", ""),
        ("snapshot-1.0.dev3", ""),
        ("v1.0.0-cu124", "cu124"),
        ("v1.0.0-rc1-cu124", "cu124"),
        ("v1.0.0-metal", "metal"),
        ("v1.0.0-hip-radeon", "hip-radeon"),
        ("v1.0.0-cuda-12", "cuda-12"),
        ("snapshot-1.0.dev3-avx2", "avx2"),
        ("channel/vulkan/v1.0.Final", "vulkan"),
    ],
)
def test_the_channel_is_read_from_a_tag(tag, channel):
    assert channel_of(tag, "{tag}-{channel}") == channel


@pytest.mark.parametrize(
    "keys", ['channel-tag: "{tag}", ', 'pages: {index: "../up"}, ', "pages: {channel-index: whl}, "]
)
def test_a_layout_that_cannot_work_is_refused(tmp_path, keys):
    packed(tmp_path, {"pages": None}, CHANNELS)
    add_to_publish(tmp_path, keys)
    assert "invalid-value" in nativeship("plan", cwd=tmp_path, expect=1).stderr


def wheel(label="", version="1.0.0", namespaces=("nvidia", "x86_64")):
    folder = f"demo-{version}.dist-info"
    entries = {
        "demo.py": label or version,
        f"{folder}/METADATA": f"Metadata-Version: 2.1\nName: demo\nVersion: {version}\n",
        f"{folder}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {TAG}\n",
    }
    if label:
        described = {
            "$schema": "https://variants-schema.wheelnext.dev/peps/825/v0.1.1.json",
            "default-priorities": {"namespace": namespaces},
            "variants": {label: PROPERTIES[label]},
        }
        entries[f"{folder}/variant.json"] = json.dumps(described)
    entries[f"{folder}/RECORD"] = "".join(f"{path},,\n" for path in [*entries, f"{folder}/RECORD"])
    return {f"demo-{version}-{TAG}{'-' + label if label else ''}.whl": zipped(entries)}


def add_wheels(root, monkeypatch, wheels):
    def files(plan):
        [first] = [file for file in plan.files if file.name.endswith(".whl")]
        return [(replace(first, name=name), content) for name, content in wheels.items()]

    with_files(root, monkeypatch, files)


def installed(folder, index, installer, *options):
    run(
        *installer,
        "install",
        "--no-cache-dir",
        "--target",
        folder,
        "--index-url",
        index.as_uri(),
        *options,
        "demo",
    )
    return (folder / "demo.py").read_text()


UV_OPTIONS = ["--python", sys.executable, "--python-platform", "x86_64-manylinux_2_28", "--no-config"]
PIP = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check"]
PIP_OPTIONS = ["--platform=manylinux_2_28_x86_64", "--no-deps"]


@pytest.mark.parametrize("registry", ["local", "pages"])
def test_uv_picks_a_variant_and_pip_the_plain_wheel(
    tmp_path, hub, index, publish, environment, monkeypatch, registry
):
    environment(**hub.environment)
    packed(tmp_path, {registry: None, "index": index.entry}, ONE_WHEEL)
    add_wheels(tmp_path, monkeypatch, wheel() | wheel("null") | wheel("v3") | wheel("cu12"))
    publish(tmp_path, "release")
    assert list(index.files) == list(wheel())
    simple = tmp_path / "dist" / registry / "simple"
    for label, machine in MACHINES.items():
        (tmp_path / "machine.toml").write_text(machine)
        options = ["--preview-features", "wheel-variants", "--variants-target", tmp_path / "machine.toml"]
        assert installed(tmp_path / label, simple, [need("uv"), "pip"], *UV_OPTIONS, *options) == label
    assert installed(tmp_path / "plain", simple, PIP, *PIP_OPTIONS) == "1.0.0"


@pytest.mark.parametrize("registry", ["local", "pages"])
def test_a_local_version_installs(tmp_path, hub, publish, environment, monkeypatch, registry):
    environment(**hub.environment)
    packed(tmp_path, {registry: None}, ONE_WHEEL)
    add_wheels(tmp_path, monkeypatch, wheel() | wheel(version="1.0.0+cu124"))
    publish(tmp_path, "release")
    simple = tmp_path / "dist" / registry / "simple"
    assert installed(tmp_path / "uv", simple, [need("uv"), "pip"], *UV_OPTIONS) == "1.0.0+cu124"


def test_variants_that_contradict_each_other_are_refused(tmp_path, publish, monkeypatch):
    packed(tmp_path, body=ONE_WHEEL)
    add_wheels(tmp_path, monkeypatch, wheel("cu12") | wheel("v3", namespaces=["x86_64"]))
    assert "error[variant-wheel]" in publish(tmp_path, "release", "--to", "local", expect=1)
    assert not (tmp_path / "dist/local").exists()


@pytest.mark.parametrize(
    ("name", "is_taken"),
    [
        (f"demo-1.0-{TAG}.whl", True),
        (f"demo-1.0-2-{TAG}.whl", True),
        (f"demo-1.0-{TAG}-v3.whl", False),
        (f"demo-1.0-2-{TAG}-v3.whl", False),
        (f"demo-1.0+cu124-{TAG}.whl", False),
    ],
)
def test_pypi_gets_no_variant_and_no_local_version(name, is_taken):
    assert builtin_registries()["pypi"].takes_name(name) == is_taken
    assert builtin_registries()["pages"].takes_name(name)


def test_the_sdist_goes_to_the_index_and_the_wheel_to_pages(
    tmp_path, hub, index, publish, environment, monkeypatch
):
    environment(**hub.environment)
    packed(tmp_path, {"pages": None, "index": index.entry}, ONE_WHEEL.replace("wheel}", "wheel, to: pages}"))
    (tmp_path / "demo-1.0.0").mkdir()
    (tmp_path / "demo-1.0.0/PKG-INFO").write_text("Metadata-Version: 2.2\nName: demo\nVersion: 1.0.0\n")
    (tmp_path / "demo-1.0.0/pyproject.toml").touch()
    content = Path(shutil.make_archive(tmp_path / "sdist", "gztar", tmp_path, "demo-1.0.0")).read_bytes()

    def files(plan):
        first = plan.files[0]
        sdist = replace(first, name="demo-1.0.0.tar.gz", package=replace(first.package, to=("index",)))
        return [(sdist, content)]

    with_files(tmp_path, monkeypatch, files)
    publish(tmp_path, "release")
    page = (tmp_path / "dist/pages/simple/demo/index.html").read_text()
    assert list(index.files) == ["demo-1.0.0.tar.gz"] and ".whl" in page and ".tar.gz" not in page
