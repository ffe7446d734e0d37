"""Wheel pipelines whose repository, jobs or publishing are laid out in less plain ways."""

import json

from tests.adopt.pipelines import ON_TAGS, Imported, workflow
from tests.adopt.test_import_wheels import (
    MATURIN,
    SDIST,
    SETUPTOOLS,
    TO_PYPI,
    cibuildwheel,
    wheel_tags,
    wheels_job,
)

MAC = [{"os": "macos-15"}]
CIBUILDWHEEL = "{uses: pypa/cibuildwheel@v4.4.0, env: {CIBW_BUILD: cp312-*}}"


def project_in(folder, name):
    return {f"{folder}/{file}": text.replace('"tone"', f'"{name}"') for file, text in MATURIN.items()}


def maturin_step(inputs="", args=""):
    return f'{{uses: PyO3/maturin-action@v1, with: {{args: "-i 3.12 -o dist {args}", {inputs}}}}}'


def with_steps(tmp_path, *steps, files=None, rows=MAC):
    job = wheels_job(rows, "\n    - ".join(steps))
    return Imported(tmp_path, (files or {"pyproject.toml": SETUPTOOLS}) | workflow(job, SDIST, TO_PYPI))


def scripts(steps):
    return [step["run"] for step in steps if "run" in step]


def test_each_python_keeps_its_oldest_intel_macos(tmp_path):
    found = cibuildwheel(tmp_path, [{"os": "macos-15-intel"}], "{CIBW_BUILD: 'cp31[234]-*'}")
    assert wheel_tags(found) == {
        "cp312-cp312-macosx_10_13_x86_64",
        "cp313-cp313-macosx_10_13_x86_64",
        "cp314-cp314-macosx_10_15_x86_64",
    }
    assert list(found.variants) == ["cpu-macos-x86_64", "cpu-macos-x86_64-10_15"]


def test_the_project_is_the_one_that_the_pipeline_builds(tmp_path):
    files = project_in("cli", "tone-cli") | project_in("py", "tone")
    found = with_steps(tmp_path, maturin_step(args="-m py/Cargo.toml"), files=files)
    assert wheel_tags(found) == {"cp312-cp312-macosx_11_0_arm64"}
    assert "cli" not in found.text


def test_two_distributions_from_one_matrix(tmp_path):
    files = project_in("cli", "tone-cli") | project_in("py", "tone")
    rows = [{"os": "macos-15", "crate": each} for each in ("py", "cli")]
    found = with_steps(
        tmp_path, maturin_step(args="-m ${{ matrix.crate }}/Cargo.toml"), files=files, rows=rows
    )
    wheels = {name: file.variants[0].settings.source for name, file in found.files.items() if file.variants}
    assert wheels == {
        "tone-1.4.0-cp312-cp312-macosx_11_0_arm64.whl": "py",
        "tone_cli-1.4.0-cp312-cp312-macosx_11_0_arm64.whl": "cli",
    }
    assert {"tone-1.4.0.tar.gz", "tone_cli-1.4.0.tar.gz"} <= {file.name for file in found.plan.files}
    assert found.verdicts == {"same"}


def test_a_second_workflow_that_sends_the_release_to_pypi(tmp_path):
    release = "{uses: softprops/action-gh-release@v2, with: {files: dist/*}}"
    to_github = TO_PYPI.replace("uses: pypa/gh-action-pypi-publish@release/v1", release)
    steps = [{"run": "gh release download --dir dist"}, {"uses": "pypa/gh-action-pypi-publish@release/v1"}]
    upload = {"on": "release", "jobs": {"upload": {"runs-on": "ubuntu-latest", "steps": steps}}}
    files = {"pyproject.toml": SETUPTOOLS, ".github/workflows/pypi.yml": json.dumps(upload)}
    found = Imported(tmp_path, files | workflow(wheels_job(MAC, CIBUILDWHEEL), SDIST, to_github, on=ON_TAGS))
    assert found.spec.publish.release.to == ("github", "pypi")
    assert "pypi.yml: its upload to PyPI is imported too" in found.notes


def test_only_steps_that_install_nothing_but_the_tools_are_dropped(tmp_path):
    steps = ("pip install -U pip setuptools", "pip install cibuildwheel && brew install fftw")
    build = "python -m build --sdist; cibuildwheel --only cp312-macosx_arm64; twine check dist/*; pytest"
    found = with_steps(tmp_path, *(f"run: {each}" for each in (*steps, build)))
    assert scripts(found.plan.variants[0].settings.setup) == [steps[1]]
    assert "this step also ran `pytest`:" in found.notes


def test_a_kept_step_keeps_its_tests(tmp_path):
    steps = (maturin_step("target: s390x"), "run: ./test-in-qemu")
    found = with_steps(tmp_path, *steps, files=MATURIN, rows=[{"os": "ubuntu-latest"}])
    assert scripts(found.plan.variants[0].settings.after) == ["./test-in-qemu"]


def test_what_else_a_wheel_job_published_is_named(tmp_path):
    found = with_steps(tmp_path, CIBUILDWHEEL, "run: npm publish")
    assert "npm" not in found.text
    assert "this step published more than wheels" in found.notes


def test_the_choice_of_a_toolchain_is_kept(tmp_path):
    steps = ("rustup show", "rustup default nightly", "sudo xcode-select -s /Applications/Xcode_16.app")
    found = with_steps(tmp_path, *(f"run: {each}" for each in steps), maturin_step(), files=MATURIN)
    assert scripts(found.plan.variants[0].settings.setup) == list(steps[1:])
