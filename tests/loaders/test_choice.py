"""Which variant each loader chooses, on real libraries."""

import re
import shutil
import signal
import sys

import pytest

from tests.support.loaders import BASELINE, OPENCL, V2, V3, V4, VULKAN, Program
from tests.support.packages import JAVA, PYTHON, compiled, packaged, unzipped
from tests.support.tools import CACHE, need, run, write_files

ARM_PACKAGES = """libc6 libexpat1 libffi8 libgcc-s1 libstdc++6 zlib1g openjdk-17-jre-headless
    python3.11-minimal libpython3.11-minimal libpython3.11-stdlib"""


@pytest.fixture(params=["java", "python"])
def program(request, packages, tmp_path):
    return Program(request.param, packages, tmp_path / "the site")


@pytest.mark.parametrize(("cpu", "expected"), [("core2duo", BASELINE), ("Nehalem", V2), ("Haswell", V3)])
def test_the_highest_march_that_the_cpu_has(program, cpu, expected):
    assert program.add(V2, V3, V4).choice(need("qemu-x86_64"), "-cpu", cpu) == expected


def test_an_older_cpu_would_die_of_the_newer_build_but_cannot_even_be_forced_to(program):
    older = [need("qemu-x86_64"), "-cpu", "Nehalem"]
    refusal = program.add(V3).run(*older, DEMO_VARIANT=V3, expect=1).stderr
    assert "the CPU does not report" in refusal
    assert "avx2" in refusal
    library = next(program.site.rglob(f"{V3}/libdemo.so"))
    call = f"import ctypes; ctypes.CDLL({str(library)!r}).demo_sum()"
    assert run(*older, sys.executable, "-c", call, cwd=program.site, expect=None).returncode == -signal.SIGILL


@pytest.mark.parametrize(("gpu", "variable"), [(OPENCL, "OCL_ICD_VENDORS"), (VULKAN, "VK_ICD_FILENAMES")])
def test_a_gpu_backend_only_with_its_driver(program, tmp_path, gpu, variable):
    (tmp_path / "empty").mkdir()
    assert program.add(gpu, V2).choice() == gpu
    without = program.run(**{variable: tmp_path / "empty"})
    assert without.stdout.split()[0] == V2
    assert re.search(f"{gpu}: .* driver finds no device", without.stderr)


def test_a_driver_that_is_registered_but_has_no_device_is_passed_over(program, tmp_path):
    program.add(OPENCL)
    stale = write_files(tmp_path / "vendors", {"removed.icd": "libremoved-driver.so.1\n"})
    assert program.choice(OCL_ICD_VENDORS=stale) == BASELINE
    assert program.choice(OCL_ICD_VENDORS="pocl.icd", POCL_DEVICES="none") == BASELINE
    assert program.choice(OCL_ICD_VENDORS=stale, DEMO_VARIANT=OPENCL) == OPENCL


def test_a_variant_that_does_not_load_is_passed_over(program):
    next(program.add(V2).site.rglob(f"{V2}/libhelper.so.1")).unlink()
    assert program.choice() == BASELINE


def test_libraries_of_another_version_are_passed_over(program):
    index = next(path for path in program.add(V2).site.rglob(f"{V2}*") if path.is_file())
    write_files(
        program.site, {str(index.relative_to(program.site)).replace("1.0.0", "0.9"): index.read_bytes()}
    )
    index.unlink()
    assert program.choice() == BASELINE


def test_a_choice_can_be_forced(program):
    program.add(OPENCL, V2)
    assert program.choice(DEMO_VARIANT=BASELINE) == BASELINE
    assert program.choice(DEMO_VARIANT="cpu") == V2
    refusal = program.run(DEMO_VARIANT="cuda", expect=1).stderr
    assert "no variant can run here" in refusal
    assert f"{BASELINE}: not asked for" in refusal


def test_a_jvm_that_is_told_to_avoid_avx_still_gets_the_best_build(packages, tmp_path):
    program = Program("java", packages, tmp_path / "site").add(V2, V3)
    assert program.choice(JAVA_TOOL_OPTIONS="-XX:UseAVX=0") == program.choice()


def test_on_android_java_loads_from_the_apk_s_folder(tmp_path):
    """A desktop JVM stands in for Android's, with libraries for this machine under Android's names."""
    need("javac")
    body = """
        targets: {os: android, abi: x86_64, backend: [cpu, opencl]}
        packages: {android: {type: aar, coordinates: com.example:demo, from: java, loader: true}}
    """
    on_android = """package com.example.demo;
        public class App { public static void main(String[] all) {
            System.setProperty("java.vm.name", "Dalvik");
            Demo.main(all);
        } }"""
    folder = packaged(tmp_path, body, {**JAVA, "java/com/example/demo/App.java": on_android}, compiled)
    app = write_files(tmp_path / "app", unzipped(folder / "demo-1.0.0.aar"))
    command = [need("java"), "-Djava.library.path=jni/x86_64", "-cp", "classes.jar", "com.example.demo.App"]
    assert run(*command, cwd=app).stdout == "cpu-android-x86_64 42\n"
    shutil.copy(app / "jni/x86_64/libhelper.so", app / "jni/x86_64/libOpenCL.so")
    assert run(*command, cwd=app).stdout == "opencl-android-x86_64 42\n"


@pytest.fixture(scope="module")
def arm_system():
    """Debian's Python and JVM for arm64, unpacked."""
    folder = CACHE / "debian-arm64"
    if not (folder / "root/etc/java-17-openjdk").is_dir():
        write_files(folder, {"status": "", "lists/partial/.keep": ""})
        places = {"State::Lists": folder / "lists", "State::status": folder / "status", "Cache": folder}
        options = [f"-oDir::{name}={path}" for name, path in places.items()]
        apt = [need("apt-get"), "-oAPT::Architecture=arm64", "-oAPT::Architectures=arm64", *options]
        run(*apt, "update")
        run(*apt, "download", *ARM_PACKAGES.split(), cwd=folder)
        for package in sorted(folder.glob("*.deb")):
            run("dpkg", "-x", package, folder / "root")
    # The JVM starts itself again if LD_LIBRARY_PATH does not have its real path, which fails under QEMU.
    return (folder / "root").resolve()


@pytest.mark.slow
@pytest.mark.parametrize(("cpu", "suffix"), [("cortex-a53", ""), ("cortex-a76", "-armv8_2-a-dotprod")])
def test_the_highest_march_that_an_arm_cpu_has(tmp_path, arm_system, cpu, suffix):
    body = """
        targets: {os: linux, arch: aarch64, march: [baseline, armv8.2-a+dotprod, armv8.6-a]}
        packages:
          jars: {type: jar, coordinates: com.example:demo, from: java, loader: true, main: {os: linux}}
          wheels: {type: wheel, from: python/demo, loader: true}
    """
    folder = packaged(tmp_path, body, {**JAVA, **PYTHON}, compiled)
    site = write_files(tmp_path / "site", unzipped(next(folder.glob("*.whl"))))
    qemu, jvm = [need("qemu-aarch64"), "-L", arm_system, "-cpu", cpu], "usr/lib/jvm/java-17-openjdk-arm64"
    python = [arm_system / "usr/bin/python3.11", "-m", "demo"]
    java = [arm_system / jvm / "bin/java", "-Xint", f"-Djava.io.tmpdir={tmp_path}"]
    java += ["-cp", folder / "demo-1.0.0.jar", "com.example.demo.Demo"]
    variables = {"PYTHONHOME": arm_system / "usr", "LD_LIBRARY_PATH": arm_system / jvm / "lib/server"}
    for program in python, java:
        assert run(*qemu, *program, cwd=site, env=variables).stdout == f"cpu-linux-aarch64{suffix} 42\n"
