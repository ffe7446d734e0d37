"""Pipelines that build wheels."""

import pytest

from nativeship.model.pythons import pythons_of
from tests.adopt.pipelines import CMAKE, Imported, workflow
from tests.support.tools import run, write_files

PYPROJECT = """[build-system]
requires = ["{backend}"]
build-backend = "{module}"
[project]
name = "tone"
version = "1.4.0"
requires-python = ">=3.12"
"""
CRATE = {
    "Cargo.toml": '[package]\nname = "tone"\nversion = "1.4.0"\n[lib]\ncrate-type = ["cdylib"]\n',
    "src/lib.rs": "",
}
PYO3 = CRATE | {"Cargo.toml": CRATE["Cargo.toml"] + '[dependencies]\npyo3 = "0.26"\n'}
TO_PYPI = """
publish:
  needs: [wheels, sdist]
  runs-on: ubuntu-24.04
  environment: pypi
  steps:
    - {uses: actions/download-artifact@v5, with: {path: dist, merge-multiple: true}}
    - uses: pypa/gh-action-pypi-publish@release/v1
"""
SDIST = """
sdist:
  runs-on: ubuntu-24.04
  steps:
    - run: pipx run build --sdist
    - {uses: actions/upload-artifact@v5, with: {name: sdist, path: dist/*.tar.gz}}
"""
MATURIN = {"pyproject.toml": PYPROJECT.format(backend="maturin", module="maturin"), **PYO3}
SETUPTOOLS = PYPROJECT.format(backend="setuptools", module="setuptools.build_meta") + "[tool.cibuildwheel]\n"


def wheels_job(rows, step):
    return f"""
wheels:
  strategy: {{matrix: {{include: {rows}}}}}
  runs-on: ${{{{ matrix.os }}}}
  steps:
    - uses: actions/checkout@v5
    - {step}
    - uses: actions/upload-artifact@v5
      with: {{name: "wheels-${{{{ strategy.job-index }}}}", path: dist/*.whl}}
"""


def wheel_tags(found):
    return {
        name.removeprefix("tone-1.4.0-").removesuffix(".whl") for name in found.files if name.endswith(".whl")
    }


def test_cibuildwheel(tmp_path):
    env = "{CIBW_BUILD: '${{ matrix.python }}-*', CIBW_SKIP: '*-win32'}"
    step = f"{{uses: pypa/cibuildwheel@v3, with: {{output-dir: dist}}, env: {env}}}"
    rows = [{"os": "ubuntu-24.04-arm", "python": python} for python in ("cp312", "cp313")]
    rows.append({"os": "windows-latest", "python": "cp312"})
    pyproject = PYPROJECT.format(backend="scikit-build-core", module="scikit_build_core.build")
    files = {
        "pyproject.toml": pyproject,
        "CMakeLists.txt": CMAKE,
        **workflow(wheels_job(rows, step), SDIST, TO_PYPI),
    }
    found = Imported(tmp_path, files)
    linux = ("manylinux_2_28_aarch64", "musllinux_1_2_aarch64")
    assert wheel_tags(found) == {
        "cp312-cp312-win_amd64",
        *(f"{python}-{python}-{tag}" for python in ("cp312", "cp313") for tag in linux),
    }
    assert "tone-1.4.0.tar.gz" in [file.name for file in found.plan.files]
    assert (found.spec.jobs, found.spec.publish.release.to, found.verdicts) == ({}, ("pypi",), {"same"})


def cibuildwheel(tmp_path, rows, env="{}", table="", inputs="{}"):
    step = f"{{uses: pypa/cibuildwheel@v4.4.0, with: {inputs}, env: {env}}}"
    job = wheels_job(rows, f"uses: docker/setup-qemu-action@v3\n    - {step}")
    return Imported(tmp_path, {"pyproject.toml": SETUPTOOLS + table, **workflow(job, SDIST, TO_PYPI)})


def test_cibuildwheel_goes_on_building_what_nativeship_cannot(tmp_path):
    rows = [
        {"os": "ubuntu-latest", "only": "cp313-manylinux_x86_64"},
        {"os": "ubuntu-latest", "only": "pp312-manylinux_x86_64"},
        {"os": "ubuntu-latest", "only": "gp312_250-manylinux_x86_64"},
        {"os": "ubuntu-latest", "only": "cp313-manylinux_riscv64"},
        {"os": "ubuntu-latest", "only": "cp313-android_arm64_v8a"},
        {"os": "ubuntu-latest", "only": "cp314-pyodide_wasm32"},
        {"os": "macos-15", "only": "cp313-ios_arm64_iphoneos"},
        {"os": "macos-15", "only": "cp313-macosx_universal2"},
    ]
    found = cibuildwheel(tmp_path, rows, inputs="{only: '${{ matrix.only }}'}")
    assert wheel_tags(found) == {
        "cp313-cp313-manylinux_2_28_x86_64",
        "pp312-pypy312_pp80-manylinux_2_28_x86_64",
        "graalpy312-graalpy250_312_native-manylinux_2_28_x86_64",
        "cp313-cp313-manylinux_2_39_riscv64",
        "cp313-cp313-android_24_arm64_v8a",
        "cp314-cp314-pyemscripten_2026_0_wasm32",
        "cp313-cp313-ios_13_0_arm64_iphoneos",
        "cp313-cp313-macosx_10_13_universal2",
    }
    assert found.verdicts == {"same"}
    ours = [id for id, each in found.variants.items() if not each.settings.command]
    assert ours == ["cpu-linux-x86_64", "cpu-macos-universal2"]
    assert [id for id, each in found.variants.items() if each.container] == ours[:1]
    assert [id for id, each in found.variants.items() if each.settings.setup] == ["cpu-linux-riscv64"]
    assert found.variants["cpu-linux-x86_64-pypy"].settings.env == {"CIBW_ENABLE": "pypy"}
    assert found.text.count("cibuildwheel==4.4.0") == 1


@pytest.mark.parametrize(
    ("table", "stays"),
    [
        ('before-all = "yum install -y zlib-devel"', True),
        ('before-build = "make codegen"', True),
        ('repair-wheel-command = "python tools/repair.py {wheel}"', True),
        ('environment = {SDK = "/project/sdk"}', True),
        ('before-build = "pip install abi3audit"', False),
        ('repair-wheel-command = "auditwheel repair --exclude libcuda.so.1 {wheel}"', False),
    ],
)
def test_options_with_no_counterpart_stay_with_cibuildwheel(tmp_path, table, stays):
    found = cibuildwheel(tmp_path, [{"os": "ubuntu-latest"}], table=table)
    assert {bool(each.settings.command) for each in found.plan.variants} == {stays}
    assert ("still builds" in found.notes) == stays


def test_its_variables_reach_cibuildwheel_as_typed(tmp_path):
    env = "{CIBW_ARCHS: i686, CIBW_TEST_COMMAND: 'pytest {project} ${HOME}', CIBW_BEFORE_ALL_MACOS: brew}"
    found = cibuildwheel(tmp_path, [{"os": "ubuntu-latest"}], env)
    assert found.variants["cpu-linux-x86"].settings.env == {"CIBW_TEST_COMMAND": "pytest {project} $HOME"}


def maturin(tmp_path, rows, inputs):
    job = wheels_job(rows, f"{{uses: PyO3/maturin-action@v1, with: {{{inputs}}}}}")
    return Imported(tmp_path, MATURIN | workflow(job, TO_PYPI.replace(", sdist", "")))


def test_maturin(tmp_path):
    rows = [
        {"os": "ubuntu-latest", "target": "x86_64", "policy": "auto"},
        {"os": "ubuntu-latest", "target": "aarch64", "policy": "musllinux_1_2"},
    ]
    inputs = "target: '${{ matrix.target }}', manylinux: '${{ matrix.policy }}', args: -i 3.9 3.12"
    found = maturin(tmp_path, rows, f"{inputs}, rust-toolchain: beta")
    assert wheel_tags(found) == {"cp312-cp312-manylinux_2_17_x86_64", "cp312-cp312-musllinux_1_2_aarch64"}
    assert not [file for file in found.plan.files if file.name.endswith(".tar.gz")]
    assert found.spec.build.settings["setup"] == ({"run": "rustup default beta"},)


def test_maturin_s_step_is_kept_for_just_the_wheels_that_nativeship_cannot_build(tmp_path):
    rows = [{"os": "ubuntu-latest", "target": target} for target in ("x86_64", "s390x")]
    found = maturin(
        tmp_path,
        rows,
        "target: '${{ matrix.target }}', args: -i 3.12 pypy3.12 -o dist -u me --no-sdist, command: publish",
    )
    steps = {id: [step["with"] for step in each.settings.setup] for id, each in found.variants.items()}
    assert steps == {
        "cpu-linux-x86_64": [],
        "cpu-linux-x86_64-pypy": [
            {"target": "x86_64", "args": "--release --interpreter pypy3.12 -o dist", "manylinux": "auto"}
        ],
        "cpu-linux-s390x": [
            {"target": "s390x", "args": "--release -i 3.12 pypy3.12 -o dist", "manylinux": "auto"}
        ],
    }
    kept = found.variants["cpu-linux-s390x"]
    wheels = [f"tone-1.4.0-{each.tag}-manylinux_2_17_s390x.whl" for each in pythons_of(kept)]
    write_files(tmp_path, {f"{kept.out_dir}/.keep": "", **{f"dist/{each}": "" for each in wheels}})
    run(*kept.settings.command, cwd=tmp_path, env={"NATIVESHIP_ROOT": tmp_path})
    assert sorted(path.name for path in tmp_path.glob("dist/variants/*/*.whl")) == wheels


def test_a_kept_step_names_the_pythons_that_it_used_to_find(tmp_path):
    found = maturin(tmp_path, [{"os": "ubuntu-latest"}], "target: ppc64le, args: --find-interpreter")
    (variant,) = found.plan.variants
    assert variant.settings.setup[0]["with"]["args"].split() == [
        "--interpreter",
        *(version for python in pythons_of(variant) for version in python.versions),
    ]
    assert "`--find-interpreter`" in found.notes


def test_free_threaded_wheels_beside_those_for_the_stable_abi(tmp_path):
    steps = (
        f"{{uses: PyO3/maturin-action@v1, with: {{args: -o dist -i {each}}}}}" for each in ("3.12", "3.14t")
    )
    job = wheels_job(
        [{"os": "windows-latest"}], "\n    - ".join([*steps, "run: pip install --find-links dist tone"])
    )
    crate = CRATE["Cargo.toml"] + '[dependencies]\npyo3 = {version = "0.26", features = ["abi3-py312"]}\n'
    files = {
        "pyproject.toml": PYPROJECT.format(backend="maturin", module="maturin"),
        **CRATE,
        "Cargo.toml": crate,
    }
    found = Imported(tmp_path, files | workflow(job, SDIST, TO_PYPI))
    assert wheel_tags(found) == {"cp312-abi3-win_amd64", "cp314-cp314t-win_amd64"}
    put_back, _ = found.plan.variants[0].settings.after
    assert put_back["run"].endswith("cp dist/variants/cpu-windows-x86_64/*.whl dist")


@pytest.mark.parametrize(
    ("selection", "pythons", "verdicts"),
    [
        ("startsWith(github.ref, 'refs/tags/') && 'cp31[23]-*' || 'cp312-*'", 2, {"same"}),
        ("github.event_name == 'pull_request' && 'cp312-*' || 'cp31[234]-*'", 3, {"same"}),
        ("vars.PYTHONS", 6, {"same", "unknown"}),
    ],
)
def test_the_selection_is_that_of_a_release(tmp_path, selection, pythons, verdicts):
    found = cibuildwheel(tmp_path, [{"os": "macos-15"}], f'{{CIBW_BUILD: "${{{{ {selection} }}}}"}}')
    assert (len(wheel_tags(found)), found.verdicts) == (pythons, verdicts)


def test_wheels_that_were_built_from_the_sdist_are_built_from_the_checkout(tmp_path):
    steps = "{uses: actions/download-artifact@v5, with: {name: sdist}}\n    - run: tar xf tone.tar.gz"
    job = wheels_job([{"os": "macos-15"}], f"{steps}\n    - uses: pypa/cibuildwheel@v4.4.0")
    sdist = SDIST.replace("pipx run build --sdist", "pixi run build-sdist")
    jobs = workflow(job.replace("  runs-on", "  needs: sdist\n  runs-on"), sdist, TO_PYPI)
    found = Imported(tmp_path, {"pyproject.toml": SETUPTOOLS, **jobs})
    assert [(each.id, each.settings.setup) for each in found.plan.variants] == [("cpu-macos-aarch64", ())]
    assert (list(found.spec.packages), found.spec.jobs) == (["python", "sdist"], {})


def test_a_tag_that_only_built_does_not_publish(tmp_path):
    job = wheels_job([{"os": "macos-15"}], "uses: pypa/cibuildwheel@v4.4.0")
    publish = TO_PYPI.replace("  runs-on", "  if: startsWith(github.ref, 'refs/tags/v')\n  runs-on")
    jobs = workflow(job, SDIST, publish, on="on: {push: {tags: ['v*', 'try-*']}}\n")
    assert Imported(tmp_path, {"pyproject.toml": SETUPTOOLS, **jobs}).spec.publish.release.tags == ("v*",)


def test_the_build_that_gathers_a_profile_is_never_published(tmp_path):
    build = "{uses: PyO3/maturin-action@v1, with: {args: -i 3.12}, env: {RUSTFLAGS: -Cprofile-%s=profdata}}"
    steps = [build % "generate", "run: llvm-profdata merge profdata", build % "use"]
    job = wheels_job([{"os": "macos-15"}], "\n    - ".join(steps))
    found = Imported(tmp_path, MATURIN | workflow(job, SDIST, TO_PYPI))
    assert "prof" not in found.text.partition("# To review")[0]
    assert "profile-guided" in found.notes and "unknown" in found.verdicts


def test_features_on_the_command_line_choose_the_stable_abi(tmp_path):
    features = '[features]\ndefault = ["pyo3/abi3-py312"]\nany-build = ["pyo3/abi3t-py315"]\n'
    arguments = ("--release", "--no-default-features --features any-build")
    steps = (f"{{uses: PyO3/maturin-action@v1, with: {{args: {each}}}}}" for each in arguments)
    job = wheels_job(
        [{"os": "macos-15"}],
        "\n    - ".join(["{uses: actions/setup-python@v6, with: {python-version: 3.14}}", *steps]),
    )
    sdist = SDIST.replace("pipx run build --sdist", "python -mbuild -s")
    files = MATURIN | {"Cargo.toml": PYO3["Cargo.toml"] + features} | workflow(job, sdist, TO_PYPI)
    found = Imported(tmp_path, files)
    assert wheel_tags(found) == {"cp312-abi3-macosx_11_0_arm64", "cp315-abi3.abi3t-macosx_11_0_arm64"}
    assert (list(found.spec.packages), found.verdicts) == (["python", "sdist"], {"same"})


def test_a_workspace_is_not_the_project(tmp_path):
    files = {f"crates/tone/{name}": text for name, text in MATURIN.items()}
    files["pyproject.toml"] = '[project]\nname = "all"\nversion = "0"\n[tool.uv]\npackage = false\n'
    assert "tone-1.4.0-cp312-cp312-win_amd64.whl" in Imported(tmp_path, files).files


def test_a_pure_wheel_beside_the_compiled_ones_is_kept(tmp_path):
    pure = (
        SDIST.replace("name: sdist", "name: pure")
        .replace("pipx run build --sdist", "{run: uv build, env: {TONE_NO_EXTENSIONS: 1}}")
        .replace("- run: {", "- {")
    )
    job = wheels_job([{"os": "macos-15"}], "{uses: a-fork/cibuildwheel@v4.4.0, env: {CIBW_BUILD: cp312-*}}")
    jobs = workflow(job, pure.replace("dist/*.tar.gz", "dist"), TO_PYPI)
    found = Imported(tmp_path, {"pyproject.toml": SETUPTOOLS, **jobs})
    assert (wheel_tags(found), found.verdicts) == (
        {"cp312-cp312-macosx_11_0_arm64", "py3-none-any"},
        {"same"},
    )
    assert found.variants["cpu-any-noarch"].settings.setup[0]["env"] == {"TONE_NO_EXTENSIONS": "1"}


@pytest.mark.parametrize(
    ("removal", "wheels"), [("find dist -name '*wasm32.whl' -delete", 1), ("rm -f old/*.whl", 2)]
)
def test_wheels_that_were_removed_before_publishing_stay_unpublished(tmp_path, removal, wheels):
    rows = [{"os": "macos-15", "only": each} for each in ("cp313-macosx_arm64", "cp313-pyodide_wasm32")]
    job = wheels_job(rows, "{uses: pypa/cibuildwheel@v4.4.0, with: {only: '${{ matrix.only }}'}}")
    publish = TO_PYPI.replace("- uses: pypa", f"- run: {removal}\n    - uses: pypa")
    found = Imported(tmp_path, {"pyproject.toml": SETUPTOOLS, **workflow(job, SDIST, publish)})
    assert (len(found.variants), len(wheel_tags(found))) == (2, wheels)


@pytest.mark.parametrize(
    "launcher", ["uvx -p 3.13", "uv tool run --from cibuildwheel", "venv/bin/python -m", "pipx run --spec x"]
)
def test_cibuildwheel_behind_a_launcher(tmp_path, launcher):
    job = wheels_job([{"os": "macos-15"}], f"run: {launcher} cibuildwheel --only cp313-macosx_arm64")
    found = Imported(tmp_path, {"pyproject.toml": SETUPTOOLS, **workflow(job, SDIST, TO_PYPI)})
    assert wheel_tags(found) == {"cp313-cp313-macosx_11_0_arm64"}


@pytest.mark.parametrize(
    ("row", "step", "tags", "verdict"),
    [
        (
            {"os": "macos-15"},
            "{run: python3.13 -m pip wheel -w dist ., env: {ARCHFLAGS: -arch arm64 -arch x86_64}}",
            ["cp313-cp313-macosx_11_0_universal2"],
            "unknown",
        ),
        (
            {"os": "ubuntu-24.04-arm", "image": "musllinux_1_2_aarch64"},
            "run: /opt/python/cp314-cp314t/bin/python -m build -w\n    - run: auditwheel repair dist/*.whl",
            ["cp314-cp314t-musllinux_1_2_aarch64"],
            "same",
        ),
        (
            {"os": "windows-latest"},
            "run: pip wheel -w dist --config-settings=--build-option=--py-limited-api=cp312 .",
            ["cp312-abi3-win_amd64"],
            "same",
        ),
        (
            {"os": "ubuntu-latest", "image": "manylinux_2_34_x86_64"},
            "run: make wheels",
            [f"cp3{minor}-cp3{minor}-manylinux_2_34_x86_64" for minor in range(12, 15)],
            "unknown",
        ),
    ],
)
def test_front_ends_and_scripts(tmp_path, row, step, tags, verdict):
    found = Imported(tmp_path, MATURIN | workflow(wheels_job([row], step), SDIST, TO_PYPI))
    assert (wheel_tags(found), found.verdicts) == (set(tags), {"same", verdict})
    assert not found.plan.variants[0].settings.after


def test_a_trial_upload_does_not_join_every_release(tmp_path):
    trial = "{uses: pypa/gh-action-pypi-publish@v1, if: inputs.trial, with: {repository-url: testpypi}}"
    job = wheels_job([{"os": "macos-15"}], "uses: pypa/cibuildwheel@v4.4.0")
    on = "on: {push: {tags: ['v*']}, workflow_dispatch: {inputs: {trial: {type: boolean}}}}\n"
    found = Imported(
        tmp_path, {"pyproject.toml": SETUPTOOLS, **workflow(job, SDIST, f"{TO_PYPI}    - {trial}", on=on)}
    )
    assert (found.spec.publish.release.to, found.spec.publish.snapshot) == (("pypi",), None)


def test_the_stable_abi_that_an_option_chooses(tmp_path):
    table = 'build = "cp31[234]-*"\nconfig-settings = {"wheel.py-api" = "cp313"}'
    found = cibuildwheel(tmp_path, [{"os": "macos-15"}], table=table)
    assert wheel_tags(found) == {"cp312-cp312-macosx_11_0_arm64", "cp313-abi3-macosx_11_0_arm64"}
