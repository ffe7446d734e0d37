import sys

import pytest

from nativeship.core.findings import Failure
from nativeship.package.make import make_packages
from tests.support.packages import PYTHON, built_project, compiled, packaged, unzipped
from tests.support.tools import nativeship, need, run, write_files

FAMILY = """
targets:
  - {os: linux, arch: x86_64, march: [baseline, x86-64-v2]}
  - {os: linux, arch: x86_64, backend: opencl}
packages:
  base: {type: wheel, from: python/demo, loader: true, variants: {backend: cpu, march: baseline}}
  newer: {type: wheel, distribution: demo-v2, variants: {march: x86-64-v2}}
  gpu: {type: wheel, distribution: "demo-{backend}", variants: {backend: opencl}}
"""
LINUX_WHEEL = "demo-1.0.0-py3-none-manylinux_2_28_x86_64.whl"


@pytest.fixture(scope="module")
def family(tmp_path_factory):
    return packaged(tmp_path_factory.mktemp("family"), FAMILY, PYTHON, compiled)


def environment(folder):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    return folder / "bin" / "python"


def installed(site):
    return {
        path: path.read_bytes()
        for path in site.rglob("demo*/**/*")
        if path.is_file() and path.suffix != ".pyc"
    }


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_add_ons_come_and_go_beside_the_base(tmp_path, family, installer):
    python = environment(tmp_path)

    def pip(verb, *arguments):
        if installer == "uv":
            return run(need("uv"), "pip", verb, "--no-cache", "--python", python, *arguments)
        return run(
            sys.executable, "-m", "pip", "--python", python, verb, *["-y"] * (verb == "uninstall"), *arguments
        )

    pip("install", "--no-index", "--find-links", family, "demo")
    assert run(python, "-m", "demo").stdout == "cpu-linux-x86_64 42\n"
    before = installed(tmp_path)
    pip("install", "--no-index", "--find-links", family, "demo-v2")
    assert run(python, "-m", "demo").stdout == "cpu-linux-x86_64-x86-64-v2 42\n"
    pip("uninstall", "demo-v2")
    assert installed(tmp_path) == before
    assert run(python, "-m", "demo").stdout == "cpu-linux-x86_64 42\n"


def test_the_base_s_loader_finds_an_add_on_that_has_a_loader_too(tmp_path):
    folder = packaged(tmp_path, FAMILY.replace("demo-v2,", "demo-v2, loader: true,"), PYTHON, compiled)
    for wheel in folder.glob("demo*.whl"):
        write_files(tmp_path / "site", {} if "opencl" in wheel.name else unzipped(wheel))
    assert (
        run(sys.executable, "-m", "demo", cwd=tmp_path / "site").stdout == "cpu-linux-x86_64-x86-64-v2 42\n"
    )
    alone = "import demo_v2; print(demo_v2.load().demo_sum())"
    assert run(sys.executable, "-c", alone, cwd=tmp_path / "site").stdout == "42\n"


def test_the_checkers_accept_the_wheels(tmp_path, family):
    run(sys.executable, "-m", "twine", "check", "--strict", *family.glob("*.whl"))
    run(sys.executable, "-m", "wheel", "unpack", family / LINUX_WHEEL, "-d", tmp_path)
    report = " ".join(run(need("auditwheel"), "show", family / LINUX_WHEEL).stdout.split())
    assert 'consistent with the following platform tag: "manylinux_' in report


def test_pip_picks_the_android_wheel(tmp_path):
    body = "targets: {os: android, abi: [arm64-v8a, x86_64], api: 28}\npackages: {wheels: {type: wheel}}"
    options = [
        "--no-index",
        "--find-links",
        packaged(tmp_path, body),
        "--only-binary=:all:",
        "-d",
        tmp_path / "got",
    ]
    run(
        need("uv"),
        "tool",
        "run",
        "pip@25.2",
        "download",
        *options,
        "--platform",
        "android_28_arm64_v8a",
        "demo",
    )
    assert [path.name for path in (tmp_path / "got").iterdir()] == [
        "demo-1.0.0-py3-none-android_28_arm64_v8a.whl"
    ]


def test_a_wheel_ships_the_generated_descriptors(family):
    root = family.parents[1]
    nativeship("generate", cwd=root)
    wheel, generated = unzipped(family / LINUX_WHEEL), root / "packaging/python/demo"
    loader = (generated / "native_loader.py").read_text().replace("{version}", "1.0.0")
    assert wheel["demo/native_loader.py"].decode() == loader
    _, metadata = (generated / "METADATA").read_text().replace("{version}", "1.0.0").split("\n", 1)
    assert wheel["demo-1.0.0.dist-info/METADATA"].decode().replace("License-File: LICENSE\n", "") == metadata


def test_a_leftover_library_among_the_sources_is_not_shipped(tmp_path):
    plan = built_project(tmp_path, FAMILY, {**PYTHON, "python/demo/libdemo.so.1": "old"})
    assert [each.rule for each in make_packages(plan, tmp_path).warnings] == ["unaudited-binary"]
    assert "demo/libdemo.so.1" not in unzipped(tmp_path / "dist/packages" / LINUX_WHEEL)


def test_extra_files_cannot_reach_into_another_distribution(tmp_path):
    body = FAMILY.replace("demo-v2,", "demo-v2, extra-files: {demo/__main__.py: LICENSE},")
    with pytest.raises(Failure, match=r"demo and demo-v2 all install demo/__main__\.py"):
        packaged(tmp_path, body, PYTHON)
