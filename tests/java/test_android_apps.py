"""Android apps made of the lines that VARIANTS.md prints, and an app's own native code."""

import io
import re

import pytest

from nativeship.packagetypes.jvm import usage
from nativeship.render.descriptors.table import variant_table
from tests.support.android_sdk import PLUGIN, android_sdk
from tests.support.java import gradle
from tests.support.packages import JAVA, built_project, compiled, invented, packaged, unzipped
from tests.support.plans import plan_of
from tests.support.published import artifact
from tests.support.tools import nativeship, need, run, write_files

BODY = """
targets:
  - {os: android, abi: x86_64, backend: [cpu, opencl, vulkan]}
  - {os: windows, arch: x86_64}
packages:
  jars: {type: jar, coordinates: com.example:demo, from: java, loader: true, main: {backend: cpu},
         extra-files: {THIRD-PARTY.txt: LICENSE}}
  whole: {type: jar, coordinates: com.example:whole, from: java, classes: true, path: "lib/{abi}",
          main: {id: cpu-android-x86_64}, variants: {backend: opencl}}
  android: {type: aar, coordinates: com.example:demo-android, from: java, loader: true}
"""
CALLBACK = "package com.example.events; public class Event { public void onlyNativeCodeCallsThis() {} }"
UNUSED = "package com.example.events; public class NobodyUsesThis {}"
SOURCES = {
    **JAVA,
    "java/com/example/events/Event.java": CALLBACK,
    "java/com/example/events/NobodyUsesThis.java": UNUSED,
}
APP = """
buildscript {{ repositories {{ mavenCentral(); google() }}; dependencies {{ classpath '{plugin}' }} }}
apply plugin: 'com.android.application'
repositories {{ maven {{ url = '{url}' }}; mavenCentral(); google() }}
android {{
  namespace = 'com.example.app'
  compileSdk = 35
  defaultConfig {{ minSdk = 28; versionCode = 1 }}
  compileOptions {{ sourceCompatibility = '1.8'; targetCompatibility = '1.8' }}
  lint {{ checkReleaseBuilds = false }}
  buildTypes {{ release {{ minifyEnabled = true; proguardFiles 'app.pro' }} }}
  flavorDimensions = ['lines']
  productFlavors {{ {flavors} }}
}}
dependencies {{ {dependencies} }}
"""
APP_FILES = {
    "settings.gradle": "rootProject.name = 'app'",
    "gradle.properties": "android.builder.sdkDownload=false\nandroid.builtInKotlin=false\n",
    "app.pro": "-keep class app.App { *; }\n-dontwarn jdk.**\n-dontwarn sun.**\n",
    "src/main/AndroidManifest.xml": "<manifest><application/></manifest>",
    "src/main/java/app/App.java": "package app; class App { App() { com.example.demo.Demo.main(null); } }",
}


def with_data_and_callback(variant, folder):
    if not variant.abi:
        return invented(variant, folder)
    libraries = compiled(variant, folder)
    with (folder / libraries[-1]).open("ab") as library:
        library.write(b"\0com/example/events/Event\0")
    write_files(folder, {"tool": "no library"})
    return [*libraries, "tool"]


def sets_of_lines(markdown):
    """The largest sets that the comments in the Gradle block allow."""
    sets = []
    for rule, block in re.findall(r"// (.*):\n((?:implementation.*\n)+)", markdown):
        lines = block.splitlines()
        if rule == usage.ADD_ANY:
            sets[-1] += lines
        else:
            assert rule in (usage.ALL, usage.ONE, usage.ONE_AAR)
            sets += [[line] for line in lines]
    return sets


@pytest.mark.slow
def test_each_set_of_lines_gives_a_minified_apk_and_an_app_bundle(tmp_path):
    root = tmp_path / "project"
    sets = sets_of_lines(variant_table(built_project(root, BODY, SOURCES, with_data_and_callback)))
    assert list(map(len, sets)) == [3, 1, 1, 1]
    nativeship("package", cwd=root)
    nativeship("publish", "release", "--to", "local", cwd=root)
    script = APP.format(
        plugin=PLUGIN,
        url=(root / "dist/local/maven").as_uri(),
        flavors="; ".join(f"set{number} {{}}" for number in range(len(sets))),
        dependencies="; ".join(
            f"set{number}I{line[1:]}" for number, lines in enumerate(sets) for line in lines
        ),
    )
    app = write_files(
        tmp_path / "app",
        {**APP_FILES, "build.gradle": script, "local.properties": f"sdk.dir={android_sdk()}"},
    )
    gradle(app, "assembleRelease", "bundleRelease")
    assert len(list(app.glob("build/outputs/bundle/*/*.aab"))) == len(sets)
    apks = [unzipped(path) for path in sorted(app.glob("build/outputs/apk/**/*.apk"))]
    assert [sum(name.startswith("lib/x86_64/libdemo") for name in apk) for apk in apks] == [3, 1, 1, 3]
    for apk in apks:
        assert not any(name.endswith(".dll") for name in apk)
        assert any(name.startswith("META-INF/nativeship/") for name in apk)
        assert b"onlyNativeCodeCallsThis" in apk["classes.dex"]
        assert b"NobodyUsesThis" not in apk["classes.dex"]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("loader: true", {usage.ALL: [""], usage.ADD_ANY: ["opencl", "vulkan"]}),
        ("classes: true, path: jni", {usage.ONE: ["", "android-x86_64", "opencl", "vulkan"]}),
        ("path: jni", {usage.ALL: [""], usage.ADD_FIRST: ["opencl", "vulkan"]}),
    ],
)
def test_only_jars_that_work_together_are_offered_together(keys, expected):
    plan = plan_of(f"""
        targets: {{os: android, abi: x86_64, backend: [cpu, opencl, vulkan]}}
        packages: {{jars: {{type: jar, coordinates: com.example:demo, main: {{backend: cpu}}, {keys}}}}}
    """)
    groups = {rule: files for rule, files in usage.dependency_groups(plan) if files}
    short = {
        rule: [re.sub("-android.*", "", file.classifier) for file in files] for rule, files in groups.items()
    }
    assert short == expected


def test_the_project_s_own_r8_rules_replace_the_generated_ones(tmp_path):
    need("javac")
    body = """
        targets: {os: android, abi: x86_64}
        packages: {android: {type: aar, coordinates: com.example:demo, from: java, loader: true}}
    """
    files = {
        **JAVA,
        "java/META-INF/proguard/demo.pro": "-keep class Own",
        "java/META-INF/maven/a/b/pom.xml": "",
    }
    aar = unzipped(packaged(tmp_path, body, files, compiled) / "demo-1.0.0.aar")
    assert aar["proguard.txt"] == b"-keep class Own"
    assert not any("maven" in name for name in unzipped(io.BytesIO(aar["classes.jar"])))


@pytest.mark.slow
def test_native_code_links_through_prefab_and_loads_from_the_apk_s_folder(tmp_path):
    """Libraries for this machine stand in for Android's."""
    body = """
        targets: {os: android, abi: x86_64, backend: [cpu, opencl]}
        packages: {android: {type: aar, coordinates: com.example:demo, headers: include, loader: true}}
    """
    folder = packaged(tmp_path / "project", body, {"include/demo.h": "int demo_sum(void);"}, compiled)
    aar = write_files(tmp_path / "aar", unzipped(folder / "demo-1.0.0.aar"))
    options = [
        "--abi=x86_64",
        "--os-version=28",
        "--stl=c++_shared",
        "--ndk-version=27",
        "--platform=android",
    ]
    prefab = [need("java"), "-jar", artifact("com.google.prefab:cli:2.1.0:jar:all"), "--build-system=cmake"]
    run(*prefab, *options, f"--output={tmp_path / 'cmake'}", aar / "prefab")
    consumer = {
        "app.c": "#include <demo.h>\nint main(void) { return demo_sum(); }",
        "CMakeLists.txt": """cmake_minimum_required(VERSION 3.21)
            project(app C)
            find_package(demo 1.0.0 CONFIG REQUIRED)
            add_executable(app app.c)
            target_link_libraries(app demo::demo demo::helper)""",
    }
    config = next((tmp_path / "cmake").rglob("demoConfig.cmake")).parent
    app = write_files(tmp_path / "app", consumer)
    run(need("cmake"), ".", f"-Ddemo_DIR={config}", "-DCMAKE_SKIP_RPATH=ON", cwd=app)
    run("cmake", "--build", ".", cwd=app)
    run(app / "app", env={"LD_LIBRARY_PATH": aar / "jni/x86_64"}, expect=42)
