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
from tests.support.tools import nativeship, run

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


def test_the_stable_abi_that_a_cargo_workspace_chooses(tmp_path):
    files = project_in("crates/py", "tone")
    files["crates/py/Cargo.toml"] = files["crates/py/Cargo.toml"].replace('"0.26"', "{workspace = true}")
    files["Cargo.toml"] = '[workspace.dependencies]\npyo3 = {version = "0.26", features = ["abi3-py312"]}\n'
    files["pyproject.toml"] = '[project]\nname = "tools"\nversion = "0.0.0"\n'
    download = "{uses: actions/download-artifact@v5, with: {name: sdist}}"
    steps = (download, "run: tar xf *.tar.gz --strip-components 1", maturin_step("target: s390x"))
    found = with_steps(tmp_path, *steps, files=files, rows=[{"os": "ubuntu-latest"}])
    assert wheel_tags(found) == {"cp312-abi3-manylinux_2_17_s390x"}
    (step,) = found.plan.variants[0].settings.setup
    assert step["with"]["working-directory"] == "crates/py"


@pytest.mark.parametrize(
    ("runner", "target", "pythons"),
    [
        ("ubuntu-latest", "x86_64", "cp311 cp312 cp313 cp314 cp314t pypy311_pp73"),
        ("windows-latest", "x64", "cp311 cp312 cp313 cp314"),
    ],
)
def test_found_pythons_end_where_pyo3_does(tmp_path, runner, target, pythons):
    files = MATURIN | {"pyproject.toml": MATURIN["pyproject.toml"].replace("3.12", "3.11")}
    step = f"{{uses: PyO3/maturin-action@v1, with: {{target: {target}, manylinux: auto, args: -f}}}}"
    found = with_steps(tmp_path, step, files=files, rows=[{"os": runner}])
    assert {tag.split("-")[1] for tag in wheel_tags(found)} == set(pythons.split())


def test_flags_for_the_plainest_cpu_make_no_variant(tmp_path):
    rows = [{"os": "macos-15", "cpu": "generic"}, {"os": "windows-latest", "cpu": "x86-64"}]
    step = "{run: maturin build -i 3.12, env: {RUSTFLAGS: '-C target-cpu=${{ matrix.cpu }}'}}"
    found = with_steps(tmp_path, step, files=MATURIN, rows=rows)
    assert list(found.variants) == ["cpu-macos-aarch64", "cpu-windows-x86_64"]


def test_pyodide_s_own_front_end(tmp_path):
    steps = ("{uses: actions/setup-python@v6, with: {python-version: '3.13'}}", "run: pyodide build")
    found = with_steps(tmp_path, *steps, rows=[{"os": "ubuntu-latest"}])
    (variant,) = found.plan.variants
    assert (variant.os, variant.axes["pyodide"]) == ("pyodide", "2025_0")


def test_cibuildwheel_s_text_stays_text(tmp_path):
    table = """environment = {A = "{name}"}
test-environment = {B = 'a"`b'}
test-command = 'echo "$B" {version}'
macos.before-all = "echo {os}"
"""
    settings = cibuildwheel(tmp_path, MAC, table=table).plan.variants[0].settings
    assert (settings.env, scripts(settings.setup)) == ({"A": "{name}"}, ["echo ${{ '{' }}os}"])
    assert run(*settings.test).stdout == 'a"`b {version}\n'


def test_a_quoted_dollar_stays_with_cibuildwheel(tmp_path):
    found = cibuildwheel(tmp_path, MAC, table="""environment = "A='$HOME'" """)
    assert found.plan.variants[0].settings.command


def test_braces_in_a_step_stay_text(tmp_path):
    script = "python -c \"print(f'{version} {other}')\" > notes"
    found = with_steps(tmp_path, json.dumps({"run": script}), CIBUILDWHEEL)
    assert scripts(found.plan.variants[0].settings.setup) == [script.replace("{v", "${{ '{' }}v")]


def test_testpypi_and_then_pypi(tmp_path):
    trial = TO_PYPI.replace("publish:", "trial:").replace("environment: pypi", "environment: trial")
    trial += "      with: {repository-url: 'https://test.pypi.org/legacy/'}"
    jobs = workflow(wheels_job(MAC, CIBUILDWHEEL), SDIST, trial, TO_PYPI.replace("sdist]", "trial]"))
    found = Imported(tmp_path, {"pyproject.toml": SETUPTOOLS, **jobs})
    release = found.spec.publish.release
    assert (release.to, release.environment) == (("testpypi", "pypi"), "pypi")
    assert "replaces the environment `trial`" in found.notes


def test_uploads_inside_a_retrying_action(tmp_path):
    inputs = {"action": "actions/upload-artifact@v5", "with": "name: wheels\npath: |\n  dist\n"}
    steps = [{"run": "maturin build -i 3.12 -o dist"}, {"uses": "Wandalen/wretry.action@v3", "with": inputs}]
    job = "wheels: " + json.dumps({"runs-on": "macos-15", "steps": steps})
    found = Imported(tmp_path, MATURIN | workflow(job, SDIST, TO_PYPI))
    assert wheel_tags(found) == {"cp312-cp312-macosx_11_0_arm64"}
    assert "artifact-missing" not in nativeship("check", cwd=tmp_path, expect=None).stdout


def test_conditions_on_a_release_hold_for_its_tag(tmp_path):
    condition = "github.event_name != 'release' && matrix.on[1] == 'arm'"
    step = json.dumps({"if": condition, "run": "./stamp ${{ github.event.release.tag_name }}"})
    found = with_steps(tmp_path, step, CIBUILDWHEEL, rows=[{"os": "macos-15", "on": ["mac", "arm"]}])
    assert found.plan.variants[0].settings.setup == (
        {"if": "github.ref_type != 'tag' && 'arm' == 'arm'", "run": "./stamp ${{ github.ref_name }}"},
    )


def test_a_step_that_installs_the_wheel_keeps_its_python(tmp_path):
    setup = "{uses: actions/setup-python@v6, with: {python-version: '3.12'}}"
    found = with_steps(tmp_path, setup, maturin_step(), "run: pip install dist/*.whl", files=MATURIN)
    assert [step["uses"] for step in found.plan.variants[0].settings.setup] == ["actions/setup-python@v6"]


def test_two_builds_of_one_wheel_give_a_spec_that_loads(tmp_path):
    rows = [{"os": "macos-15", "feature": each} for each in ("plain", "web")]
    found = with_steps(tmp_path, maturin_step(args="-F ${{ matrix.feature }}"), files=MATURIN, rows=rows)
    assert [each.settings.publish for each in found.plan.variants] == [True, False]
    assert "its own `distribution`" in found.notes


def test_a_job_gets_only_the_wheels_that_it_downloaded(tmp_path):
    rows = [{"os": "macos-15", "python": each} for each in ("cp312", "cp313")]
    step = "{uses: pypa/cibuildwheel@v4.4.0, env: {CIBW_BUILD: '${{ matrix.python }}-*'}}"
    steps = [{"uses": "actions/download-artifact@v5", "with": {"name": "wheels-1"}}, {"run": "pytest"}]
    test = "test: " + json.dumps({"needs": "wheels", "runs-on": "macos-15", "steps": steps})
    found = Imported(tmp_path, {"pyproject.toml": SETUPTOOLS, **workflow(wheels_job(rows, step), test)})
    assert "cp -R dist/variants/cpu-macos-aarch64/*-cp313-cp313-*.whl ." in found.text


def test_a_row_s_job_has_only_its_own_steps(tmp_path):
    rows = [{"os": "macos-15"}, {"os": "windows-2025"}]
    steps = [
        {"uses": "actions/download-artifact@v5", "with": {"name": "wheels-${{ matrix.row }}"}},
        {"if": "matrix.row == 1", "run": "only-on-windows"},
    ]
    test = {"needs": "wheels", "runs-on": "macos-15", "strategy": {"matrix": {"row": [0, 1]}}, "steps": steps}
    jobs = workflow(wheels_job(rows, CIBUILDWHEEL), f"test: {json.dumps(test)}")
    found = Imported(tmp_path, {"pyproject.toml": SETUPTOOLS, **jobs})
    assert (found.text.count("only-on-windows"), found.text.count("if:")) == (1, 0)
