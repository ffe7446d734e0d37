"""Paths that take nothing, and files that land beside the place where they are read."""

import pytest

from tests.support.wiring import edited, pom, releasing, workflow

STRICT = "if-no-files-found: error"
CHECKOUT = "{uses: actions/checkout@v7}"
RESOURCES = "src/main/resources"
LOADER = "src/main/java/org/tone/NativeLoader.java"
MERGED = f"{{DOWN, with: {{pattern: lib-*, merge-multiple: true, path: {RESOURCES}}}}}"


def uploading(step, path, name="lib-linux-x64"):
    return workflow(f"""
        build:
          runs-on: ubuntu-24.04
          steps: [{CHECKOUT}, {{{step}}}, {{UP, with: {{name: {name}, path: "{path}", {STRICT}}}}}]
        use: {{needs: build}}
    """)


def loader(body):
    return {LOADER: f"package org.tone;\nclass NativeLoader {{ void load() {{ System.load({body}); }} }}"}


def test_an_upload_refuses_a_parent_folder(twins, check):
    correct = uploading("run: make", "out/libtone.so")
    faulty = edited(correct, "out/", "native/../out/")
    twins(correct, faulty, "unmatchable-path", "`..`")
    assert "unmatchable-path" not in {
        each.rule for each in check(edited(faulty, "artifact@v7", "artifact@v1"))
    }


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("*manylinux_2_28_x86_64.whl", "*manylinux2_28_x86_64.whl", "`manylinux2_28`"),
        ("*manylinux2014*.whl", "*manylinux_2014*.whl", "`manylinux_2014`"),
        ("tone_core-*.whl", "tone-core-*.whl", "start with tone_core"),
    ],
)
def test_no_wheel_has_that_name(right, wrong, words, warns):
    project = {"pyproject.toml": '[project]\nname = "tone-core"'}
    correct, faulty = (uploading("run: make", f"dist/{each}", "wheels") | project for each in (right, wrong))
    warns(correct, faulty, "unmatchable-path", words)


@pytest.mark.parametrize(("excluded", "right", "wrong"), [("other", "", "jni/"), ("jni", "jni/", "")])
def test_cargo_writes_to_the_target_of_its_workspace(excluded, right, wrong, warns):
    manifests = {
        "Cargo.toml": f'[workspace]\nexclude = ["{excluded}"]',
        "jni/Cargo.toml": '[package]\nname = "tone"',
    }
    correct, faulty = (
        uploading("run: cd jni; cargo build -r", f"{each}target/release/libtone.so") | manifests
        for each in (right, wrong)
    )
    warns(correct, faulty, "wrong-output", f"Cargo writes to {right}target")


@pytest.mark.parametrize("wrong", [f"old/java/{RESOURCES}", RESOURCES])
def test_an_upload_has_the_path_from_before_a_move(wrong, warns, check):
    project = {"Makefile": "", f"java/{RESOURCES}/tone.properties": ""}
    correct, faulty = (
        uploading("run: make", f"{each}/*.so") | project for each in (f"java/{RESOURCES}", wrong)
    )
    assert warns(correct, faulty, "wrong-output", "nothing makes").help == f"did you mean java/{RESOURCES}?"
    assert check(edited(faulty, "run: make", f"run: make OUT={wrong}")) == []


def test_a_job_that_only_gathers_wheels_uploads_none(warns):
    files = workflow(f"""
        build:
          strategy: {{matrix: {{os: [linux, macos]}}}}
          steps:
            - run: make
            - {{UP, with: {{name: "wheels-${{{{ matrix.os }}}}", path: dist/*.whl, {STRICT}}}}}
        gather:
          needs: build
          steps:
            - {{DOWN, with: {{path: all, merge-multiple: true}}}}
            - {{UP, with: {{name: wheels, path: all/*.whl, {STRICT}}}}}
    """)
    warns(files, edited(files, "true", "false"), "missing-file", "uploads all/*.whl")


@pytest.mark.parametrize("tests", ["-type f", "-mindepth 2 -type f", "-mindepth 2"])
def test_find_takes_the_files_out_of_their_folders(tests, check):
    script = f"run: mkdir dist; find in {tests} -exec mv {{}} dist/ ';'"
    files = releasing("{DOWN, with: {path: in}}", script, "uses: pypa/gh-action-pypi-publish@release/v1")
    files = edited(files, "out/libtone.so", "out/*.whl")
    assert check(files) == []
    assert "download-unused" in {each.rule for each in check(edited(files, "dist/ ", "other/ "))}


def test_git_commit_fills_no_folder(warns):
    script = f"run: git commit -am release; cp -r in/* {RESOURCES}"
    correct = releasing("{DOWN, with: {path: in}}", script, "run: gradle publish")
    correct[f"{RESOURCES}/tone.properties"] = ""
    warns(correct, edited(correct, "in/*", "natives/*"), "missing-file", "natives/*")


def test_a_step_works_in_a_folder_that_was_renamed(warns, check):
    step = "{run: make publish, working-directory: tone-core}"
    correct = workflow(f"\nrelease: {{steps: [{CHECKOUT}, {step}]}}") | {"tone-core/Makefile": ""}
    faulty = edited(correct, "tone-core", "tone_core")
    assert "tone-core" in warns(correct, faulty, "not-in-checkout", "tone_core").help
    assert check(edited(faulty, "{run: make", "{run: mkdir tone_core}, {run: make")) == []


def test_maven_runs_above_the_folders_of_the_artifacts(twins):
    correct = releasing("{DOWN, with: {path: in, merge-multiple: true}}", "run: cd in; mvn deploy")
    correct = edited(correct, 'name: "lib-linux-', 'name: "sources-') | {"pom.xml": pom("")}
    correct = edited(correct, "out/libtone.so", "pom.xml")
    twins(correct, edited(correct, "multiple: true", "multiple: false"), "unknown-pom", "on in,")


def test_libraries_are_copied_to_a_folder_that_maven_does_not_pack(twins):
    script = f"run: mkdir -p {RESOURCES}; cp -r lib-*/ {RESOURCES}"
    correct = releasing("uses: actions/download-artifact@v8", script, "run: mvn deploy") | {
        "pom.xml": pom("")
    }
    faulty = edited(edited(correct, "main/", ""), "main/", "")
    twins(correct, faulty, "download-unused", "`lib-linux-x64`")


def test_libraries_are_copied_to_a_module_that_is_gone(warns):
    script = "run: cp -r in/lib-linux-x64/libtone.so in/lib-linux-arm64 java/target/classes"
    correct = releasing("{DOWN, with: {path: in}}", "run: make", script, "run: cd java; mvn deploy")
    correct["java/pom.xml"] = pom("")
    finding = warns(correct, edited(correct, "java/target", "java/core/target"), "wrong-folder", "java/core")
    assert finding.help == "did you mean java/target/classes?"


def test_one_artifact_of_several_is_not_copied(warns):
    copies = [f"cp in/lib-linux-{each}/libtone.so {RESOURCES}/{each}.so" for each in ("x64", "arm64")]
    correct = releasing("{DOWN, with: {path: in}}", f"run: {'; '.join(copies)}", "run: gradle publish")
    correct[f"{RESOURCES}/tone.properties"] = ""
    warns(correct, edited(correct, f"; {copies[1]}", ""), "download-unused", "not those of `lib-linux-arm64`")


def test_artifacts_keep_their_own_folders_in_the_jar(warns, check):
    correct = releasing(MERGED, "run: gradle publish") | loader('copy(getResource("/" + platform))')
    correct = edited(correct, "out/libtone.so", "out")
    faulty = edited(correct, "multiple: true", "multiple: false")
    warns(correct, faulty, "download-too-deep", f"{RESOURCES}/lib-linux-x64")
    assert check(faulty | loader('copy(getResource("/lib-" + platform))')) == []


def test_a_build_file_spells_a_platform_differently(warns):
    steps = [
        f"{{DOWN, with: {{name: lib-linux-{each}, path: jni/linux-{each}}}}}" for each in ("x64", "arm64")
    ]
    correct = releasing(*steps, "run: gradle publish")
    correct["build.gradle"] = "from 'jni/linux-x64'\nfrom 'jni/linux-arm64'"
    faulty = edited(correct, "arm64", "aarch64", file="build.gradle")
    warns(correct, faulty, "platform-spelling", "jni/linux-arm64", "jni/linux-aarch64")


def test_gradle_packs_a_library_that_no_download_brings(warns):
    correct = releasing("{DOWN, with: {path: natives}}", "run: gradle publish")
    correct = edited(correct, "needs: build", "needs: build\n    runs-on: ubuntu-24.04")
    correct["build.gradle"] = "from 'natives/lib-linux-x64/libtone.so'"
    faulty = correct | {"build.gradle": correct["build.gradle"] + "\nfrom 'extra/build/extra.dll'"}
    warns(correct, faulty, "empty-folder", "extra/build/extra.dll")


def test_the_loader_wants_a_file_that_the_upload_leaves_out(warns):
    download = f"{{DOWN, with: {{name: lib-linux-x64, path: {RESOURCES}/linux}}}}"
    correct = edited(releasing(download, "run: gradle publish"), "x64, arm64", "x64")
    correct = edited(correct, "libtone.so", "*.so*") | loader('copy(getResource("/linux/libtone.so.1"))')
    warns(correct, edited(correct, "*.so*", "*.so"), "loader-path", "linux/libtone.so.1", "only *.so")


def test_the_loader_looks_below_its_own_package(warns):
    correct = edited(releasing(MERGED, "run: gradle publish"), RESOURCES, f"{RESOURCES}/org/tone")
    correct = edited(correct, "out/libtone.so", "out")
    correct |= loader("copy(getResource(NativeLoader.class.getPackage().getName()))")
    faulty = edited(correct, "org.tone", "org.tone.loading", file=LOADER)
    warns(correct, faulty, "loader-path", "org/tone/loading")


def test_an_upload_of_two_paths_keeps_the_folders_of_its_build(warns):
    download = f"{{DOWN, with: {{name: lib-linux-x64, path: {RESOURCES}/linux-x86-64}}}}"
    correct = edited(releasing(download, "run: gradle publish"), "x64, arm64", "x64")
    faulty = edited(correct, "out/libtone.so", '"out/release/libtone.so\\nout/extra/libtone.so"')
    warns(correct, faulty, "download-too-deep", "linux-x86-64/release")


def test_jar_stores_a_file_under_the_path_that_it_is_given(warns):
    script = "run: jar uf tone.jar -C incoming natives"
    correct = releasing("{DOWN, with: {path: incoming}}", script) | loader('copy(getResource("/" + name))')
    warns(correct, edited(correct, "-C incoming ", "incoming/"), "loader-path", "below incoming/")


def test_an_artifacts_name_has_a_slash(twins):
    correct = uploading("run: make", "out/libtone.so", "lib-linux-amd64")
    twins(correct, edited(correct, "linux-amd64", "linux/amd64"), "artifact-name", "`/`")


def test_platform_folders_from_the_resources_are_merged_at_the_top(twins):
    correct = edited(releasing(MERGED, "run: gradle publish"), "out/libtone.so", f"{RESOURCES}/linux-*")
    twins(correct, edited(correct, f", path: {RESOURCES}}}", "}"), "download-too-high", severity="warning")


@pytest.mark.parametrize("command", ["cp -r -T", "rsync -r -t"])
def test_these_options_name_no_target(command, twins):
    correct = releasing("{DOWN, with: {path: in}}", f"run: {command} in {RESOURCES}", "run: mvn deploy")
    correct |= {"pom.xml": pom(""), f"{RESOURCES}/tone.properties": ""}
    twins(correct, edited(correct, RESOURCES, "src/main/java"), "download-unused")


def test_only_what_is_typed_proves_that_an_upload_is_refused(check):
    script = "run: 'make; cd ../out; echo OUT=$PWD >> $GITHUB_ENV'"
    assert check(uploading(script, "${{ env.OUT }}/*.so", "'lib-${{ env.OUT }}'")) == []


def test_a_working_directory_below_a_file_stops_nothing(check):
    step = "{run: make publish, working-directory: Makefile/x}"
    assert check(workflow(f"\nrelease: {{steps: [{CHECKOUT}, {step}]}}") | {"Makefile": ""}) == []
