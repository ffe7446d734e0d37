"""How Gradle, Cargo and Maven take binaries that other jobs built."""

import pytest

from nativeship.check.wiring import analyse
from tests.support.tools import write_files
from tests.support.wiring import edited, pom, releasing, workflow

STRICT = "if-no-files-found: error"


def followed(tmp_path_factory, files):
    return analyse(write_files(tmp_path_factory.mktemp("repository"), files)).trail().followed


@pytest.mark.parametrize(
    ("script", "folder"),
    [
        ('sourceSets.main.resources.srcDirs += ["res", "natives"]', "lib/natives"),
        ('jniLibs.srcDir(layout.buildDirectory.dir("jni"))', "lib/build/jni"),
        ('from(rootDir.resolve("natives")) { into("META-INF") }', "natives"),
        ('from "${rootProject.projectDir}/natives/${platform}"', "natives"),
        ('from "$buildDir/natives"', "lib/build/natives"),
        ('val staged = File(rootDir, "natives")\nfrom(staged)', "natives"),
        ('from(project(":jni").file("out"))', "jni/out"),
        ('from(findProperty("natives"))', "given"),
        (
            'artifact(file("out/lib-linux-x64/libtone.so"))\nartifact "out/lib-linux-arm64/libtone.so"',
            "lib/out",
        ),
    ],
)
def test_a_gradle_build_file_names_the_folder(script, folder, tmp_path_factory):
    files = releasing(f"{{DOWN, with: {{path: {folder}}}}}", "run: gradle publish -Pnatives=$PWD/given")
    files |= {"settings.gradle": "include 'lib'", "lib/build.gradle": script}
    assert len(followed(tmp_path_factory, files)) == 2
    assert followed(tmp_path_factory, edited(files, f"path: {folder}", f"path: old/{folder}")) == []


def test_cargo_publishes_what_the_manifest_includes(tmp_path_factory):
    files = releasing(
        "{DOWN, with: {path: sys/prebuilt}}", "run: cargo publish --manifest-path sys/Cargo.toml"
    )
    files["sys/Cargo.toml"] = '[package]\ninclude = ["src/", "/prebuilt/**"]'
    assert len(followed(tmp_path_factory, files)) == 2
    assert followed(tmp_path_factory, edited(files, "sys/prebuilt", "sys/other")) == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("--release", ""), ("--release", "--release --target aarch64-linux-android"), ("-r", "--profile small")],
)
def test_an_upload_looks_where_cargo_does_not_write(right, wrong, twins, check):
    upload = f"{{UP, with: {{name: lib, path: target/release/libtone.so, {STRICT}}}}}"
    correct = workflow(f"\nbuild: {{steps: [{{run: cargo build {right}}}, {upload}]}}\nuse: {{needs: build}}")
    faulty = edited(correct, f"build {right}", f"build {wrong}")
    twins(correct, faulty, "wrong-output", "target/release", severity="warning")
    assert check(edited(faulty, "cargo build", "make; cargo build")) == []


def test_maven_attaches_files_from_target_that_nothing_puts_there(twins):
    artifacts = "".join(
        f"<artifact><file>target/tone-{each}.tar.gz</file><classifier>{each}</classifier></artifact>"
        for each in ("linux", "windows")
    )
    plugin = f"""<plugin><artifactId>build-helper-maven-plugin</artifactId><executions><execution>
    <goals><goal>attach-artifact</goal></goals><configuration><artifacts>{artifacts}</artifacts>
    </configuration></execution></executions></plugin>"""
    correct = releasing("{DOWN, with: {path: in}}", "run: mv in/*/* target/; mvn deploy")
    correct = edited(correct, "out/libtone.so", "out/*.tar.gz")
    correct["pom.xml"] = pom(f"<build><plugins>{plugin}</plugins></build>")
    twins(correct, edited(correct, "target/", "target/bin/"), "empty-folder", "target/tone-linux.tar.gz")


def test_a_publisher_builds_the_finished_jar_again(twins):
    gather = "{DOWN, with: {pattern: lib-*, path: src/main/resources}}"
    files = releasing(
        gather, "run: gradle jar", f"{{UP, with: {{name: all, path: build/libs/*.jar, {STRICT}}}}}"
    )
    steps = "[{uses: actions/download-artifact@v8, with: {name: all}}, {run: gradle publish}]"
    faulty = edited(files, "release:", f"ship: {{needs: pack, steps: {steps}}}\n  pack:")
    correct = edited(faulty, "name: all", "pattern: lib-*, path: src/main/resources")
    twins(correct, faulty, "publishes-no-binary", "`ship`", "`pack`", severity="warning")


def test_one_of_several_folders_is_misspelt(twins):
    names = ("x64", "arm64", "riscv64")
    steps = [f"{{DOWN, with: {{name: lib-linux-{each}, path: jni/linux-{each}}}}}" for each in names]
    correct = edited(releasing(*steps, "run: gradle publish"), "x64, arm64", ", ".join(names))
    correct["build.gradle"] = (
        'def all = fileTree("jni")\n["linux-x64", "linux-arm64", "linux-riscv64"].each(pack)'
    )
    faulty = edited(correct, "jni/linux-x64", "jni/linux-x46")
    twins(correct, faulty, "script-omits-binary", "build.gradle", "linux-x46", severity="warning")


def test_a_second_deploy_of_the_same_modules_has_no_binaries(twins):
    download = "{uses: actions/download-artifact@v8, with: {path: src/main/resources}}"
    correct = releasing(download, "run: make; mvn deploy") | {"pom.xml": pom("")}
    correct = edited(
        correct,
        "release:",
        f"mirror: {{needs: build, steps: [{download}, {{run: make; mvn deploy}}]}}\n  release:",
    )
    twins(
        correct, edited(correct, f"{download}, ", ""), "publishes-no-binary", "`mirror`", severity="warning"
    )


@pytest.mark.parametrize("build", ["cargo build --release", "uv sync; uv run maturin build"])
def test_an_artifact_is_named_for_an_architecture_that_is_not_built(build, twins, check):
    upload = f"{{UP, with: {{name: lib-linux-aarch64, path: out, {STRICT}}}}}"
    steps = f"[{{run: {build}}}, {upload}]"
    correct = workflow(f"\nbuild: {{runs-on: ubuntu-24.04-arm, steps: {steps}}}\nuse: {{needs: build}}")
    faulty = edited(correct, "24.04-arm", "24.04")
    twins(correct, faulty, "wrong-architecture", "aarch64", "x86_64", severity="warning")
    assert check(edited(faulty, build, f"{build} --target $TRIPLE")) == []


def test_a_builds_own_plugin_names_the_folder(warns):
    files = releasing("{DOWN, with: {path: staged-natives}}", "run: gradle publish") | {"build.gradle": ""}
    plugin = 'val natives = project.file("staged-natives")'
    correct = files | {"buildSrc/src/main/kotlin/Natives.kt": plugin}
    warns(correct, files | {"src/main/kotlin/Natives.kt": plugin}, "download-unused", "staged-natives")
