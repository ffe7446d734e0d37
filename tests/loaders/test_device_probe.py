"""The build compiles the library through which Java asks a driver for a device."""

import pytest

from nativeship.packagetypes.jvm.loader import device_probe
from nativeship.plan.fingerprint import fingerprints
from nativeship.plan.make import load_plan
from tests.support.loaders import java
from tests.support.packages import JAVA, unzipped
from tests.support.plans import spec_text
from tests.support.tools import nativeship, need, run, write_files

BODY = """
backends: {opencl: {defines: {GPU: ON}}}
targets: {os: linux, arch: x86_64, backend: [opencl, cpu]}
packages:
  jars: {type: jar, coordinates: com.example:demo, from: java, loader: true, main: {os: linux}}
  zips: {type: archive}
"""
PROJECT = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.21)
        project(demo C)
        add_library(demo SHARED demo.c)
        target_compile_definitions(demo PRIVATE CALLS="$<$<BOOL:${GPU}>:clCreateContext>")""",
    "demo.c": "const char calls[] = CALLS; int Java_com_example_demo_Demo_sum(void) { return 42; }",
}


@pytest.mark.slow
def test_the_built_probe_ships_in_jars_only_and_decides_the_choice(tmp_path):
    need("javac", "cmake")
    write_files(tmp_path, {"matrix.yaml": spec_text(BODY), **PROJECT, **JAVA})
    nativeship("build", cwd=tmp_path)
    nativeship("package", cwd=tmp_path)
    packages = tmp_path / "dist/packages"
    assert not any("probe" in name for archive in packages.glob("*.zip") for name in unzipped(archive))
    assert b"GLIBC" not in next(tmp_path.glob("dist/variants/*/*probe.so")).read_bytes()
    demo = java(tmp_path, "-cp", packages / "demo-1.0.0.jar", "com.example.demo.Demo")
    assert run(*demo).stdout == "opencl-linux-x86_64 42\n"
    assert run(*demo, env={"OCL_ICD_VENDORS": "removed.icd"}).stdout == "cpu-linux-x86_64 42\n"


def test_adding_the_loader_outdates_the_builds_since_they_get_private_names_and_a_probe(tmp_path):
    def of(body):
        plan = load_plan(write_files(tmp_path, {"matrix.yaml": spec_text(body)}))
        return fingerprints(plan, plan.variants, tmp_path).items()

    outdated = dict(of(BODY) - of(BODY.replace("loader: true, ", "")))
    assert outdated.keys() == {"cpu-linux-x86_64", "opencl-linux-x86_64"}


@pytest.mark.parametrize("backend", ["opencl", "vulkan", "cuda"])
def test_the_probe_compiles_for_windows(tmp_path, backend):
    body = f"targets: {{os: windows, arch: x86_64, backend: {backend}}}"
    (variant,) = load_plan(write_files(tmp_path, {"matrix.yaml": spec_text(body)})).variants
    write_files(tmp_path, {"probe.c": device_probe(variant)})
    run(need("x86_64-w64-mingw32-gcc"), "-Wall", "-Werror", "-shared", "probe.c", "-o", "p.dll", cwd=tmp_path)
    assert b"JNI_OnLoad" in (tmp_path / "p.dll").read_bytes()
