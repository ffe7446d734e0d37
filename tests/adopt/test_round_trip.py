"""For a pipeline in a usual hand-written style, the imported spec plans the same builds and files."""

import json
from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st

from nativeship.buildsystems.cargo import CargoSettings
from tests.adopt.pipelines import CRATE, JAVA, Imported, pom, workflow

PLATFORMS = {
    ("linux", "x86_64"): ("ubuntu-22.04", ""),
    ("linux", "aarch64"): ("ubuntu-24.04-arm", ""),
    ("linux", "s390x"): ("ubuntu-latest", "-DCMAKE_C_COMPILER=s390x-linux-gnu-gcc"),
    ("android", "aarch64"): (
        "ubuntu-latest",
        "-DCMAKE_TOOLCHAIN_FILE=$ANDROID_NDK/android.toolchain.cmake "
        "-DANDROID_ABI=arm64-v8a -DANDROID_PLATFORM=26",
    ),
    ("macos", "aarch64"): ("macos-14", "-DCMAKE_OSX_DEPLOYMENT_TARGET=12.0"),
    ("macos", "x86_64"): ("macos-latest", "-DCMAKE_OSX_ARCHITECTURES=x86_64"),
    ("windows", "x86_64"): ("windows-2022", "-A x64"),
    ("windows", "x86"): ("windows-latest", "-A Win32"),
}
RUST_TARGETS = {
    ("linux", "x86_64"): "x86_64-unknown-linux-gnu",
    ("linux", "aarch64"): "aarch64-unknown-linux-gnu",
    ("linux", "s390x"): "s390x-unknown-linux-gnu",
    ("android", "aarch64"): "aarch64-linux-android",
    ("macos", "aarch64"): "aarch64-apple-darwin",
    ("macos", "x86_64"): "x86_64-apple-darwin",
    ("windows", "x86_64"): "x86_64-pc-windows-msvc",
    ("windows", "x86"): "i686-pc-windows-msvc",
}
TOOLS = {
    "cmake": ("cmake -B build {}", "cmake --build build", "build"),
    "cargo": ("cargo build --release {}", "true", "target/*/release"),
}
SPELLINGS = [
    {},
    {"linux": "Linux", "android": "Linux-Android", "macos": "Mac", "windows": "Windows"},
    {"macos": "darwin", "windows": "win", "x86_64": "amd64", "aarch64": "arm64"},
    {"macos": "osx", "x86_64": "x86-64", "aarch64": "aarch_64", "x86": "x86_32"},
]


class Build(NamedTuple):
    os: str
    arch: str
    backend: str
    level: str


class Style(NamedTuple):
    spelling: dict
    layout: str
    naming: str
    as_matrix: bool
    by_script: bool
    cpu_in_main: bool
    native_tool: str
    java_file: str

    def say(self, template, build):
        return template.format(
            **{key: self.spelling.get(value, value) for key, value in build._asdict().items()}
        )

    def classifier(self, build):
        return "" if build.backend == "cpu" and self.cpu_in_main else self.say(self.naming, build)


builds = st.lists(
    st.builds(
        lambda platform, backend, level: Build(*platform, backend, level),
        st.sampled_from(list(PLATFORMS)),
        st.sampled_from(["cpu", "cpu", "vulkan", "opencl", "rocm"]),
        st.sampled_from(["1", "2"]),
    ),
    min_size=1,
    max_size=7,
    unique_by=lambda build: build[:3],
)
styles = st.builds(
    Style,
    st.sampled_from(SPELLINGS),
    st.sampled_from(["org/tone/{os}/{arch}", "natives/{os}-{arch}", "{os}_{arch}"]),
    st.sampled_from(["{backend}-{os}-{arch}", "natives-{os}-{arch}-{backend}"]),
    st.booleans(),
    st.booleans(),
    st.booleans(),
    st.sampled_from(list(TOOLS)),
    st.sampled_from(["pom.xml", "build.gradle", "build.gradle.kts"]),
)


def defines(build):
    switch = {} if build.backend == "cpu" else {f"TONE_{build.backend.upper()}": "ON"}
    return {**switch, "TONE_LEVEL": build.level}


def features(build):
    return (*([] if build.backend == "cpu" else [build.backend]), f"level{build.level}")


def flags(build, style):
    if style.native_tool == "cargo":
        return f"--target {RUST_TARGETS[build[:2]]} --features {','.join(features(build))}"
    return " ".join(
        [PLATFORMS[build[:2]][1], *(f"-D{name}={value}" for name, value in defines(build).items())]
    )


def build_jobs(builds, style):
    rows = [
        {
            "runner": PLATFORMS[build[:2]][0],
            "name": style.say("{os}-{arch}-{backend}", build),
            "flags": flags(build, style),
        }
        for build in builds
    ]
    first, then, output = TOOLS[style.native_tool]
    script = "bash ci/build.sh {flags}" if style.by_script else f"{first.format('{flags}')} && {then}"
    job = f"""
{{id}}:{{strategy}}
  runs-on: {{runner}}
  steps:
    - uses: actions/checkout@v5
    - run: {script}
      shell: bash
    - uses: actions/upload-artifact@v5
      with: {{{{name: "lib-{{name}}", path: {output}/*tone.*}}}}
"""
    if not style.as_matrix:
        return {
            f"job{number}": job.format(id=f"job{number}", strategy="", **row)
            for number, row in enumerate(rows)
        }
    strategy = f"\n  strategy: {json.dumps({'matrix': {'include': rows}})}"
    return {
        "build": job.format(
            id="build", strategy=strategy, **{key: f"${{{{ matrix.{key} }}}}" for key in rows[0]}
        )
    }


def maven_files(classifiers):
    executions = "".join(
        f"""<execution><id>{each}</id><goals><goal>jar</goal></goals><configuration>
<classifier>{each}</classifier><classesDirectory>stage/{each}</classesDirectory></configuration></execution>"""
        for each in classifiers
    )
    plugin = (
        f"<plugin><artifactId>maven-jar-plugin</artifactId><executions>{executions}</executions></plugin>"
    )
    return {"pom.xml": pom(f"<build><plugins>{plugin}</plugins></build>")}


def gradle_files(classifiers, file):
    """The Groovy script has a task for each classifier, and the Kotlin one a loop."""
    if file.endswith(".kts"):
        script = f"""plugins {{ `java-library`; `maven-publish` }}
listOf({json.dumps(classifiers)[1:-1]}).forEach {{ name ->
    tasks.register<Jar>("jar-$name") {{
        archiveClassifier.set(name)
        from(layout.projectDirectory.dir("stage/$name"))
    }}
}}"""
    else:
        script = "plugins { id 'java-library'; id 'maven-publish' }\n" + "".join(
            f"task jar{number}(type: Jar) {{\n  archiveClassifier = '{each}'\n  from 'stage/{each}'\n}}\n"
            for number, each in enumerate(classifiers)
        )
    return {file: f'{script}\ngroup = "org.tone"\n', "settings.gradle": "rootProject.name = 'tone'"}


def repository(builds, style):
    jobs, downloads = build_jobs(builds, style), ""
    for build in builds:
        classifier = style.classifier(build)
        base = f"stage/{classifier}" if classifier else "src/main/resources"
        name, folder = style.say("lib-{os}-{arch}-{backend}", build), style.say(style.layout, build)
        downloads += (
            f"    - {{uses: actions/download-artifact@v5, with: {{name: {name}, path: {base}/{folder}}}}}\n"
        )
    classifiers, is_maven = list(filter(None, map(style.classifier, builds))), style.java_file == "pom.xml"
    publish = f"""
publish:
  needs: [{", ".join(jobs)}]
  runs-on: ubuntu-latest
  steps:
    - uses: actions/checkout@v5
{downloads}    - run: {"mvn deploy" if is_maven else "./gradlew publishToSonatype"}
"""
    first, then, _ = TOOLS[style.native_tool]
    return {
        **{name: text for name, text in JAVA.items() if name.endswith(".java")},
        **(CRATE if style.native_tool == "cargo" else {"CMakeLists.txt": JAVA["CMakeLists.txt"]}),
        **(maven_files(classifiers) if is_maven else gradle_files(classifiers, style.java_file)),
        "ci/build.sh": "\n".join(["set -e", first.format('"$@"'), then, ""]),
        **workflow(*jobs.values(), publish),
    }


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(builds, styles)
def test_the_imported_spec_plans_the_same_builds_and_files(tmp_path_factory, builds, style):
    imported = Imported(tmp_path_factory.mktemp("repository"), repository(builds, style))
    variants = {(each.os, each.arch, each.backend): each for each in imported.plan.variants}
    if style.native_tool == "cargo":
        planned = {key: tuple(each.settings.of(CargoSettings).features) for key, each in variants.items()}
        assert planned == {build[:3]: features(build) for build in builds}
    else:
        planned = {key: dict(each.settings.defines) for key, each in variants.items()}
        assert planned == {build[:3]: defines(build) for build in builds}
        minimums = {("android", "aarch64"): "26", ("macos", "aarch64"): "12.0"}
        assert all(minimums.get(key[:2], each.minimum) == each.minimum for key, each in variants.items())
    packed = {
        (name, member.variant.id, member.folder)
        for name, file in imported.files.items()
        for member in file.members
    }
    assert packed == {
        (
            f"tone-1.4.0-{style.classifier(build)}".rstrip("-") + ".jar",
            variants[build[:3]].id,
            style.say(style.layout, build),
        )
        for build in builds
    }
    assert imported.verdicts == {"same"}
