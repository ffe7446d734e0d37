"""Folders that narrowly miss the one that Maven or Gradle reads."""

import pytest

from nativeship.check.wiring.naming import is_a_typo
from tests.support.wiring import edited, releasing, workflow

PROJECT = {
    "Cargo.toml": "",
    "settings.gradle": "include 'java:tone'",
    "java/tone/build.gradle": 'def all = new File(buildDir, "generated/natives")',
    "java/tone/src/main/java/Tone.java": 'class Tone { String folder = "/org/tone/native/lib-" + os; }',
}


def gathering(*steps):
    """A search of the whole workspace hides which folders are read."""
    return releasing(*steps, "run: python list.py **/*.so; ./gradlew publish") | PROJECT


def downloading(folder):
    return gathering(f"{{DOWN, with: {{pattern: lib-*, path: {folder}}}}}")


@pytest.mark.parametrize(
    ("right", "old", "new"),
    [
        ("target/release", "target", "targets"),
        ("java/tone/build/jni", "build", "biuld"),
        ("java/tone/src/main/resources", "resources", "resource"),
        ("java/tone/src/main/jniLibs", "jniLibs", "jnilibs"),
        ("java/tone/src/main/resources", "tone", "tones"),
        ("java/tone/build/generated/natives", "natives", "native"),
        ("java/tone/src/main/resources/org/tone/native", "native", "natives"),
        ("java/tone/src/main/resources", "/resources", ""),
        ("java/tone/src/androidMain/jniLibs", "/jniLibs", ""),
        ("java/tone/src/main/resources/org", "/resources", ""),
    ],
)
def test_a_download_narrowly_misses_its_folder(right, old, new, warns):
    wrong = right.replace(old, new)
    finding = warns(downloading(right), downloading(wrong), "wrong-folder", wrong)
    assert finding.help == f"did you mean {right}?"


def test_a_copy_narrowly_misses_its_folder(warns):
    correct = gathering("{DOWN, with: {path: in}}", "run: cp -r in/* java/tone/src/main/resources")
    warns(correct, edited(correct, "main/resources", "main/resource"), "wrong-folder")


@pytest.mark.parametrize(
    ("folder", "line"),
    [("targets/release", 'from("../../targets")'), ("java/tone/src/main/libs", "dir = 'src/main/libs'")],
)
def test_a_build_file_may_mean_that_folder(folder, line, warns):
    faulty = downloading(folder)
    warns(faulty | {"java/tone/build.gradle": line}, faulty, "wrong-folder")


def test_an_artifact_may_bring_the_source_folder_along(warns):
    faulty = edited(downloading("java/tone/src/main"), "pattern: lib-*", "name: lib-linux-x64")
    faulty = edited(edited(faulty, "x64, arm64", "x64"), "out/libtone.so", "out")
    warns(edited(faulty, "run: make", "run: make TO=out/jniLibs"), faulty, "wrong-folder")


@pytest.mark.parametrize("pair", [("jdk17", "jdk11"), ("linux-arm", "linux-x86"), ("lib", "bin"), ("a", "b")])
def test_siblings_are_not_typos(pair):
    assert not is_a_typo(*pair)


LOADER = """class Loader { static void load() {
    // Not osx.
    String os = System.getProperty("os.name").contains("darwin") ? "macos" : "linux";
    String arch = System.getProperty("os.arch").equals("aarch64") ? "arm64" : "x64";
    System.load(unpack(Loader.class.getResource("/natives/" + os + "-" + arch)));
} }"""
BY_LOOP = (
    "for each in in/*; do to=src/main/resources/%s$(basename $each | cut -c5-); "
    "mkdir -p $to; cp $each/* $to; done"
)


def by_loop(platform, folder="natives/", source=LOADER):
    files = releasing("{DOWN, with: {pattern: lib-*, path: in}}", f"run: {BY_LOOP % folder}; gradle publish")
    files = edited(edited(files, "lib-linux-", "lib-"), "x64, arm64", f"linux-x86, {platform}")
    return files | {"src/main/java/Loader.java": source, "build.gradle": ""}


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("macos-arm64", "osx-arm64"), ("macos-arm64", "darwin-arm64"), ("linux-arm64", "linux-aarch64")],
)
def test_the_matrix_spells_a_platform_otherwise_than_the_loader(right, wrong, warns):
    warns(by_loop(right), by_loop(wrong), "loader-path", wrong, f"Loader.java looks in {right}")


def test_a_script_may_rename_the_platforms(warns):
    faulty = by_loop("osx-arm64")
    warns(edited(faulty, "cut -c5-", "sed s/lib-osx/macos/"), faulty, "loader-path")


def test_a_loader_may_use_the_systems_own_word(check):
    assert check(by_loop("linux-aarch64", source=LOADER.replace('"arm64"', "raw"))) == []


def test_jna_has_one_name_for_all_of_32_bit_arm(warns):
    correct, faulty = (by_loop(f"android-{each}", "", "import com.sun.jna.*;") for each in ("arm", "armv7"))
    other_module = {"jni/src/main/java/Loader.java": LOADER}
    warns(correct, faulty | other_module, "loader-path", "JNA looks in android-arm")


def test_a_download_spells_a_platform_otherwise_than_the_loader(warns):
    download = "{DOWN, with: {name: lib-linux-arm64, path: src/main/resources/natives/linux-arm64}}"
    correct = edited(releasing(download, "run: gradle publish"), "x64, arm64", "arm64")
    correct["src/main/java/Loader.java"] = LOADER
    warns(correct, edited(correct, "s/linux-arm64", "s/linux-aarch64"), "loader-path", "in linux-arm64")


def test_a_script_misspells_the_loaders_folder_before_an_unknown_action_publishes(warns):
    correct = edited(by_loop("linux-arm64"), "; gradle publish", "\n      - uses: example/publish-maven@v1")
    warns(correct, edited(correct, "resources/natives", "resources/native"), "wrong-folder")


def test_gradle_runs_no_script_that_it_does_not_name(warns):
    faulty = releasing("{DOWN, with: {path: incoming}}", "run: gradle publish") | {"chat.py": "incoming = 1"}
    warns(faulty | {"build.gradle": "commandLine 'python', 'chat.py'"}, faulty, "download-unused")


def test_a_search_inside_one_folder_does_not_find_a_download_elsewhere(warns):
    script = """run: cp -r "$(find arrived -path '*/linux')" out; gradle publish"""
    correct = releasing("{DOWN, with: {path: arrived}}", script)
    warns(correct, edited(correct, "path: arrived", "path: incoming"), "download-unused")


def test_a_guarded_copy_looks_for_a_folder_that_merging_leaves_out(warns):
    script = (
        "run: if ! curl -f $URL; then cp in/lib-linux-x64/* in/lib-linux-arm64/* out; fi; make -C in ship"
    )
    correct = edited(
        releasing("{DOWN, with: {pattern: lib-*, path: in}}", script), "out/libtone.so", "'out/*.zip'"
    )
    warns(
        correct,
        edited(correct, "path: in", "path: in, merge-multiple: true"),
        "missing-file",
        "in/lib-linux-x64",
    )


def test_a_copy_goes_into_a_folder_that_no_step_makes(warns, check):
    copy = "run: cp -r in/* src/main/resources/"
    faulty = releasing("uses: actions/checkout@v7", "{DOWN, with: {path: in}}", copy, "run: gradle publish")
    faulty["src/main/java/Tone.java"] = ""
    correct = edited(faulty, "cp -r", "mkdir -p src/main/resources; cp -r")
    warns(correct, faulty, "missing-file", "no step has made")
    assert check(faulty | {"src/main/resources/.gitkeep": ""}) == []


def test_a_move_reads_a_folder_of_a_module_that_no_download_fills(twins):
    steps = "uses: actions/checkout@v7", "{DOWN, with: {path: java/in}}", "run: mv java/in java/libs"
    correct = releasing(*steps, "run: gradle publish") | {"java/build.gradle": "jar { from 'libs' }"}
    twins(correct, edited(correct, "path: java/in", "path: in"), "missing-file", "java/in")


def test_before_version_5_the_only_artifact_gets_a_folder_too(twins):
    correct = workflow("""
        build:
          steps: [{run: cibuildwheel --output-dir wh}, {UP, with: {path: wh, if-no-files-found: error}}]
        release:
          needs: build
          steps: [{DOWN, with: {path: dist}}, {uses: pypa/gh-action-pypi-publish@release/v1}]
    """)
    twins(correct, edited(correct, "@v8", "@v4"), "download-unused", "`artifact`")
