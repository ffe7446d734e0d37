"""Platforms that no job builds, and builds whose output is looked for elsewhere."""

import pytest

from tests.support.wiring import edited, workflow

STRICT = "if-no-files-found: error"
ON_LINUX = workflow("\nrelease: {runs-on: ubuntu-24.04, steps: [{run: gradle publish}]}")
RESOURCES = "lib/src/main/resources"
WITH_A_MAC = workflow(f"""
    mac:
      runs-on: macos-15
      steps: [{{run: make}}, {{UP, with: {{name: lib-macos, path: out/libtone.dylib, {STRICT}}}}}]
    release:
      needs: mac
      runs-on: ubuntu-24.04
      steps: [{{DOWN, with: {{name: lib-macos, path: {RESOURCES}}}}}, {{run: gradle publish}}]
""")
LOADER = 'class NativeLoader { void load() { System.load(copy(getResource("%s"))); } }'


@pytest.mark.parametrize(
    "files",
    [
        {"lib/build.gradle": "copy { from 'out/libtone.dylib'; into 'build/resources/main' }"},
        {"lib/build.gradle": "", "lib/src/main/java/NativeLoader.java": LOADER % "/libtone.dylib"},
        {"lib/build.gradle": "", f"{RESOURCES}/darwin/.gitkeep": ""},
    ],
)
def test_a_jar_expects_a_library_for_macos_and_only_linux_runs(files, check):
    assert check(WITH_A_MAC | files) == []
    assert [(each.rule, each.severity) for each in check(ON_LINUX | files)] == [
        ("platform-not-built", "warning")
    ]
    assert check(ON_LINUX | files | {f"{RESOURCES}/darwin/libtone.dylib": ""}) == []
    assert check(ON_LINUX | files | {"Makefile": "CC = osxcross/bin/cc"}) == []


def test_a_loader_that_only_knows_each_systems_extension_promises_nothing(check):
    assert check(ON_LINUX | {"build.gradle": "", "src/NativeLoader.java": LOADER % ".dylib"}) == []


def test_an_architecture_or_a_module_has_no_job(warns):
    correct = WITH_A_MAC | {"lib/build.gradle": "", "lib/NativeLoader.java": LOADER % "darwin-aarch64"}
    intel = correct | {"lib/NativeLoader.java": LOADER % "darwin-x86_64"}
    warns(correct, intel, "platform-not-built", "macos x86_64")
    module = correct | {"window/build.gradle": "", "window/NativeLoader.java": LOADER % "libwindow.dylib"}
    warns(correct, module, "platform-not-built", "libwindow.dylib")


def test_only_a_workflow_that_tests_downloads_the_libraries(warns):
    tests = edited(edited(WITH_A_MAC, "publish}", "test}"), RESOURCES, f"{RESOURCES}/darwin-aarch64")
    tests = {
        ".github/workflows/ci.yml": edited(tests, "release:", "test:").popitem()[1],
        "lib/build.gradle": "",
    }
    warns(WITH_A_MAC | tests, ON_LINUX | tests, "platform-not-built", "darwin-aarch64")


def test_kotlin_targets_for_apple_are_published_from_linux(warns, check):
    faulty = ON_LINUX | {
        "build.gradle.kts": 'kotlin("multiplatform") version "1.9.24"\nkotlin { iosArm64() }'
    }
    warns(edited(faulty, "ubuntu-24.04", "macos-15"), faulty, "platform-not-built", "iosArm64")
    assert check(edited(faulty, "1.9.24", "2.3.0", file="build.gradle.kts")) == []
    for_intel = edited(faulty, "iosArm64", "iosX64", file="build.gradle.kts")
    assert check(edited(for_intel, "ubuntu-24.04", "macos-15")) == []


def test_one_upload_drops_the_folder_that_the_others_keep(warns):
    correct = workflow(f"""
        linux: {{steps: [{{run: make}}, {{UP, with: {{name: lib-linux, path: out/linux-*/*, {STRICT}}}}}]}}
        windows: {{steps: [{{run: make}}, {{UP, with: {{name: lib-windows, path: out/win*/*, {STRICT}}}}}]}}
        release: {{needs: [linux, windows], steps: [{{DOWN, with: {{}}}}, {{run: python publish.py lib-*}}]}}
    """)
    warns(correct, edited(correct, "win*/*", "win32-x86"), "download-too-high", "`win32-x86`")


def building(runner, script, name, path):
    return workflow(f"""
        build:
          runs-on: {runner}
          steps: [{{{script}}}, {{UP, with: {{name: {name}, path: {path}, {STRICT}}}}}]
        release:
          needs: build
          steps: [{{DOWN, with: {{name: {name}}}}}, {{run: gh release upload v *}}]
    """)


@pytest.mark.parametrize(
    ("runner", "right", "wrong"),
    [
        ("ubuntu-24.04", "libtone_jni.so", "libtone-jni.so"),
        ("ubuntu-24.04", "libtone_jni.so", "tone_jni.so"),
        ("windows-2025", "tone_jni.dll", "libtone_jni.dll"),
    ],
)
def test_cargo_names_the_library_otherwise(runner, right, wrong, warns):
    correct = building(runner, "run: cargo build --release", "lib", f"target/release/{right}")
    correct["Cargo.toml"] = '[package]\nname = "tone-jni"\n[lib]\ncrate-type = ["cdylib"]'
    warns(correct, edited(correct, right, wrong), "wrong-output", right)


def test_a_project_may_end_its_libraries_in_so_on_every_system(check):
    files = building("macos-15", "run: make", "lib-macos", "out/*.so")
    assert check(files | {"setup.py": "setup(package_data={'': ['*.so', '*.dll']})"}) == []


def test_an_upload_ignores_the_working_directory(warns):
    script = "run: python setup.py bdist_wheel, working-directory: python"
    correct = building("ubuntu-24.04", script, "wheels", "python/dist/*.whl") | {"python/setup.py": ""}
    warns(correct, edited(correct, "python/dist", "dist"), "wrong-output", "python/dist")


def test_gradle_writes_jars_to_libs(warns):
    correct = workflow("\nrelease: {steps: [{run: gradle jar}, {run: gh release upload v build/libs/*}]}")
    warns(correct, edited(correct, "libs", "lib"), "wrong-output", "build/libs")


def test_a_library_for_intel_is_built_on_the_latest_mac(warns, check):
    faulty = building("macOS-latest", "run: make", "lib-macos-x86_64", "out/*.dylib")
    warns(edited(faulty, "macOS-latest", "macos-15-intel"), faulty, "wrong-architecture", "aarch64 runner")
    assert check(edited(faulty, "run: make", "run: make ARCH=x86_64")) == []


def test_an_upload_skips_a_hidden_folder(warns, check):
    faulty = building("ubuntu-24.04", "run: make", "lib", "src/.libs/*.so")
    correct = edited(faulty, STRICT, f"{STRICT}, include-hidden-files: true")
    warns(correct, faulty, "unmatchable-path", "`.libs`")
    assert check(edited(faulty, "*.so", "libtone.so")) == []


def test_an_upload_takes_a_folder_that_nothing_mentions(warns):
    correct = building("ubuntu-24.04", "run: make", "lib", "staged/*.so") | {"Makefile": "cp *.so staged"}
    warns(correct, edited(correct, "staged", "staging"), "wrong-output", "`staging`")


def test_cibuildwheel_is_not_told_the_architecture(warns):
    script = "uses: docker/setup-qemu-action@v3}, {uses: pypa/cibuildwheel@v3"
    faulty = building("ubuntu-24.04", script, "wheels-aarch64", "wheelhouse/*.whl")
    correct = faulty | {"pyproject.toml": "[tool.cibuildwheel]\narchs = 'aarch64'"}
    warns(correct, faulty, "wrong-architecture", "meant for aarch64")


def test_both_macs_build_the_same_wheels(warns):
    faulty = building("${{ matrix.os }}", "uses: pypa/cibuildwheel@v3", "'w-${{ matrix.os }}'", "wheelhouse")
    faulty = edited(faulty, "runs-on", "strategy: {matrix: {os: [macos-14, macos-latest]}}\n    runs-on")
    faulty = edited(faulty, "name: 'w-${{ matrix.os }}'", "pattern: w-*, merge-multiple: true", "release")
    warns(
        edited(faulty, "macos-14", "macos-15-intel"),
        faulty,
        "wrong-architecture",
        "no job builds them for x86_64",
    )


def test_only_tests_build_the_library_that_the_loader_reads_from_the_jar(warns):
    tests = {".github/workflows/ci.yml": edited(WITH_A_MAC, "publish}", "test}").popitem()[1]}
    files = edited(tests, "release:", "test:", file=".github/workflows/ci.yml")
    files |= {"lib/build.gradle": "", "lib/NativeLoader.java": LOADER % ".dylib"}
    warns(WITH_A_MAC | files, ON_LINUX | files, "platform-not-built", "lib-macos")


def test_a_script_puts_libraries_where_jna_does_not_look(warns):
    correct = ON_LINUX | {
        "src/main/java/Tone.java": "import com.sun.jna.Native;",
        "build.gradle": "implementation 'net.java.dev.jna:jna:5.17.0'",
        "Makefile": "cp libtone.so src/main/resources/linux-x86-64/",
    }
    warns(correct, edited(correct, "x86-64", "x86_64", file="Makefile"), "loader-path", "linux-x86-64")


def test_a_debug_build_is_published(warns):
    correct = building("ubuntu-24.04", "run: cargo build --release", "lib", "target/release/libtone.so")
    faulty = edited(edited(correct, " --release", ""), "target/release", "target/debug")
    warns(correct, faulty, "wrong-output", "debug build")


def test_a_wheel_for_plain_linux_goes_to_pypi(warns, check):
    steps = "[{run: python -m build}, {uses: pypa/gh-action-pypi-publish@release/v1}]"
    pure = workflow(f"\nrelease: {{runs-on: ubuntu-24.04, steps: {steps}}}") | {"setup.py": "setup()"}
    faulty = pure | {"setup.py": "setup(ext_modules=[tone])"}
    warns(edited(faulty, "-m build", "-m build --sdist"), faulty, "wrong-runner", "PyPI refuses")
    assert check(pure) == []


def test_neither_a_tests_library_nor_a_script_that_verifies_supplies_a_platform(check):
    files = {
        "build.gradle": "",
        "src/main/resources/macos-arm64/.gitkeep": "",
        "src/test/resources/libfake.dylib": "",
        "verify.sh": "expect macos-arm64",
    }
    faulty = edited(ON_LINUX, "[{run: gradle publish", "[{uses: actions/checkout@v7}, {run: gradle publish")
    faulty = edited(faulty, "publish}", "publish; ./verify.sh}") | files
    assert [each.rule for each in check(faulty)] == ["platform-not-built"]
    assert check(faulty | {"src/main/resources/macos-arm64/libtone.dylib": ""}) == []


def test_a_library_may_be_another_crates(warns):
    faulty = building("ubuntu-24.04", "run: cargo build --release", "lib", "target/release/libtone_ffi.so")
    faulty["jni/Cargo.toml"] = '[package]\nname = "tone-jni"\n[lib]\ncrate-type = ["cdylib"]'
    warns(
        faulty | {"ffi/Cargo.toml": '[package]\nname = "tone-ffi"'}, faulty, "wrong-output", "libtone_jni.so"
    )


def test_cargo_builds_for_the_runner_unless_its_folder_names_a_target(warns):
    faulty = building(
        "ubuntu-24.04", "run: cargo build --release", "lib-linux-arm64", "target/release/libtone.so"
    )
    faulty = edited(faulty, "cargo build", "rustup target add aarch64-unknown-linux-gnu; cargo build")
    warns(edited(faulty, "ubuntu-24.04", "ubuntu-24.04-arm"), faulty, "wrong-architecture", "aarch64")
