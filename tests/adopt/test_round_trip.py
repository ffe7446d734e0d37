"""For a pipeline in a usual hand-written style, the imported spec plans the same builds and files."""

import json
from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.adopt.pipelines import JAVA, Imported, pom, workflow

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
)


def defines(build):
    switch = {} if build.backend == "cpu" else {f"TONE_{build.backend.upper()}": "ON"}
    return {**switch, "TONE_LEVEL": build.level}


def build_jobs(builds, style):
    rows = [
        {
            "runner": PLATFORMS[build[:2]][0],
            "name": style.say("{os}-{arch}-{backend}", build),
            "flags": " ".join([PLATFORMS[build[:2]][1], *(f"-D{k}={v}" for k, v in defines(build).items())]),
        }
        for build in builds
    ]
    script = (
        "bash ci/build.sh {flags}" if style.by_script else "cmake -B build {flags} && cmake --build build"
    )
    job = f"""
{{id}}:{{strategy}}
  runs-on: {{runner}}
  steps:
    - uses: actions/checkout@v5
    - run: {script}
      shell: bash
    - uses: actions/upload-artifact@v5
      with: {{{{name: "lib-{{name}}", path: build/*tone.*}}}}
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


def repository(builds, style):
    jobs, downloads, executions = build_jobs(builds, style), "", ""
    for build in builds:
        classifier = style.classifier(build)
        base = f"stage/{classifier}" if classifier else "src/main/resources"
        name, folder = style.say("lib-{os}-{arch}-{backend}", build), style.say(style.layout, build)
        downloads += (
            f"    - {{uses: actions/download-artifact@v5, with: {{name: {name}, path: {base}/{folder}}}}}\n"
        )
        if classifier:
            executions += f"""<execution><id>{classifier}</id><goals><goal>jar</goal></goals><configuration>
<classifier>{classifier}</classifier><classesDirectory>{base}</classesDirectory></configuration></execution>"""
    plugin = (
        f"<plugin><artifactId>maven-jar-plugin</artifactId><executions>{executions}</executions></plugin>"
    )
    publish = f"""
publish:
  needs: [{", ".join(jobs)}]
  runs-on: ubuntu-latest
  steps:
    - uses: actions/checkout@v5
{downloads}    - run: mvn deploy
"""
    return {
        **JAVA,
        "pom.xml": pom(f"<build><plugins>{plugin}</plugins></build>"),
        "ci/build.sh": 'set -e\ncmake -B build "$@"\ncmake --build build\n',
        **workflow(*jobs.values(), publish),
    }


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(builds, styles)
def test_the_imported_spec_plans_the_same_builds_and_files(tmp_path_factory, builds, style):
    imported = Imported(tmp_path_factory.mktemp("repository"), repository(builds, style))
    variants = {(each.os, each.arch, each.backend): each for each in imported.plan.variants}
    assert {key: dict(each.settings.defines) for key, each in variants.items()} == {
        build[:3]: defines(build) for build in builds
    }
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
