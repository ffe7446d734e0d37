"""From a download through folders to snapshots and releases."""

import re

import pytest

from nativeship.check.wiring import analyse
from tests.support.tools import write_files
from tests.support.wiring import (
    CUDA,
    JARS,
    RELEASE,
    SNAPSHOT,
    WHEELS,
    WORKFLOW,
    deploying,
    edited,
    jar_profile,
    pom,
    workflow,
)

WINDOWS = """\
  build-windows:
    steps:
      - run: build.bat
      - uses: actions/upload-artifact@v7
        with: {name: windows-x86_64-libraries, path: "${{ env.NATIVES }}", if-no-files-found: error}
  test:"""


def two_classifiers(job, goal):
    """Two builds, and a job that downloads both and runs Maven with their profiles."""
    files = workflow(f"""
        first: {{steps: [{{UP, with: {{name: cuda, path: out/libx.so, if-no-files-found: error}}}}]}}
        second: {{steps: [{{UP, with: {{name: opencl, path: out/libx.so, if-no-files-found: error}}}}]}}
        {job}:
          needs: [first, second]
          steps:
            - {{DOWN, with: {{name: cuda, path: natives/cuda}}}}
            - {{DOWN, with: {{name: opencl, path: natives/opencl}}}}
            - run: mvn -P cuda,opencl {goal}
    """)
    profiles = jar_profile("cuda", "natives/cuda") + jar_profile("opencl", "natives/opencl")
    return files | {"pom.xml": pom(f"<profiles>{profiles}</profiles>")}


@pytest.mark.parametrize("path", ["out/libx.so", "out/x.dll"])
def test_a_forgotten_build_is_known_by_its_output(path, twins):
    step = f"{{uses: actions/upload-artifact@v7, with: {{name: vk, path: {path}, if-no-files-found: error}}}}"
    faulty = edited(
        two_classifiers("release", "deploy"), "  second:", f"  new: {{steps: [{step}]}}\n  second:"
    )
    twins(
        edited(faulty, "new:", "build-asan:"),
        faulty,
        "binary-not-published",
        "`vk`",
        "`new`",
        severity="warning",
    )


def test_a_job_that_only_packages_reads_an_empty_folder(twins):
    faulty = edited(
        two_classifiers("package", "package"), "opencl, path: natives/opencl", "cuda, path: natives/cuda"
    )
    twins(
        edited(faulty, "  package:", "  test:"),
        faulty,
        "empty-folder",
        "natives/opencl",
        "`package`",
        severity="warning",
    )


def test_a_job_that_only_packages_takes_everything_without_waiting(twins):
    correct = edited(two_classifiers("package", "package"), "name: cuda, path: natives/cuda", "path: natives")
    correct = edited(correct, "name: opencl, path: natives/opencl", "path: natives")
    twins(
        correct,
        edited(correct, ", second]", "]"),
        "artifact-not-awaited",
        "`package`",
        "`second`",
        severity="warning",
    )


@pytest.mark.parametrize(("path", "rule"), [("out/libx.so", "download-unused"), ("out", "download-too-high")])
def test_a_patterns_only_match_gets_no_folder(path, rule, twins):
    files = edited(two_classifiers("release", "deploy"), "out/libx.so", path)
    faulty = edited(files, "name: cuda, path: natives/cuda", "pattern: cud*, path: natives")
    twins(edited(faulty, "download-artifact@v8", "download-artifact@v4"), faulty, rule, "`cuda`")


def test_a_build_is_missing_from_the_release(twins):
    faulty = edited(JARS, CUDA, "", after=RELEASE)
    finding = twins(JARS, faulty, "release-incomplete", "build-linux-cuda", "`publish-release` does not")
    assert [place.label for place in finding.places[:2]] == ["never downloaded here", "built here"]


def test_a_build_is_missing_from_snapshots(twins):
    faulty = edited(edited(JARS, CUDA, "", after=SNAPSHOT), "cuda,", "", after=SNAPSHOT)
    twins(JARS, faulty, "release-incomplete", "build-linux-cuda", "the snapshot")
    twins(JARS, faulty, "profile-not-deployed", "`cuda`", "publish-snapshot")
    faulty = edited(JARS, "*-libraries", "linux-*-libraries", after=SNAPSHOT)
    twins(JARS, faulty, "release-incomplete", "build-macos", "the snapshot")


def test_snapshots_may_leave_out_a_build_that_they_do_not_wait_for(check):
    smaller = edited(edited(JARS, CUDA, "", after=SNAPSHOT), "cuda,", "", after=SNAPSHOT)
    others = "[build-linux, build-macos, build-android-opencl]"
    findings = check(edited(smaller, "[package]", others, after=SNAPSHOT))
    assert {finding.severity for finding in findings} == {"warning"}
    plain = edited(
        deploying("mvn -P cuda deploy"), "jobs:", "jobs:\n  snapshot: {steps: [{run: mvn deploy}]}"
    )
    assert {finding.severity for finding in check(plain)} == {"warning"}


def test_snapshots_and_releases_may_have_builds_of_their_own(check):
    job = """
        build-STAGE:
          runs-on: ubuntu-24.04
          steps: [{UP, with: {name: wheel-STAGE, path: a/*.whl, if-no-files-found: error}}]
        publish-STAGE:
          needs: build-STAGE
          steps: [{DOWN, with: {name: wheel-STAGE}}, {run: twine upload *.whl}]"""
    assert check(workflow(job.replace("STAGE", "snapshot") + job.replace("STAGE", "release"))) == []


def test_a_release_has_a_narrower_pattern(twins):
    twins(
        JARS,
        edited(JARS, "*-libraries", "linux-*-libraries", after=RELEASE),
        "release-incomplete",
        "build-macos",
    )


def test_a_release_that_publishes_by_a_script_lacks_a_build(twins):
    correct = {WORKFLOW: re.sub("mvn .* deploy", "./publish.sh", JARS[WORKFLOW]), "pom.xml": JARS["pom.xml"]}
    twins(
        correct,
        edited(correct, CUDA, "", after=RELEASE),
        "release-incomplete",
        "linux-libraries-cuda",
        severity="warning",
    )


def test_a_release_in_a_workflow_of_its_own_lacks_a_build(twins):
    without_release = WHEELS[WORKFLOW].split(f"  {RELEASE}")[0]
    release = re.sub(r"(?s)  publish-nightly:.*(?=  publish-release)", "", WHEELS[WORKFLOW])
    correct = {
        WORKFLOW: release,
        ".github/workflows/nightly.yml": without_release,
    }
    twins(
        correct, edited(correct, "macos-15, ", ""), "release-incomplete", "cibw-macos-15", severity="warning"
    )


def test_jobs_may_each_publish_their_part_of_a_release(check):
    second = WHEELS[WORKFLOW].split(RELEASE)[1].replace("pattern: cibw-*", "name: cibw-sdist")
    files = edited(WHEELS, "cibw-*", "cibw-{ubuntu,macos,windows,android}*", after=RELEASE)
    assert check({WORKFLOW: f"{files[WORKFLOW]}  publish-sources:{second}"}) == []


@pytest.mark.parametrize("name", ["windows-x86_64-libs", "windows-libraries-vulkan"])
def test_a_new_build_is_never_downloaded(name, twins):
    correct = edited(edited(JARS, "  test:", WINDOWS), "needs: [test, ", "needs: [test, build-windows, ")
    faulty = edited(edited(JARS, "  test:", WINDOWS), "windows-x86_64-libraries", name)
    finding = twins(
        correct, faulty, "binary-not-published", name, "build-windows", "publish-release", severity="warning"
    )
    assert "`needs`" in finding.help
    twins(correct, edited(correct, "windows-x86_64-libraries", name), "binary-not-published", name)


def test_a_release_downloads_nothing(twins):
    correct = deploying("mvn deploy", "", "{name: lib-cuda, path: src/main/resources}") | {"pom.xml": pom("")}
    faulty = edited(correct, "uses: actions/download-artifact@v8", "uses: actions/setup-java@v5")
    twins(correct, faulty, "binary-not-published", "lib-cuda", "`release`")


def test_a_build_that_is_only_tested_need_not_be_published(check):
    extra = WINDOWS.replace("build-windows", "build-plain").replace(
        "windows-x86_64-libraries", "macos-aarch64-libraries-no-metal"
    )
    files = edited(edited(JARS, "  test:", extra), "[build-linux]", "[build-linux, build-plain]")
    step = "      - {uses: actions/download-artifact@v8, with: {name: macos-aarch64-libraries-no-metal}}\n"
    assert check(edited(files, "      - run: mvn -B test", f"{step}      - run: mvn -B test")) == []


def test_a_wheel_is_tested_but_not_published(twins):
    build = "{steps: [{UP, with: {name: %s, path: wheelhouse, if-no-files-found: error}}]}"
    correct = workflow(f"""
        linux: {build % "linux"}
        macos: {build % "macos"}
        test: {{needs: [linux, macos], steps: [{{DOWN, with: {{name: macos}}}}, {{run: pytest}}]}}
        pypi: {{needs: test, steps: [{{DOWN, with: {{pattern: '*'}}}}, {{run: twine upload */*.whl}}]}}
    """)
    twins(correct, edited(correct, "'*'", "lin*"), "binary-not-published", "`macos`", "PyPI")


def test_a_job_that_gathers_for_the_release_leaves_a_binary_behind(twins):
    correct = workflow("""
        build:
          strategy: {matrix: {os: [linux, macos]}}
          steps: [{UP, with: {name: "lib-${{ matrix.os }}", path: out, if-no-files-found: error}}]
        gather:
          needs: build
          steps:
            - {DOWN, with: {path: in}}
            - run: for os in linux macos; do cp -r in/lib-$os all/$os; done
            - {UP, with: {name: natives, path: all, if-no-files-found: error}}
        release:
          needs: gather
          steps: [{DOWN, with: {name: natives, path: src/main/resources}}, {run: mvn deploy}]
    """) | {"pom.xml": pom("")}
    faulty = edited(correct, "linux macos", "linux")
    twins(
        correct,
        faulty,
        "binary-not-published",
        "lib-macos",
        "`gather` downloads it to in",
        severity="warning",
    )


def test_wheels_lie_in_a_folder_each(twins):
    faulty = edited(WHEELS, "          merge-multiple: true\n", "")
    assert "merge-multiple" in twins(WHEELS, faulty, "download-unused", "dist", "cibw-sdist").help


def test_a_checkout_or_a_clean_wipes_a_download(twins, check):
    correct = deploying("mvn -Pcuda clean deploy")
    faulty = edited(
        correct, "      - run:", "      - uses: actions/checkout@v7\n      - run:", after="release:"
    )
    assert "checkout" in twins(correct, faulty, "download-unused", "lib-cuda").help
    assert len(check(faulty)) == 1
    faulty = {name: text.replace("natives/cuda", "target/cuda") for name, text in correct.items()}
    assert "clean" in twins(correct, faulty, "download-unused", "lib-cuda").help


@pytest.mark.parametrize(
    "script",
    [
        "cp -r in/lib-cuda/* natives/cuda/",
        "cp -a in/lib-cuda/. natives/cuda",
        "mv in/lib-cuda natives/cuda",
        "cp -r -t natives/cuda in/lib-cuda",
        "rsync -a in/lib-cuda/ natives/cuda",
        "TO=natives/cuda; cp in/lib-cuda/*.so $TO",
        "(cd in && cp -r lib-cuda ../natives/cuda)",
        "for each in cuda vulkan; do cp -r in/lib-$each natives/$each; done",
        "find in/lib-cuda -name *.so -exec cp {} natives/cuda +",
        "tar xzf in/lib-cuda/lib.tar.gz -C natives/cuda",
        "unzip -q in/lib-cuda/lib.zip -d $GITHUB_WORKSPACE/natives/cuda",
    ],
)
def test_files_are_followed_between_folders(script, twins):
    correct = deploying(f"{script}; mvn -P cuda deploy", download="{path: in}")
    twins(
        correct, edited(correct, "natives/", "native/"), "empty-folder", "natives/cuda", "`cuda`", "`release`"
    )


def test_powershell_is_followed(twins):
    correct = deploying(
        "Copy-Item -Path in/* -Destination natives/cuda -Recurse; mvn -P cuda deploy", download="{path: in}"
    )
    correct = edited(correct, "needs: build", "needs: build\n    runs-on: windows-2025")
    twins(correct, edited(correct, "natives/", "native/"), "empty-folder", "natives/cuda")


@pytest.mark.parametrize(
    "script", ["./stage.sh", "python stage.py", "for d in in/*; do cp -r $d natives/${d#*-}; done"]
)
def test_what_a_script_may_have_moved_is_not_missed(script, check):
    assert check(deploying(f"{script}; mvn -P cuda deploy", download="{path: in}")) == []


def test_a_script_that_only_checks_hides_nothing(twins):
    files = deploying("./stage.sh in natives/cuda; mvn -P cuda deploy", download="{path: in}")
    twins(
        files | {"stage.sh": 'cp -r "$1" "$2"'}, files | {"stage.sh": "grep -q 1.0 pom.xml"}, "empty-folder"
    )


@pytest.mark.parametrize(
    "script",
    ["./gradlew publish", "mvn deploy:deploy-file -Dfile=natives/cuda/x.so", "uv publish natives/*/*"],
)
def test_other_ways_to_publish(script, tmp_path):
    (flow,) = analyse(write_files(tmp_path, deploying(script) | {"pom.xml": pom("")})).trace.flows
    assert [upload.name for upload in flow.published] == ["lib-cuda"]
    assert [each.channel for each in flow.publishers] == ["PyPI" if "uv" in script else "Maven"]


@pytest.mark.parametrize("script", ["cibuildwheel --output-dir dist", "python -m build --wheel"])
def test_an_upload_looks_beside_the_wheels(script, twins):
    correct = workflow(f"""
        build:
          steps: [{{run: {script}}}, {{UP, with: {{name: a, path: dist/*.whl, if-no-files-found: error}}}}]
        pypi: {{needs: build, steps: [{{DOWN, with: {{name: a}}}}, {{run: twine upload *.whl}}]}}
    """)
    twins(correct, edited(correct, "path: dist", "path: out"), "build-not-uploaded", "`build`", "dist")


def test_artifacts_are_followed_through_a_merge(twins):
    correct = workflow("""
        build:
          strategy: {matrix: {os: [linux, macos]}}
          steps: [{UP, with: {name: "wheel-${{ matrix.os }}", path: a/*.whl, if-no-files-found: error}}]
        merge:
          needs: build
          steps: [{uses: actions/upload-artifact/merge@v7, with: {name: all, pattern: wheel-*}}]
        pypi: {needs: merge, steps: [{DOWN, with: {name: all}}, {run: twine upload *.whl}]}
    """)
    twins(correct, edited(correct, "wheel-*", "wheel-l*"), "binary-not-published", "wheel-macos", "`merge`")


def test_a_loop_over_folders_may_copy_any_download(check):
    script = "for each in in/*; do cp -r $each natives/; done; mvn -P cuda deploy"
    assert check(deploying(script, download="{name: lib-cuda, path: in/cuda}")) == []
