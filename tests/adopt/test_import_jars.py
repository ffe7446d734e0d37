"""Where an imported pipeline's libraries lie in its jars, if the workflow alone does not show it."""

import pytest

from tests.adopt.pipelines import CMAKE, JAVA, WORKFLOW, Imported, pom, workflow
from tests.support.tools import nativeship

PLUGINS = "plugins { id 'java-library'; id 'maven-publish' }\ngroup = 'org.tone'\n"
NATIVE = {name: text for name, text in JAVA.items() if name != "pom.xml"}
ROWS = [
    {"os": "ubuntu-24.04", "name": "linux-x64"},
    {"os": "ubuntu-24.04-arm", "name": "linux-arm64"},
    {"os": "macos-15", "name": "mac-arm64"},
]
BUILD = f"""
build:
  strategy: {{matrix: {{include: {ROWS}}}}}
  runs-on: ${{{{ matrix.os }}}}
  steps:
    - run: cmake -B build && cmake --build build
    - uses: actions/upload-artifact@v5
      with: {{name: "${{{{ matrix.name }}}}", path: "build/libtone.*"}}
"""
PUBLISH = """
publish:
  needs: build
  runs-on: ubuntu-24.04
  steps:
    - uses: actions/checkout@v5
    - {uses: actions/download-artifact@v5, with: {path: downloads}}
    - run: ./gradlew publishToSonatype
"""
EACH_PUBLISHES = BUILD.partition("    - run:")[0] + "    - run: {}\n"
IDS = ("cpu-linux-x86_64", "cpu-linux-aarch64", "cpu-macos-aarch64")


def gradle(script, **more):
    return NATIVE | {"build.gradle": PLUGINS + script, "settings.gradle": "rootProject.name = 'tone'", **more}


def loader(resource):
    return {
        "src/main/java/org/tone/Loader.java": f"""package org.tone;
class Loader {{
  static String os() {{
    if (System.getProperty("os.name").startsWith("Mac")) return "darwin";
    return "linux";
  }}
  static void load() {{ System.load(extract(Loader.class.getResourceAsStream({resource}))); }}
}}"""
    }


def paths(found):
    """The jar and the path of each variant's library."""
    members = {each.variant.id: (name, each) for name, file in found.files.items() for each in file.members}
    return [
        f"{name}!{member.path_of(member.variant.platform.facts.library_file('tone'))}"
        for name, member in map(members.get, IDS)
    ]


@pytest.mark.parametrize(
    ("script", "top"),
    [
        ("jar { from('downloads') { into 'libs' } }", "libs/"),
        ("sourceSets.main.resources.srcDir 'downloads'", ""),
        ("processResources {\n into('a') { from \"$projectDir/downloads\" }\n}", "a/"),
        (
            """def staged = layout.buildDirectory.dir('staged')
            sourceSets { main { resources { srcDirs += [staged] } } }
            tasks.register('stage', Copy) {
                from 'downloads'
                into staged.get().dir('jni')
            }""",
            "jni/",
        ),
    ],
)
def test_gradles_copies_are_followed(tmp_path, script, top):
    found = Imported(tmp_path, gradle(script) | workflow(BUILD, PUBLISH))
    assert paths(found) == [
        f"tone-1.4.0.jar!{top}{each}"
        for each in ("linux-x64/libtone.so", "linux-arm64/libtone.so", "mac-arm64/libtone.dylib")
    ]
    assert found.verdicts == {"same"}


def test_a_copy_that_takes_no_libraries_leaves_the_path_unknown(tmp_path):
    script = "jar { from('downloads') { include 'LICENSE'\n into 'META-INF' } }"
    found = Imported(tmp_path, gradle(script) | workflow(BUILD, PUBLISH))
    assert found.spec.packages["java"].path is None
    assert "cannot tell where" in found.notes
    assert "unknown" in found.verdicts


@pytest.mark.parametrize(
    ("resource", "expected"),
    [
        (
            'os() + "/" + System.getProperty("os.arch") + "/" + System.mapLibraryName("tone")',
            "org/tone/linux/amd64/libtone.so org/tone/linux/aarch64/libtone.so "
            "org/tone/darwin/aarch64/libtone.dylib",
        ),
        (
            '"/" + System.mapLibraryName("tone-1.4.0-" + os() + "-" + System.getProperty("os.arch"))',
            "libtone-1.4.0-linux-amd64.so libtone-1.4.0-linux-aarch64.so libtone-1.4.0-darwin-aarch64.dylib",
        ),
    ],
)
def test_the_loader_gives_the_path(tmp_path, resource, expected):
    files = gradle("version = '1.4.0'") | loader(resource)
    found = Imported(tmp_path, files | workflow(BUILD, PUBLISH))
    assert [each.partition("!")[2] for each in paths(found)] == expected.split()
    assert "src/main/java/org/tone/Loader.java:7: the jar's `path`" in found.notes
    assert "1.4.0" not in found.text
    assert found.verdicts == {"same"}


def test_builds_that_the_loader_cannot_tell_apart_still_plan(tmp_path):
    files = gradle("") | loader('"/libs/" + System.mapLibraryName("tone")')
    found = Imported(tmp_path, files | workflow(BUILD, PUBLISH))
    assert len(set(paths(found))) == len(IDS)
    assert "cannot tell where `java` held `cpu-linux-x86_64` and `cpu-linux-aarch64`" in found.notes


def test_jna_has_folders_of_its_own(tmp_path):
    code = {
        "src/main/java/Api.java": 'import com.sun.jna.Native; class Api { { Native.load("tone", I.class); } }'
    }
    found = Imported(tmp_path, gradle("") | code | workflow(BUILD, PUBLISH))
    folders = [each.partition("!")[2].partition("/")[0] for each in paths(found)]
    assert folders == ["linux-x86-64", "linux-aarch64", "darwin-aarch64"]


@pytest.mark.parametrize(
    ("setting", "names"),
    [
        ("artifactId = \"tone-${findProperty('platform')}\"", "tone-linux-x64-1.4.0 tone-linux-arm64-1.4.0"),
        (
            "artifact(jar) { classifier = osdetector.classifier }",
            "tone-1.4.0-linux-x86_64 tone-1.4.0-linux-aarch_64",
        ),
    ],
)
def test_names_that_gradle_computes_for_each_platform(tmp_path, setting, names):
    script = f"publishing {{ publications {{ main(MavenPublication) {{ {setting} }} }} }}"
    job = EACH_PUBLISHES.replace("{}", "./gradlew publishToSonatype -Pplatform=${{ matrix.name }}")
    found = Imported(tmp_path, gradle(script) | workflow(job))
    assert [each.partition(".jar")[0] for each in paths(found)[:2]] == names.split()


def test_a_classifier_that_maven_detects(tmp_path):
    plugin = """<build><plugins><plugin><artifactId>maven-jar-plugin</artifactId><configuration>
    <classifier>${os.detected.classifier}</classifier></configuration></plugin></plugins></build>"""
    found = Imported(
        tmp_path, JAVA | {"pom.xml": pom(plugin)} | workflow(EACH_PUBLISHES.replace("{}", "mvn deploy"))
    )
    assert paths(found)[2].startswith("tone-1.4.0-osx-aarch_64.jar!")


def test_one_run_of_gradle_that_builds_for_all_platforms(tmp_path):
    script = """['linux-x64', 'linux-arm64', 'mac-arm64'].each { name ->
        tasks.register("copy$name", Copy) {
            from "build/$name"
            into "src/main/resources/natives/$name"
        }
    }"""
    job = "publish:\n  runs-on: ubuntu-24.04\n  steps: [{run: ./gradlew publishToSonatype}]"
    found = Imported(tmp_path, gradle(script) | workflow(job))
    assert set(found.variants) == set(IDS)
    assert paths(found)[2] == "tone-1.4.0.jar!natives/mac-arm64/libtone.dylib"
    assert "build.gradle:5: the targets follow" in found.notes


def test_a_script_that_fills_the_folders_of_two_platforms(tmp_path):
    job = """
build:
  runs-on: macos-15
  steps:
    - run: make && ls out/darwin-x64/libtone.dylib out/darwin-arm64/libtone.dylib
    - {uses: actions/upload-artifact@v5, with: {name: native-macos, path: out/}}
"""
    found = Imported(tmp_path, gradle("jar { from 'downloads' }") | workflow(job, PUBLISH))
    members = found.files["tone-1.4.0.jar"].members
    assert {each.variant.arch: each.folder for each in members} == {
        "x86_64": "darwin-x64",
        "aarch64": "darwin-arm64",
    }


def test_a_committed_library_that_no_build_makes_is_listed(tmp_path):
    committed = {f"src/main/resources/{each}": "" for each in ("win-x64/tone.dll", "linux-x64/libtone.so")}
    found = Imported(tmp_path, gradle("jar { from 'downloads' }") | committed | workflow(BUILD, PUBLISH))
    assert [line.partition(":")[0] for line in found.notes.splitlines() if "is lost" in line] == [*committed][
        :1
    ]


def test_java_code_that_a_script_packs(tmp_path):
    script = {"deploy.py": 'POM = """\n<groupId>org.tone</groupId>\n<artifactId>tone_jdbc</artifactId>"""'}
    found = Imported(tmp_path, NATIVE | script | workflow(BUILD.replace("libtone.*", "tone.jar")))
    assert "tone_jdbc-1.4.0.jar" in found.files
    assert "neither Maven nor Gradle" in found.notes


def test_a_workflow_that_publishes_nothing_is_imported_only_when_named(tmp_path):
    found = Imported(tmp_path, {"CMakeLists.txt": CMAKE, "tone.c": ""} | workflow(BUILD))
    assert not found.old.builds
    assert f"{WORKFLOW}: not imported, since it publishes nothing" in found.notes
    assert "no-pipeline" in nativeship("compare", cwd=tmp_path, expect=None).stderr
    assert "3 builds" in nativeship("compare", "--workflow", "release.yml", cwd=tmp_path, expect=None).stdout


def test_committed_libraries_give_the_targets_if_no_workflow_builds_them(tmp_path):
    inside = ("Linux/x86_64/libtone.so", "Linux/aarch64/libtone.so", "Mac/aarch64/libtone.dylib")
    committed = {f"src/main/resources/{each}": "" for each in inside}
    job = "publish:\n  runs-on: ubuntu-24.04\n  steps: [{run: mvn deploy}]"
    found = Imported(tmp_path, JAVA | committed | workflow(job))
    assert paths(found) == [f"tone-1.4.0.jar!{each}" for each in inside]


def test_each_module_gets_the_builds_that_are_named_like_it(tmp_path):
    files = {"settings.gradle": "file('modules.txt').eachLine { include it }", "CMakeLists.txt": CMAKE}
    jobs = [
        BUILD.replace("build:", f"{each}:").replace('name: "', f'name: "{each}-') for each in ("jni", "ffm")
    ]
    for each in ("jni", "ffm"):
        resource = (
            f'"/{each}/" + os() + "-" + System.getProperty("os.arch") + "/" + System.mapLibraryName("tone")'
        )
        module = {"build.gradle": PLUGINS, **loader(resource)}
        files |= {f"tone-{each}/{name}": text for name, text in module.items()}
    found = Imported(tmp_path, files | workflow(*jobs, PUBLISH.replace("needs: build", "needs: [jni, ffm]")))
    for each in ("jni", "ffm"):
        folders = {member.folder for member in found.files[f"tone-{each}-1.4.0.jar"].members}
        assert folders == {f"{each}/{one}" for one in ("linux-amd64", "linux-aarch64", "darwin-aarch64")}


def test_a_loader_that_extracts_a_folder_which_only_the_cpu_build_is_in(tmp_path):
    gpu = BUILD.replace("build:", "gpu:").replace("-B build", "-B build -DUSE_VULKAN=ON")
    gpu = gpu.replace('name: "', 'name: "gpu-')
    publish = PUBLISH.replace("needs: build", "needs: [build, gpu]") + "    - run: gh release upload v1 *.zip"
    code = loader('"/" + os() + "-" + System.getProperty("os.arch")')
    found = Imported(tmp_path, gradle("") | code | workflow(BUILD, gpu, publish))
    assert paths(found)[2] == "tone-1.4.0.jar!darwin-aarch64/libtone.dylib"
    assert {each.variant.id for each in found.files["tone-1.4.0.jar"].members} == set(IDS)
    assert "tone-1.4.0-vulkan-macos-aarch64.zip" in found.files
    assert "holds the CPU build" in found.notes


def test_a_loader_that_looks_elsewhere_than_the_jar_is_listed(tmp_path):
    code = loader('"/natives/" + os() + "-" + System.getProperty("os.arch") + "/libtone.so"')
    found = Imported(tmp_path, gradle("jar { from 'downloads' }") | code | workflow(BUILD, PUBLISH))
    assert paths(found)[0] == "tone-1.4.0.jar!linux-x64/libtone.so"
    assert "looks for a library in another folder" in found.notes


def test_jars_and_an_aar_that_builds_upload_under_unknown_names(tmp_path):
    job = BUILD.replace("cmake -B build && cmake --build build", "./gradlew build -Pandroid=true")
    job = job.replace("build/libtone.*", r"lib/*.jar\nlib/*.aar")
    script = "publishing { publications { main(MavenPublication) { artifact(f) { classifier = of(f) } } } }"
    found = Imported(tmp_path, gradle(script) | workflow(job, PUBLISH))
    assert set(found.variants) == set(IDS)
    assert "cannot tell the names" in found.notes
    assert "found no build for this AAR" in found.notes


def test_the_version_is_not_that_of_an_unpublished_project(tmp_path):
    files = {"settings.gradle": "include 'app', 'tone'", "build.gradle": "", "CMakeLists.txt": CMAKE}
    files |= {"app/build.gradle": "version = '9.0'", "tone/build.gradle": PLUGINS}
    files |= {"tone/version.properties": "version=2.1.0"}
    assert "tone-2.1.0.jar" in Imported(tmp_path, files | workflow(BUILD, PUBLISH)).files


def test_classifier_jars_for_a_filtered_list(tmp_path):
    script = """['linux-x64', 'linux-arm64', 'mac-arm64'].findAll { isStaged(it) }.each { name ->
        tasks.register("jar$name", Jar) {
            archiveClassifier = name
            from("downloads/$name") { into 'lib' }
        }
    }"""
    found = Imported(tmp_path, gradle(script) | workflow(BUILD, PUBLISH))
    assert paths(found)[2] == "tone-1.4.0-mac-arm64.jar!lib/libtone.dylib"


def test_the_platform_that_the_publishing_job_compiles_itself(tmp_path):
    plugin = """<build><plugins><plugin><artifactId>rust-maven-plugin</artifactId><executions><execution>
    <goals><goal>build</goal></goals></execution></executions></plugin></plugins></build>"""
    code = {"src/main/java/Jni.java": 'class Jni { { JarJniLoader.loadLib(Jni.class, "/libs", "tone"); } }'}
    build = BUILD.replace(str(ROWS), str(ROWS[:2]))
    publish = PUBLISH.replace("ubuntu-24.04", "macos-15").replace("./gradlew publishToSonatype", "mvn deploy")
    found = Imported(tmp_path, JAVA | code | {"pom.xml": pom(plugin)} | workflow(build, publish))
    assert paths(found)[2] == "tone-1.4.0.jar!libs/darwin-aarch64/libtone.dylib"
    assert "this plugin compiles `cpu-macos-aarch64`" in found.notes


def test_a_loader_that_lists_its_jar_and_calls_an_architecture_64(tmp_path):
    code = """class Loader { static void load() {
        String os = System.getProperty("os.name").startsWith("Mac") ? "mac" : "linux";
        String arch = isArm() ? "arm64" : os.equals("mac") ? "x64" : "64";
        for (String name : names(new JarFile(self()))) {
            if (name.startsWith("natives/" + os + "_" + arch + "/")) System.load(extract(name));
        } } }"""
    jobs = workflow(BUILD.replace("linux-x64", "linux_64"), PUBLISH)
    found = Imported(tmp_path, gradle("") | {"src/main/java/Loader.java": code} | jobs)
    assert [each.split("/")[1] for each in paths(found)] == ["linux_64", "linux_arm64", "mac_arm64"]


def test_kotlin_multiplatform_with_a_publication_for_each_platform(tmp_path):
    script = """apply plugin: 'org.jetbrains.kotlin.multiplatform'
    kotlin { jvm() }
    ['linux-x64', 'linux-arm64', 'mac-arm64'].each { name ->
        publishing { publications { create(name, MavenPublication) { artifactId = "tone-jni-$name" } } }
    }"""
    static = BUILD.replace("build:", "static:").replace("libtone.*", "libtone.a").replace('e: "', 'e: "kn-')
    found = Imported(tmp_path, gradle(script) | workflow(BUILD, static, PUBLISH))
    assert {name.removesuffix("-1.4.0.jar") for name in found.files} == {
        "tone-jvm",
        *(f"tone-jni-{row['name']}" for row in ROWS),
    }
    assert set(found.variants) == set(IDS)
    assert "a jar cannot load a static library" in found.notes


def test_a_jar_with_all_platforms_beside_one_for_each(tmp_path):
    includes = {"all": "", "win-x64": "win-x64/**", **{row["name"]: f"{row['name']}/**" for row in ROWS}}
    executions = "".join(
        f"<execution><id>{name}</id><goals><goal>jar</goal></goals><configuration><classifier>{name}"
        f"</classifier>{glob and f'<includes><include>{glob}</include></includes>'}"
        "</configuration></execution>"
        for name, glob in includes.items()
    )
    plugin = (
        f"<plugin><artifactId>maven-jar-plugin</artifactId><executions>{executions}</executions></plugin>"
    )
    publish = PUBLISH.replace("downloads", "src/main/resources").replace(
        "./gradlew publishToSonatype", "mvn deploy"
    )
    files = JAVA | {"pom.xml": pom(f"<build><plugins>{plugin}</plugins></build>")}
    found = Imported(tmp_path, files | workflow(BUILD, publish))
    assert {each.variant.id for each in found.files["tone-1.4.0-all.jar"].members} == set(IDS)
    assert [each.variant.id for each in found.files["tone-1.4.0-mac-arm64.jar"].members] == [IDS[2]]
    assert found.verdicts == {"same"}
    assert found.notes.count("found no build for this jar") == 1


def test_a_jar_that_gradle_does_not_publish_keeps_its_archive_name(tmp_path):
    script = "plugins { id 'java' }\nbase { archivesName = 'tone-java' }\njar { from 'downloads' }"
    release = PUBLISH.replace("publishToSonatype", "jar && gh release upload v1 build/libs/*")
    found = Imported(tmp_path, gradle("") | {"build.gradle": script} | workflow(BUILD, release))
    assert list(found.files) == ["tone-java-1.4.0.jar"]


def test_a_library_that_the_publishing_job_renames(tmp_path):
    move = "mv downloads/linux-arm64/libtone.so downloads/linux/libtone_arm64.so && ./gradlew"
    jobs = workflow(BUILD, PUBLISH.replace("./gradlew", move))
    found = Imported(tmp_path, gradle("jar { from 'downloads' }") | jobs)
    members = {each.variant.id: each for each in found.files["tone-1.4.0.jar"].members}
    assert members[IDS[1]].folder == "linux"
    assert "cpu-linux-aarch64: tone_arm64" in found.text


def test_modules_that_take_their_folder_from_their_name(tmp_path):
    script = """def name = project.name.removePrefix('tone-')
    jar { from("$rootDir/staged/$name") { into "natives/$name" } }"""
    modules = [*(f"tone-{row['name']}" for row in ROWS), "tone-extra-linux-x64"]
    files = {f"{each}/build.gradle": PLUGINS + script for each in modules}
    files |= {"settings.gradle": f"include {str(modules)[1:-1]}", "CMakeLists.txt": CMAKE}
    found = Imported(tmp_path, files | workflow(BUILD, PUBLISH))
    assert paths(found)[0] == "tone-linux-x64-1.4.0.jar!natives/linux-x64/libtone.so"
    assert "found no build for `tone-extra-linux-x64`" in found.notes


def test_rows_that_download_another_jobs_library_are_builds_too(tmp_path):
    helper = """
icu:
  runs-on: ubuntu-24.04
  steps:
    - run: make icu
    - {uses: actions/upload-artifact@v5, with: {name: icu-macos, path: libicu.dylib}}
"""
    download = (
        "    - {if: runner.os == 'macOS', uses: actions/download-artifact@v5, with: {name: icu-macos}}\n"
    )
    build = BUILD.replace("  steps:\n", f"  needs: icu\n  steps:\n{download}")
    found = Imported(tmp_path, gradle("jar { from 'downloads' }") | workflow(helper, build, PUBLISH))
    assert set(found.variants) == set(IDS)
    assert "stage: before-build" in found.text


def test_a_program_that_maven_runs_as_a_test_is_skipped(tmp_path):
    plugin = """<build><plugins><plugin><artifactId>exec-maven-plugin</artifactId><executions><execution>
    <phase>test</phase><goals><goal>java</goal></goals></execution></executions></plugin></plugins></build>"""
    publish = PUBLISH.replace("./gradlew publishToSonatype", "mvn deploy")
    found = Imported(tmp_path, JAVA | {"pom.xml": pom(plugin)} | workflow(BUILD, publish))
    assert "arguments: [-Dexec.skip=true]" in found.text
