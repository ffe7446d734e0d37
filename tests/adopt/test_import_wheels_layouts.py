"""Wheel pipelines whose repository, jobs or publishing are laid out in less plain ways."""

import json

import pytest

from tests.adopt.pipelines import ON_TAGS, WORKFLOW, Imported, workflow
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
    assert "pypi.yml: imported too" in found.notes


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


def test_a_workflow_for_each_system(tmp_path):
    def for_runner(runner):
        job = wheels_job([{"os": runner}], "{uses: pypa/cibuildwheel@v4.4.0, env: {CIBW_BUILD: cp312-*64}}")
        return workflow(job, TO_PYPI.replace(", sdist", ""))[WORKFLOW]

    files = {f".github/workflows/{each}.yml": for_runner(each) for each in ("macos-15", "windows-2025")}
    files[".github/workflows/other-macos.yml"] = for_runner("macos-14")
    found = Imported(tmp_path, {"pyproject.toml": SETUPTOOLS, **files})
    assert wheel_tags(found) == {"cp312-cp312-macosx_11_0_arm64", "cp312-cp312-win_amd64"}
    assert "windows-2025.yml: imported too" in found.notes
    assert "other-macos.yml: it publishes too, and is not imported" in found.notes


def test_a_matrix_that_cibuildwheel_lists(tmp_path):
    lister = """
    list:
      runs-on: ubuntu-latest
      outputs: {rows: "${{ steps.list.outputs.rows }}"}
      steps:
        - id: list
          env: {CIBW_BUILD: cp312-*}
          run: |
            ROWS=$( { cibuildwheel --print-build-identifiers --archs x86_64 | grep -v musl | jq -nRc . &&
              cibuildwheel --print-build-identifiers --platform macos --archs arm64 | jq -nRc . ; } | jq -sc)
            echo "rows=$ROWS" >> $GITHUB_OUTPUT
    """
    step = "{uses: pypa/cibuildwheel@v4.4.0, with: {only: '${{ matrix.only }}'}}"
    job = wheels_job("'${{ fromJson(needs.list.outputs.rows) }}'", step)
    jobs = workflow(lister, job.replace("  runs-on", "  needs: list\n  runs-on"), SDIST, TO_PYPI)
    found = Imported(tmp_path, {"pyproject.toml": SETUPTOOLS, **jobs})
    assert wheel_tags(found) == {"cp312-cp312-manylinux_2_28_x86_64", "cp312-cp312-macosx_11_0_arm64"}
    assert found.spec.jobs == {}


def test_a_project_folder_that_a_step_makes(tmp_path):
    found = with_steps(tmp_path, "run: cmake -B gen", "run: cibuildwheel gen --only cp312-macosx_arm64")
    assert "gen" in found.plan.variants[0].settings.command


def test_a_prepared_job_container_goes_on_building(tmp_path):
    rows = [{"os": "ubuntu-latest", "python": each} for each in ("cp312-cp312", "cp313-cp313")]
    build = "/opt/python/${{ matrix.python }}/bin/pip wheel . -w raw && auditwheel repair raw/* -w dist"
    job = wheels_job(rows, f"run: yum install -y fftw-devel\n    - run: {build} && twine upload dist/*")
    job = job.replace("  runs-on", "  container: quay.io/pypa/manylinux_2_34_x86_64\n  runs-on")
    (variant,) = Imported(tmp_path, {"pyproject.toml": SETUPTOOLS, **workflow(job)}).plan.variants
    assert (variant.container, variant.settings.setup) == ("quay.io/pypa/manylinux_2_34_x86_64", ())
    *lines, collect = variant.settings.command[-1].splitlines()
    builds = [build.replace("${{ matrix.python }}", row["python"]) for row in rows]
    assert [line.strip() for line in lines] == ["yum install -y fftw-devel", *builds]
    assert collect.startswith("cp dist/*.whl")


def test_a_kept_step_no_longer_publishes(tmp_path):
    script = "python setup.py bdist_wheel\npython -m twine upload \\\n  dist/*\n"
    step = json.dumps({"run": script, "env": {"TWINE_PASSWORD": "${{ secrets.PYPI }}"}})
    setup = {"setup.py": "from setuptools import setup\nsetup(name='tone', version='1.4.0', ext_modules=[])"}
    job = wheels_job(MAC, f"run: pip install cython\n    - {step}")
    found = Imported(tmp_path, setup | workflow(job))
    assert found.plan.variants[0].settings.setup == (
        {"run": "pip install cython"},
        {"run": "python setup.py bdist_wheel"},
    )
    assert found.spec.publish.release.to == ("pypi",)


def test_a_script_that_builds_in_a_container(tmp_path):
    script = "yum install -y nettle-devel\ncd /io\nmaturin build -i 3.12\ncp target/wheels/* dist/\n"
    step = "run: docker run -v $PWD:/io quay.io/pypa/manylinux_2_34_x86_64 /io/wheels.sh"
    found = with_steps(tmp_path, step, files=MATURIN | {"wheels.sh": script}, rows=[{"os": "ubuntu-latest"}])
    (variant,) = found.plan.variants
    assert wheel_tags(found) == {"cp312-cp312-manylinux_2_34_x86_64"}
    assert scripts(variant.settings.setup) == [step.removeprefix("run: ")]
    assert variant.settings.command[-1].startswith("cp dist/*.whl")


def test_what_served_only_the_old_way_of_building_is_dropped(tmp_path):
    env = "{PYO3_CROSS_LIB_DIR: /opt/python, PATH: /usr/bin, TONE: 1}"
    step = f"{{uses: PyO3/maturin-action@v1, with: {{target: aarch64, args: -i 3.12}}, env: {env}}}"
    found = with_steps(tmp_path, step, files=MATURIN, rows=[{"os": "ubuntu-latest"}])
    assert (found.plan.variants[0].settings.env, found.verdicts) == ({"TONE": "1"}, {"same"})


def test_the_glibc_of_wheels_built_on_the_runner_is_not_known(tmp_path):
    found = with_steps(tmp_path, maturin_step(), files=MATURIN, rows=[{"os": "ubuntu-latest"}])
    assert wheel_tags(found) == {"cp312-cp312-manylinux_2_28_x86_64"}
    assert "unknown" in found.verdicts and "outside a manylinux image" in found.notes


@pytest.mark.parametrize(("release", "oldest"), [("3.2.0", "10_13"), ("3.2.1", "10_15")])
def test_the_oldest_macos_is_that_of_the_release_of_cibuildwheel(tmp_path, release, oldest):
    found = with_steps(tmp_path, f"run: pipx run cibuildwheel=={release} --only cp314-macosx_x86_64")
    assert wheel_tags(found) == {f"cp314-cp314-macosx_{oldest}_x86_64"}


def test_release_candidates_that_went_to_testpypi_do_not_reach_pypi(tmp_path):
    upload = "uses: pypa/gh-action-pypi-publish@release/v1"
    trial = f"{upload}\n      if: contains(github.ref, 'rc')\n      with: {{repository-url: testpypi}}"
    real = f"{upload}\n      if: ${{{{ !contains(github.ref, 'rc') }}}}"
    jobs = workflow(wheels_job(MAC, CIBUILDWHEEL), SDIST, TO_PYPI.replace(upload, f"{trial}\n    - {real}"))
    release = Imported(tmp_path, {"pyproject.toml": SETUPTOOLS, **jobs}).spec.publish.release
    assert (release.to, release.tags) == (("pypi",), ("v*", "!*rc*"))


def test_a_front_end_builds_for_its_runner_whatever_the_job_is_called(tmp_path):
    step = "{run: python3.12 -m build -w, env: {ARCHFLAGS: -arch x86_64 -arch arm64}}"
    job = wheels_job([{"os": "windows-latest"}], step).replace("wheels:", "non-linux:")
    found = Imported(tmp_path, {"pyproject.toml": SETUPTOOLS, **workflow(job)})
    assert wheel_tags(found) == {"cp312-cp312-win_amd64"}


def test_an_unknown_action_goes_on_building(tmp_path):
    step = "uses: someone/wheels-build@v1-manylinux2014_x86_64"
    found = with_steps(tmp_path, "run: ./fetch-data", step, files=MATURIN, rows=[{"os": "ubuntu-latest"}])
    assert found.plan.variants[0].settings.setup[-1] == {"uses": step.removeprefix("uses: ")}
    assert "cp312-cp312-manylinux_2_17_x86_64" in wheel_tags(found)


def test_a_replaced_action_stays_if_a_kept_step_reads_its_outputs(tmp_path):
    setup = "{uses: actions/setup-python@v6, id: python, with: {python-version: '3.12'}}"
    found = with_steps(tmp_path, setup, "run: ${{ steps.python.outputs.python-path }} gen.py", CIBUILDWHEEL)
    assert found.plan.variants[0].settings.setup[0]["id"] == "python"
