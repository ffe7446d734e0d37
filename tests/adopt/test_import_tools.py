"""Pipelines that use other tools than CMake and Maven."""

from tests.adopt.pipelines import CRATE, JAVA, Imported, workflow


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
    - run: gh release upload v1 out/libtone.so
"""
    files = {"native/meson.build": "project('tone', 'c', version: '1.4.0')\nshared_library('tone', 'tone.c')"}
    (variant,) = Imported(tmp_path, files | workflow(job)).plan.variants
    assert (variant.build_system.name, variant.settings.source) == ("meson", "native")
    assert variant.settings.defines == {"simd": "enabled"}
