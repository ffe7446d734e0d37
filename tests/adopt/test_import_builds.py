"""Which of the things that a job compiles is the library."""

import pytest

from tests.adopt.pipelines import CRATE, JAVA, Imported, workflow

JOB = """
build:
  runs-on: ubuntu-24.04
  steps:
    {}
    - {{uses: actions/upload-artifact@v5, with: {{name: lib, path: out/libtone.so}}}}
    - run: gh release upload v1 out/libtone.so
"""


def only_variant(tmp_path, files, *steps):
    found = Imported(tmp_path, files | workflow(JOB.format("\n    ".join(f"- {each}" for each in steps))))
    (variant,) = found.plan.variants
    return variant, found


@pytest.mark.parametrize("option", ["-p tone", "--workspace"])
def test_the_crate_of_a_workspace(tmp_path, option):
    files = {"Cargo.toml": '[workspace]\nmembers = ["c", "jni"]', "jni/Cargo.toml": CRATE["Cargo.toml"]}
    files["c/Cargo.toml"] = CRATE["Cargo.toml"].replace("tone", "tone-c")
    variant, _ = only_variant(tmp_path, files, f"run: cargo build --release {option}")
    assert (variant.settings.source, list(variant.settings.libraries)) == ("jni", ["tone"])


def test_a_tool_that_an_earlier_step_compiles_is_setup(tmp_path):
    tool = "run: cmake -S shaderc -B tool -DTOOL=ON && cmake --build tool"
    variant, found = only_variant(tmp_path, JAVA, tool, "run: cmake -B out -DFAST=ON && cmake --build out")
    assert variant.settings.defines == {"FAST": "ON"}
    assert "cmake -S shaderc" in found.text


def test_an_ndk_step_stays_if_another_uses_its_outputs(tmp_path):
    steps = (
        "{uses: nttld/setup-ndk@v1, id: ndk}",
        'run: echo "${{ steps.ndk.outputs.ndk-path }}/bin" >> $GITHUB_PATH',
        "{run: cargo build -r --target aarch64-linux-android, env: {CC: aarch64-linux-android26-clang}}",
    )
    variant, found = only_variant(tmp_path, CRATE, *steps)
    assert "nttld/setup-ndk" in found.text
    assert variant.minimum == "26"


def test_later_steps_find_the_library_among_the_resources(tmp_path):
    build = "run: cmake -B out && cmake --build out"
    stage = "run: cp out/libtone.so src/main/resources/linux/"
    _, found = only_variant(tmp_path, JAVA, build, stage, "run: mvn test")
    assert found.text.index("cp -R {out}/. src/main/resources/linux") < found.text.index("mvn test")
