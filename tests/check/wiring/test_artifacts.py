"""Uploads, downloads and the `needs` between them."""

import pytest

from tests.support.wiring import edited, pipeline, workflow

PAIR = workflow("""
    build:
      steps:
        - {run: make}
        - {UP, with: {name: lib-linux, path: out, if-no-files-found: error}}
    sign:
      needs: build
    pack:
      needs: sign
      steps:
        - {DOWN, with: {name: lib-linux}}
        - run: gh release upload v *
""")
LEGS = workflow("""
    build:
      strategy: {matrix: {os: [linux, macos]}}
      steps:
        - {UP, with: {name: "lib-${{ matrix.os }}-${{ github.sha }}", path: out, if-no-files-found: error}}
""")


def merged(first, second, path="out", runner="ubuntu-24.04", script="make"):
    build = """
    build-%s:
      runs-on: %s
      steps:
        - {run: "%s"}
        - {UP, with: {name: lib-%s, path: "%s", if-no-files-found: error}}"""
    jobs = "".join(build % (n, runner, script.replace("NAME", n), n, path) for n in (first, second))
    return workflow(f"""{jobs}
    pack:
      needs: [build-{first}, build-{second}]
      steps:
        - {{DOWN, with: {{pattern: lib-*, merge-multiple: true, path: natives}}}}
        - run: gh release upload v natives
    """)


@pytest.mark.parametrize("wanted", ["name: lib-linux", "pattern: lib-*", "pattern: 'lib-{linux,macos}'"])
def test_a_download_whose_producer_is_not_needed(wanted, twins):
    correct = edited(PAIR, "name: lib-linux", wanted, after="pack:")
    faulty = edited(correct, "needs: build", "needs: []")
    finding = twins(correct, faulty, "artifact-not-awaited", "`pack`", "`build`", "lib-linux")
    assert [place.label for place in finding.places] == ["downloaded here", "uploaded here"]
    assert finding.help == "add `build` to the `needs` of `pack`"


def test_taking_every_artifact_needs_only_the_jobs_whose_files_are_published(twins):
    correct = edited(pipeline("wheels"), "          pattern: cibw-*\n", "", after="publish-release:")
    coverage = "  cover:\n    steps: [{uses: actions/upload-artifact@v7, with: {name: coverage, path: x}}]\n"
    correct = edited(correct, "  build-sdist:", f"{coverage}  build-sdist:")
    faulty = edited(correct, "build-android, ", "", after="publish-release:")
    twins(correct, faulty, "artifact-not-awaited", "publish-release", "build-android")


def test_a_pattern_may_match_what_later_jobs_upload(check):
    later = (
        "  later:\n    needs: pack\n    steps: [{uses: actions/upload-artifact@v7, with: {name: lib-log}}]\n"
    )
    files = edited(
        edited(PAIR, "name: lib-linux", "pattern: lib-*", after="pack:"), "  sign:", f"{later}  sign:"
    )
    assert check(files) == []


@pytest.mark.parametrize("wanted", ["name: lib-linxu", "pattern: libs-*"])
def test_a_download_that_nothing_uploads(wanted, twins):
    finding = twins(
        PAIR, edited(PAIR, "name: lib-linux", wanted, after="pack:"), "artifact-missing", "`pack`"
    )
    assert "lib-linux" in finding.help


def test_a_download_for_a_matrix_leg_that_the_build_excludes(twins):
    correct = workflow("""
        build:
          strategy: {matrix: {os: [linux, macos], arch: [x64, arm64], exclude: [{os: macos, arch: x64}]}}
          steps: [{UP, with: {name: "${{ matrix.os }}-${{ matrix.arch }}", path: log.txt}}]
        use:
          needs: build
          strategy: {matrix: {target: [linux-x64, macos-arm64]}}
          steps: [{DOWN, with: {name: "${{ matrix.target }}"}}]
    """)
    twins(correct, edited(correct, "macos-arm64", "macos-x64"), "artifact-missing", "macos-x64")


def test_an_upload_that_never_runs_when_its_download_does(twins):
    correct = edited(PAIR, "needs: sign", "needs: sign\n    if: github.ref_type == 'tag'")
    faulty = edited(
        correct, "{uses: actions/upload", "{if: github.ref == 'refs/heads/main', uses: actions/upload"
    )
    twins(correct, faulty, "artifact-missing", "`pack`", "`build`")


@pytest.mark.parametrize(
    "job",
    [
        "{uses: example/shared/.github/workflows/build.yml@v1}",
        "{steps: [{uses: example/build-and-upload@v1}]}",
        '{steps: [{UP, with: {name: "${{ steps.names.outputs.artifact }}", path: log.txt}}]}',
        '{strategy: {matrix: "${{ fromJSON(vars.ROWS) }}"}, steps: [{UP, with: {name: "p${{ matrix.x }}"}}]}',
    ],
)
def test_an_upload_that_cannot_be_seen_is_not_missed(job, check):
    assert (
        check(workflow(f"\nbuild: {job}\nuse: {{needs: build, steps: [{{DOWN, with: {{name: packed}}}}]}}"))
        == []
    )


@pytest.mark.parametrize("step", ["with: {name: x, run-id: 7}", "with: {name: x}, continue-on-error: true"])
def test_a_download_from_another_run_or_an_optional_one_passes(step, check):
    assert check(workflow(f"\nuse: {{steps: [{{DOWN, {step}}}]}}")) == []


def test_a_pattern_may_look_for_what_an_earlier_attempt_kept(twins):
    correct = workflow("\nship: {steps: [{DOWN, with: {pattern: record}}, {UP, with: {name: record}}]}")
    faulty = edited(correct, "pattern:", "name:")
    twins(correct, faulty, "artifact-missing", "record")
    twins(edited(faulty, "{uses", "{if: github.run_attempt > 1, uses"), faulty, "artifact-missing")


@pytest.mark.parametrize("overwrite", ["", ", overwrite: true"])
def test_two_legs_upload_one_name(overwrite, twins):
    correct = edited(LEGS, "path: out", f"path: out{overwrite}")
    twins(
        correct,
        edited(correct, "${{ matrix.os }}-", ""),
        "artifact-clash",
        "build (linux)",
        "build (macos)",
        severity="warning" if overwrite else "error",
    )


@pytest.mark.parametrize("overwrite", ["", ", overwrite: true"])
def test_two_jobs_upload_one_name(overwrite, twins):
    correct = edited(
        merged("linux", "macos"), "path: ", f"{overwrite[2:]}{overwrite[:2]}path: ", after="build-macos:"
    )
    finding = twins(
        correct, edited(correct, "lib-macos", "lib-linux"), "artifact-clash", "build-linux", "build-macos"
    )
    assert len(finding.places) == 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("{uses: actions/upload", "{if: matrix.os == 'linux', uses: actions/upload"),
        ("{uses: actions/upload", "{if: steps.pick.outputs.first, uses: actions/upload"),
        ("${{ github.sha }}", "${{ strategy.job-index }}"),
        ("${{ github.sha }}", "${{ env.SET_BY_A_SCRIPT }}"),
        ("@v7,", "@v3,"),
        ("@v7,", f"@{'a' * 40}, # v3.1.3\n         "),
    ],
)
def test_legs_that_do_not_clash(old, new, check):
    found = check(edited(edited(LEGS, "${{ matrix.os }}-", ""), old, new))
    assert [each.rule for each in found] == ["artifact-version"] * ("v3" in new)


def test_jobs_that_never_run_together_may_share_a_name(twins):
    correct = workflow("""
        fast: {if: "vars.MODE == 'fast'", steps: [{UP, with: {name: bundle, if-no-files-found: error}}]}
        full: {if: "vars.MODE != 'fast'", steps: [{UP, with: {name: bundle, if-no-files-found: error}}]}
    """)
    twins(correct, edited(correct, "!=", "=="), "artifact-clash", "fast", "full")


def test_a_job_may_replace_the_artifact_that_it_downloaded(twins):
    correct = workflow("""
        build: {steps: [{UP, with: {name: bundle}}]}
        sign:
          needs: build
          steps: [{DOWN, with: {name: bundle}}, {UP, with: {name: bundle, overwrite: true}}]
    """)
    twins(correct, edited(correct, ", overwrite: true", ""), "artifact-clash", "bundle", severity="warning")


@pytest.mark.parametrize(
    ("first", "second", "runner"),
    [
        ("linux-x86_64-cpu", "linux-x64-cuda", "ubuntu-24.04"),
        ("linux-amd64", "linux-amd64-avx2", "ubuntu-24.04"),
        ("android-arm64-v8a", "android-aarch64-openmp", "ubuntu-24.04"),
        ("metal", "no-metal", "macos-15"),
        ("macos-14", "macos-15", "macos-15"),
    ],
)
def test_artifacts_for_one_platform_are_merged(first, second, runner, twins):
    faulty = merged(first, second, runner=runner)
    twins(
        edited(faulty, "merge-multiple: true, ", ""),
        faulty,
        "merge-collision",
        first,
        second,
        "natives",
        severity="warning",
    )


@pytest.mark.parametrize(
    "files",
    [
        merged("linux-x86_64", "linux-aarch64"),
        merged("linux-aarch64", "android-aarch64"),
        merged("linux-x86_64", "linux-musl-x86_64"),
        merged("linux", "linux-hppa"),
        merged("linux32", "linux64"),
        merged("windows-win32", "windows-x64"),
        merged("linux-arm", "linux-armv7"),
        merged("linux-x86_64-py311", "linux-x86_64-py312"),
        merged("linux-x86_64-cpu", "linux-x86_64-cuda", path="out/*.tar.gz"),
        merged("linux-x86_64-cpu", "linux-x86_64-cuda", script="make PREFIX=out/NAME"),
        merged("linux-x86_64-cpu", "linux-x86_64-cuda", script="make; cp build/libx.so out/libx-NAME.so"),
    ],
)
def test_artifacts_that_merge_safely(files, check):
    assert check(files) == []


def test_one_file_name_collides_whatever_the_platform(twins):
    platforms = "linux-x86_64", "linux-aarch64"
    correct = merged(*platforms, script="make; cp build/libx.so out/NAME/")
    twins(correct, merged(*platforms, path="build/libx.so"), "merge-collision", "libx.so")


def test_wheels_that_differ_only_in_backend_are_merged(twins):
    correct, faulty = (
        merged("linux-x64", other, path="*.whl") for other in ("linux-x64-cp312", "linux-x64-cuda")
    )
    twins(correct, faulty, "merge-collision", "cuda", severity="warning")


@pytest.mark.parametrize("setting", ["", ", if-no-files-found: warn", ", if-no-files-found: ignore"])
def test_an_upload_of_binaries_may_find_no_file(setting, twins):
    faulty = edited(PAIR, ", if-no-files-found: error", setting)
    twins(PAIR, faulty, "upload-may-be-empty", "lib-linux", severity="warning")


def test_an_upload_of_logs_may_find_no_file(check):
    assert check(workflow("\nbuild: {steps: [{UP, with: {name: linux-test-logs, path: build/lib}}]}")) == []


def test_wheels_are_built_but_not_uploaded(twins):
    correct = pipeline("wheels")
    twins(
        correct, edited(correct, "wheelhouse/", "dist/"), "build-not-uploaded", "build-wheels", "wheelhouse"
    )


def test_two_backends_upload_one_folder_on_the_same_runners(twins):
    build = "{runs-on: %s, steps: [{UP, with: {name: %s, path: out, if-no-files-found: error}}]}"
    faulty = workflow(f"""
        one: {build % ("macos-15", "libs-metal")}
        two: {build % ("macos-14", "libs-plain")}
        pack: {{needs: [one, two], steps: [{{DOWN, with: {{pattern: libs-*, merge-multiple: true}}}}]}}
    """)
    twins(
        edited(faulty, "macos-14", "macos-15-intel"),
        faulty,
        "merge-collision",
        "libs-metal",
        "libs-plain",
        severity="warning",
    )


def test_an_upload_of_symbols_under_an_unknown_name_hides_no_missing_library(twins):
    correct = workflow("""
        build:
          steps: [{UP, with: {name: "${{ steps.a.outputs.name }}", path: out, if-no-files-found: error}}]
        pack: {needs: build, steps: [{DOWN, with: {name: libs}}]}
    """)
    twins(correct, edited(correct, "path: out", "path: out/symbols"), "artifact-missing", "libs")


def test_symbols_under_an_unknown_name_are_no_binaries(check):
    upload = "{UP, with: {name: '${{ steps.a.outputs.name }}', path: dist/symbols}}"
    assert check(workflow(f"\nbuild: {{steps: [{{run: cibuildwheel}}, {upload}]}}")) == []
