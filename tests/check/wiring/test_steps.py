"""Steps that never run, run in the wrong shell, or read what is not there."""

import pytest

from tests.support.wiring import edited, releasing, workflow

CHECKOUT = "uses: actions/checkout@v7"
TAG = "startsWith(github.ref, 'refs/tags/')"
WHEELS = workflow(
    """
    version:
      outputs: {fresh: '${{ steps.look.outputs.fresh }}'}
      steps:
        - id: look
          run: echo "fresh=$(./is-new)" >> $GITHUB_OUTPUT
    build:
      env: {OUT: dist}
      strategy:
        matrix:
          include:
            - {os: ubuntu-24.04, name: linux-x64-musl}
            - {os: windows-2025, name: windows-x64}
      runs-on: ${{ matrix.os }}
      steps:
        - if: endsWith(matrix.name, 'musl')
          run: maturin build --out dist --zig
        - if: runner.os == 'Windows'
          shell: bash
          run: |
            export PROFILE=release
            maturin build --out $OUT
        - {UP, with: {name: 'wheels-${{ matrix.name }}', path: dist, if-no-files-found: error}}
    upload:
      needs: [version, build]
      if: needs.version.outputs.fresh == 'true'
      steps:
        - {DOWN, with: {pattern: wheels-*, merge-multiple: true, path: dist}}
        - run: |
            cd dist
            twine upload *
    """,
    "{release: {types: [created]}}",
)


@pytest.mark.parametrize(
    ("old", "new", "rule", "words"),
    [
        ("endsWith(matrix.name", "endsWith(matrix.os", "step-never-runs", "linux-x64-musl"),
        ("runner.os == 'Windows'", "matrix.os == 'windows-latest'", "step-never-runs", "windows-2025"),
        ("endsWith(matrix.name, 'musl')", "runner.os == 'ubuntu'", "step-never-runs", "`ubuntu`"),
        ("== 'true'", "&& github.event.action == 'published'", "step-never-runs", "`upload` never runs"),
        ("version:", "version:\n    if: github.event_name == 'push'", "step-never-runs", "`version`"),
        ("outputs: {fresh", "outputs: {new", "empty-value", "`version` has no such entry"),
        ("id: look", "id: see", "empty-value", "no step with the id `look`"),
        ('"fresh=', '"new=', "empty-value", "sets no such output"),
        ("true, path: dist", "true, path: '${{ env.OUT }}'", "empty-value", "only job `build`"),
        ("env: {OUT", "continue-on-error: true\n    env: {OUT", "partial-release", "without `build`"),
        ("shell: bash", "name: Build", "wrong-runner", "`export PROFILE=`"),
        ("shell: bash\n        run: |\n          export PROFILE=release", "run: |", "wrong-runner", "`$OUT`"),
        ("- run: |\n          cd", "- run:\n          cd", "misread-yaml", "`twine` never runs"),
    ],
)
def test_one_edit_breaks_a_release_of_wheels(old, new, rule, words, warns):
    warns(WHEELS, edited(WHEELS, old, new), rule, words)


@pytest.mark.parametrize("condition", ["matrix.os == 'macos-15'", "runner.os == 'macOS'", "false"])
def test_a_step_for_a_platform_that_was_dropped_is_fine(condition, check):
    step = f"- {{if: {condition}, run: maturin build --out dist}}\n      - if: runner"
    assert check(edited(WHEELS, "- if: runner", step)) == []


def test_a_job_prepares_a_release_on_tags_and_publishes_only_on_a_branch(warns, check):
    main = "github.ref == 'refs/heads/main'"
    faulty = workflow(f"""
        pack:
          steps:
            - {{if: "{TAG}", run: echo RELEASE=1 >> $GITHUB_ENV}}
            - {{if: "{main}", run: gradle publish}}
    """)
    warns(edited(faulty, main, f"{main} || {TAG}"), faulty, "step-never-runs", "only on branches")
    assert check(edited(faulty, TAG, "true")) == []


def test_a_called_workflow_is_not_passed_its_secret(warns):
    publish = "\nsend: {steps: [{run: gradle publish, env: {KEY: '${{ secrets.KEY }}'}}]}"
    correct = workflow("\nrelease: {uses: ./.github/workflows/send.yml, secrets: inherit}")
    correct |= workflow(publish, "workflow_call", ".github/workflows/send.yml")
    warns(correct, edited(correct, ", secrets: inherit", ""), "empty-value", "`release` does not pass it")


def test_a_script_is_run_from_the_wrong_folder_or_with_no_checkout(warns):
    step = "{run: ./gradlew publish, working-directory: java}"
    correct = workflow(f"\nrelease: {{steps: [{{{CHECKOUT}}}, {step}]}}") | {"java/gradlew": ""}
    moved = warns(
        correct, edited(correct, ", working-directory: java", ""), "not-in-checkout", "does not have"
    )
    assert "java/gradlew" in moved.help
    warns(correct, edited(correct, f"{{{CHECKOUT}}}, ", ""), "not-in-checkout", "never checks out")


def test_a_second_checkout_leaves_the_first_in_place(check):
    pages = f"{{{CHECKOUT}, with: {{ref: pages, path: site}}}}"
    files = workflow(f"\nrelease: {{steps: [{{{CHECKOUT}}}, {pages}, {{run: ./gradlew publish}}]}}")
    assert check(files | {"gradlew": ""}) == []


def test_an_asset_is_published_under_another_spelling(warns):
    correct = workflow("""
        build: {steps: [{run: make}, {UP, with: {name: zip, path: tone_all.zip, if-no-files-found: error}}]}
        release: {needs: build, steps: [{DOWN, with: {name: zip}}, {run: gh release upload v tone_all.zip}]}
    """)
    warns(correct, edited(correct, "v tone_all", "v tone-all"), "missing-file", "downloads tone_all.zip")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("x64/libtone.so;", "x64/libtone.sp;", "no library's name"),
        ("jar/linux-x64", "jar/linux-arm64", "another"),
    ],
)
def test_a_copy_gives_a_library_the_wrong_name_or_folder(old, new, words, warns):
    copies = "; ".join(
        f"cp in/lib-linux-{each}/libtone.so jar/linux-{each}/libtone.so" for each in ("x64", "arm64")
    )
    correct = releasing("{DOWN, with: {path: in}}", f"run: {copies}; gradle publish")
    warns(correct, edited(correct, old, new), "misplaced-binary", words)


def test_only_a_script_that_nothing_runs_reads_the_download(warns):
    faulty = releasing(CHECKOUT, "{DOWN, with: {path: arrived}}", "run: npm publish")
    faulty["unpack.sh"] = "cp -r arrived/* ."
    warns(faulty | {"package.json": '{"prepack": "sh unpack.sh"}'}, faulty, "download-unused", "arrived")


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [("resources", "resource", "download-unused"), ("natives", "nativs", "loader-path")],
)
def test_a_copy_fills_a_folder_that_nothing_reads(old, new, rule, warns):
    copy = "run: rsync -r --mkpath in/ src/main/resources/natives"
    correct = releasing(CHECKOUT, "{DOWN, with: {path: in}}", copy, "run: gradle publish")
    correct |= {"build.gradle": "", "src/main/java/Loader.java": 'getResource("natives/lib-" + platform)'}
    warns(correct, edited(correct, old, new), rule, new)


@pytest.mark.parametrize("variable", ["$OUT", "${OUT}", "$env:OUT"])
def test_no_shell_reads_an_artifacts_path(variable, warns):
    correct = releasing("{DOWN, with: {path: in}}", "run: gh release upload v in/*/*")
    faulty = edited(correct, "out/libtone.so", f"'{variable}/libtone.so'")
    assert warns(correct, faulty, "misread-yaml", variable).help == "write `${{ env.OUT }}`"


def test_an_upload_looks_outside_the_folder_that_the_build_is_given(warns):
    correct = releasing("{DOWN, with: {path: in}}", "run: gh release upload v in/*/*")
    correct = edited(edited(correct, "run: make", "run: make TO=$HOME/staged"), "out/lib", "~/staged/lib")
    warns(correct, edited(correct, "~/", "/"), "wrong-output", "/staged", "~/staged")


def test_an_unknown_action_may_fill_any_folder(warns):
    faulty = releasing("{DOWN, with: {path: in}}", "run: gh release upload v in/*/*") | {"Makefile": ""}
    faulty = edited(faulty, "out/lib", "handover/lib")
    warns(edited(faulty, "run: make", "uses: example/build@v1"), faulty, "wrong-output", "handover")


def test_the_runners_architecture_names_an_artifact(twins):
    correct = workflow("""
        build:
          strategy: {matrix: {os: [windows-2025, windows-11-arm]}}
          runs-on: ${{ matrix.os }}
          steps:
            - run: |
                $cpu = "${{ runner.arch }}".ToLower()
                echo "cpu=$cpu" >> $env:GITHUB_ENV
            - {UP, with: {name: "lib-${{ env.cpu }}", path: tone.dll, if-no-files-found: error}}
        release:
          needs: build
          steps: [{DOWN, with: {pattern: lib-*64, path: in}}, {run: gh release upload v in/*/*}]
    """)
    faulty = edited(correct, "lib-*64", "lib-x*")
    twins(correct, faulty, "binary-not-published", "lib-arm64")
