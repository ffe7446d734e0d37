"""Builds that are named for one architecture and made for another."""

import pytest

from nativeship.formats.workflows.runners import runner_architecture
from tests.support.wiring import edited, releasing, workflow

STRICT = "if-no-files-found: error"


def build(name, script, runner="ubuntu-24.04", path="out"):
    upload = f'{{UP, with: {{name: "{name}", path: {path}, {STRICT}}}}}'
    return f'runs-on: {runner}, steps: [{{run: "{script}"}}, {upload}]'


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("make CC=aarch64-linux-gnu-gcc", "make CC=arm-linux-gnueabihf-gcc"),
        ("cross build --target aarch64-unknown-linux-gnu", "cross build --target x86_64-unknown-linux-gnu"),
    ],
)
def test_a_job_is_given_another_architectures_compiler(right, wrong, warns):
    correct = workflow(f"\nbuild: {{{build('lib-linux-aarch64', right)}}}")
    warns(correct, edited(correct, right, wrong), "wrong-architecture", "meant for aarch64")


def test_one_library_is_copied_for_two_architectures(warns):
    script = "make; cp libtone.dylib out/macos-x86_64/; cp libtone.dylib out/macos-aarch64/"
    faulty = workflow(f"\nbuild: {{{build('lib-macos', script, 'macos-15')}}}\nuse: {{needs: build}}")
    warns(edited(faulty, "make", "make universal"), faulty, "wrong-architecture", "both x86_64 and aarch64")
    warns(edited(faulty, "x86_64/;", "x86_64/; make again;"), faulty, "wrong-architecture")


def test_macos_latest_stands_beside_a_job_for_arm(warns):
    arm = "maturin build -o dist --target aarch64-apple-darwin"
    faulty = workflow(f"""
        first: {{{build("wheels-a", "maturin build -o dist", "macos-latest", "dist")}}}
        second: {{{build("wheels-b", arm, "macos-latest", "dist")}}}
    """)
    warns(edited(faulty, "aarch64", "x86_64"), faulty, "wrong-architecture", "no job builds them for x86_64")


def test_a_copied_row_keeps_a_value_of_its_original(warns, check):
    rows = (
        "[{folder: x64, target: x86_64-apple-darwin}, {folder: arm64, target: aarch64-apple-darwin}, "
        "{folder: ios-arm64, target: aarch64-apple-ios}]"
    )
    job = build("lib-${{ matrix.folder }}", "make ${{ matrix.target }}", "macos-15")
    correct = workflow(f"\nbuild: {{strategy: {{matrix: {{include: {rows}}}}}, {job}}}")
    faulty = edited(correct, "aarch64", "x86_64")
    warns(correct, faulty, "matrix-row-mixed", "`folder: arm64`", "`target: x86_64-apple-darwin`")
    hosts = {file: text.replace("target", "host") for file, text in faulty.items()}
    tool = "steps: [{uses: actions/setup-python@v6, with: {architecture: '${{ matrix.folder }}'}}, "
    for files in (hosts, edited(faulty, "steps: [", tool)):
        assert "matrix-row-mixed" not in {each.rule for each in check(files)}


def test_a_download_goes_to_another_architectures_folder(warns):
    steps = [f"{{DOWN, with: {{name: lib-linux-{each}, path: libs/{each}}}}}" for each in ("x64", "arm64")]
    correct = releasing(*steps, "run: make publish DIR=libs")
    warns(correct, edited(correct, "libs/arm64", "libs/x64"), "misplaced-binary", "`lib-linux-arm64`")


def test_a_mapping_in_a_name_is_the_same_on_every_row(twins):
    matrix = "strategy: {matrix: {cpu: [{name: x64}, {name: arm64}]}}"
    correct = workflow(f"\nbuild: {{{matrix}, {build('lib-${{ matrix.cpu.name }}', 'make cross')}}}")
    twins(correct, edited(correct, "cpu.name", "cpu"), "artifact-clash", "`lib-Object`")


def test_a_download_that_is_left_over_in_a_build_races_with_nothing(check):
    stray = "steps: [{uses: actions/download-artifact@v8}, "
    files = workflow(f"""
        linux-x64: {{{build("lib-linux-x64", "make").replace("steps: [", stray)}}}
        macos: {{{build("lib-macos", "make", "macos-15")}}}
        release:
          needs: [linux-x64, macos]
          steps: [{{DOWN, with: {{path: src/main/resources}}}}, {{run: gradle publish}}]
    """)
    assert check(files) == []


@pytest.mark.parametrize(
    ("labels", "architecture"),
    [
        ("macos-15-large", "x86_64"),
        ("macos-15-xlarge", "aarch64"),
        ("ubuntu-24.04-arm-large", "aarch64"),
        ("self-hosted ubuntu build-farm", "x86_64"),
    ],
)
def test_a_runners_labels_give_its_architecture(labels, architecture):
    assert runner_architecture(labels) == {architecture}


def test_a_jobs_id_says_more_than_its_artifacts_name(warns):
    faulty = workflow(f"\nmacos-x86_64: {{{build('lib-macos-aarch64', 'cargo build -r', 'macos-15')}}}")
    warns(edited(faulty, "macos-15", "macos-15-intel"), faulty, "wrong-architecture", "meant for x86_64")


def test_a_library_is_renamed_with_its_architecture_after_the_extension(check):
    file = "libtone.dylib.${{ matrix.cpu }}"
    job = build(file, f"make cross; cp out/libtone.dylib {file}", "macos-15", f"'{file}'")
    files = workflow(f"""
        build: {{strategy: {{matrix: {{cpu: [arm64, x86_64]}}}}, {job}}}
        release:
          needs: build
          steps: [{{DOWN, with: {{merge-multiple: true}}}}, {{run: gh release upload v1 *}}]
    """)
    assert check(files) == []
