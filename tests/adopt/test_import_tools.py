"""Pipelines that use other tools than CMake and Maven."""

import pytest

from tests.adopt.pipelines import CMAKE, JAVA, Imported, workflow
from tests.support.tools import run, write_files

PYPROJECT = """[build-system]
requires = ["{backend}"]
build-backend = "{module}"
[project]
name = "tone"
version = "1.4.0"
requires-python = ">=3.12"
"""
CRATE = {
    "Cargo.toml": '[package]\nname = "tone"\nversion = "1.4.0"\n[lib]\ncrate-type = ["cdylib"]\n',
    "src/lib.rs": "",
}
PYO3 = CRATE | {"Cargo.toml": CRATE["Cargo.toml"] + '[dependencies]\npyo3 = "0.26"\n'}
TO_PYPI = """
publish:
  needs: [wheels, sdist]
  runs-on: ubuntu-24.04
  environment: pypi
  steps:
    - {uses: actions/download-artifact@v5, with: {path: dist, merge-multiple: true}}
    - uses: pypa/gh-action-pypi-publish@release/v1
"""
SDIST = """
sdist:
  runs-on: ubuntu-24.04
  steps:
    - run: pipx run build --sdist
    - {uses: actions/upload-artifact@v5, with: {name: sdist, path: dist/*.tar.gz}}
"""


def wheels_job(rows, step):
    return f"""
wheels:
  strategy: {{matrix: {{include: {rows}}}}}
  runs-on: ${{{{ matrix.os }}}}
  steps:
    - uses: actions/checkout@v5
    - {step}
    - uses: actions/upload-artifact@v5
      with: {{name: "wheels-${{{{ strategy.job-index }}}}", path: dist/*.whl}}
"""


def wheel_tags(found):
    return {
        name.removeprefix("tone-1.4.0-").removesuffix(".whl") for name in found.files if name.endswith(".whl")
    }


def test_cibuildwheel(tmp_path):
    env = "{CIBW_BUILD: '${{ matrix.python }}-*', CIBW_SKIP: '*-win32'}"
    step = f"{{uses: pypa/cibuildwheel@v3, with: {{output-dir: dist}}, env: {env}}}"
    rows = [{"os": "ubuntu-24.04-arm", "python": python} for python in ("cp312", "cp313")]
    rows.append({"os": "windows-latest", "python": "cp312"})
    pyproject = PYPROJECT.format(backend="scikit-build-core", module="scikit_build_core.build")
    files = {
        "pyproject.toml": pyproject,
        "CMakeLists.txt": CMAKE,
        **workflow(wheels_job(rows, step), SDIST, TO_PYPI),
    }
    found = Imported(tmp_path, files)
    linux = ("manylinux_2_28_aarch64", "musllinux_1_2_aarch64")
    assert wheel_tags(found) == {
        "cp312-cp312-win_amd64",
        *(f"{python}-{python}-{tag}" for python in ("cp312", "cp313") for tag in linux),
    }
    assert "tone-1.4.0.tar.gz" in [file.name for file in found.plan.files]
    assert (found.spec.jobs, found.spec.publish.release.to, found.verdicts) == ({}, ("pypi",), {"same"})


def test_maturin(tmp_path):
    inputs = "{target: '${{ matrix.target }}', manylinux: '${{ matrix.policy }}', args: -i 3.9 3.12 pypy3.11}"
    rows = [
        {"os": "ubuntu-latest", "target": "x86_64", "policy": "auto"},
        {"os": "ubuntu-latest", "target": "aarch64", "policy": "musllinux_1_2"},
    ]
    job = wheels_job(rows, f"{{uses: PyO3/maturin-action@v1, with: {inputs}}}")
    files = {"pyproject.toml": PYPROJECT.format(backend="maturin", module="maturin"), **PYO3}
    found = Imported(tmp_path, files | workflow(job, TO_PYPI.replace(", sdist", "")))
    assert wheel_tags(found) == {"cp312-cp312-manylinux_2_17_x86_64", "cp312-cp312-musllinux_1_2_aarch64"}
    assert not [file for file in found.plan.files if file.name.endswith(".tar.gz")]
    assert "pypy3.11 and 3.9" in found.notes


def test_wheels_of_an_emulated_architecture_are_still_built_by_their_step(tmp_path):
    env = "{CIBW_ARCHS: x86_64 s390x riscv64, CIBW_BUILD: cp312-manylinux*}"
    step = f"{{uses: pypa/cibuildwheel@v3, with: {{output-dir: dist}}, env: {env}}}"
    job = wheels_job([{"os": "ubuntu-latest"}], f"uses: docker/setup-qemu-action@v3\n    - {step}")
    files = {"pyproject.toml": PYPROJECT.format(backend="maturin", module="maturin"), **PYO3}
    found = Imported(tmp_path, files | workflow(job, SDIST, TO_PYPI))
    assert wheel_tags(found) == {
        f"cp312-cp312-manylinux_{each}" for each in ("2_28_x86_64", "2_28_s390x", "2_39_riscv64")
    }
    assert not found.variants["cpu-linux-x86_64"].settings.setup
    emulated = found.variants["cpu-linux-s390x"].settings
    assert [step["uses"] for step in emulated.setup] == [
        "docker/setup-qemu-action@v3",
        "pypa/cibuildwheel@v3",
    ]
    assert emulated.setup[1]["env"]["CIBW_BUILD"] == "cp312-manylinux_s390x"
    wheels = [f"tone-1.4.0-{python}-{python}-manylinux_2_28_s390x.whl" for python in ("cp312", "cp313")]
    write_files(
        tmp_path, {"dist/variants/cpu-linux-s390x/.keep": "", **{f"dist/{each}": "" for each in wheels}}
    )
    run(*emulated.command, cwd=tmp_path, env={"NATIVESHIP_ROOT": tmp_path})
    assert [path.name for path in tmp_path.glob("dist/variants/*/*.whl")] == wheels[:1]


def test_a_job_that_builds_only_what_nativeship_cannot_is_lost(tmp_path):
    step = "{uses: pypa/cibuildwheel@v3, with: {output-dir: dist}, env: {CIBW_PLATFORM: '${{ matrix.on }}'}}"
    job = wheels_job([{"os": "macos-15", "on": "macos"}, {"os": "macos-15", "on": "ios"}], step)
    files = {"pyproject.toml": PYPROJECT.format(backend="maturin", module="maturin"), **PYO3}
    found = Imported(tmp_path, files | workflow(job, SDIST, TO_PYPI))
    assert (list(found.variants), found.verdicts) == (["cpu-macos-aarch64"], {"same", "lost"})


def test_rust_targets_in_a_jar_that_gradle_publishes(tmp_path):
    build = """
build:
  strategy:
    matrix:
      include:
        - {os: ubuntu-latest, target: x86_64-unknown-linux-musl, folder: linux-musl-x64}
        - {os: ubuntu-latest, target: armv7-unknown-linux-gnueabihf, folder: linux-armv7}
        - {os: windows-latest, target: i686-pc-windows-msvc, folder: windows-x86}
  runs-on: ${{ matrix.os }}
  steps:
    - run: cargo test
    - run: cargo build --release --features jni --target ${{ matrix.target }}
    - uses: actions/upload-artifact@v5
      with: {name: "${{ matrix.folder }}", path: "target/*/release/*tone.*"}
"""
    publish = """
publish:
  needs: build
  runs-on: ubuntu-latest
  steps:
    - uses: actions/checkout@v5
    - {uses: actions/download-artifact@v5, with: {path: src/main/resources/native}}
    - run: ./gradlew publishToSonatype
"""
    gradle = "plugins { id 'java-library'; id 'maven-publish' }\ngroup = 'org.tone'\n"
    files = {name: text for name, text in JAVA.items() if name.endswith(".java")} | CRATE
    files |= {"build.gradle": gradle, "settings.gradle": "rootProject.name = 'tone'"}
    found = Imported(tmp_path, files | workflow(build, publish))
    assert {member.variant.id: member.folder for member in found.files["tone-1.4.0.jar"].members} == {
        "cpu-linux-x86_64-musl": "native/linux-musl-x64",
        "cpu-linux-arm": "native/linux-armv7",
        "cpu-windows-x86": "native/windows-x86",
    }
    assert {each.build_system.name for each in found.plan.variants} == {"cargo"}
    assert "jni" in found.text


def test_meson(tmp_path):
    job = """
build:
  runs-on: ubuntu-24.04
  steps:
    - run: meson setup out native -Dsimd=enabled && meson compile -C out
    - {uses: actions/upload-artifact@v5, with: {name: lib, path: out/libtone.so}}
"""
    files = {"native/meson.build": "project('tone', 'c', version: '1.4.0')\nshared_library('tone', 'tone.c')"}
    (variant,) = Imported(tmp_path, files | workflow(job)).plan.variants
    assert (variant.build_system.name, variant.settings.source) == ("meson", "native")
    assert variant.settings.defines == {"simd": "enabled"}


def test_free_threaded_wheels_beside_those_for_the_stable_abi(tmp_path):
    steps = (
        f"{{uses: PyO3/maturin-action@v1, with: {{args: -o dist -i {each}}}}}" for each in ("3.12", "3.14t")
    )
    job = wheels_job(
        [{"os": "windows-latest"}], "\n    - ".join([*steps, "run: pip install --find-links dist tone"])
    )
    crate = CRATE["Cargo.toml"] + '[dependencies]\npyo3 = {version = "0.26", features = ["abi3-py312"]}\n'
    files = {
        "pyproject.toml": PYPROJECT.format(backend="maturin", module="maturin"),
        **CRATE,
        "Cargo.toml": crate,
    }
    found = Imported(tmp_path, files | workflow(job, SDIST, TO_PYPI))
    assert wheel_tags(found) == {"cp312-abi3-win_amd64", "cp314-cp314t-win_amd64"}
    put_back, _ = found.plan.variants[0].settings.after
    assert put_back["run"].endswith("cp dist/variants/cpu-windows-x86_64/*.whl dist")


@pytest.mark.parametrize(("loader", "folder"), [('"/libs/" + os', "libs/linux-x64"), ('"/" + name', None)])
def test_a_folder_that_gradle_packs_is_a_guess_if_the_loader_names_it(tmp_path, loader, folder):
    build = """
build:
  runs-on: ubuntu-24.04
  steps:
    - run: cmake .
    - {uses: actions/upload-artifact@v5, with: {name: linux-x64, path: libtone.so}}
publish:
  needs: build
  runs-on: ubuntu-24.04
  steps:
    - uses: actions/checkout@v5
    - {uses: actions/download-artifact@v5, with: {name: linux-x64, path: build/libs/linux-x64}}
    - run: ./gradlew publishToSonatype
"""
    files = {"CMakeLists.txt": CMAKE, "build.gradle": "plugins { id 'java'; id 'maven-publish' }"}
    files["src/main/java/Tone.java"] = f"class Tone {{ native void play(); String path = {loader}; }}"
    found = Imported(tmp_path, files | workflow(build))
    assert found.spec.packages["java"].path == folder
    assert found.verdicts == {"same", "unknown"}
