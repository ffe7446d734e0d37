"""For a wheel pipeline in a usual hand-written style, the imported spec plans the same wheels."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nativeship.adopt.python_cibuildwheel_builds import Release, selected_builds
from nativeship.buildsystems.command.cibuildwheel import cibuildwheel_environment
from nativeship.facts.machine import this_arch
from nativeship.formats.python.cibuildwheel import Options
from nativeship.formats.python.project import PythonProject
from tests.adopt.pipelines import Imported, workflow
from tests.adopt.test_import_wheels import MATURIN, SDIST, SETUPTOOLS, TO_PYPI, wheel_tags, wheels_job
from tests.support.tools import need, run

TAGS = {
    "cp312": "cp312-cp312",
    "cp314": "cp314-cp314",
    "cp314t": "cp314-cp314t",
    "pp312": "pp312-pypy312_pp80",
    "gp312_250": "graalpy312-graalpy250_312_native",
}
CPYTHONS = ["cp312", "cp314", "cp314t"]
# By the end of cibuildwheel's identifier: the runner, `--platform`, `--archs`, the tag and the Pythons.
CIBUILDWHEEL = {
    "manylinux_x86_64": ("ubuntu-latest", "linux", "x86_64", "manylinux_2_28_x86_64", list(TAGS)),
    "musllinux_x86_64": ("ubuntu-22.04", "linux", "auto64", "musllinux_1_2_x86_64", CPYTHONS),
    "manylinux_aarch64": ("ubuntu-24.04-arm", "linux", "auto", "manylinux_2_28_aarch64", list(TAGS)),
    "manylinux_armv7l": ("ubuntu-latest", "linux", "armv7l", "manylinux_2_31_armv7l", CPYTHONS),
    "musllinux_s390x": ("ubuntu-latest", "linux", "s390x", "musllinux_1_2_s390x", CPYTHONS),
    "macosx_arm64": ("macos-latest", "macos", "native", "macosx_13_0_arm64", list(TAGS)),
    "macosx_universal2": ("macos-14", "macos", "universal2", "macosx_13_0_universal2", CPYTHONS),
    "win32": ("windows-latest", "windows", "x86", "win32", CPYTHONS),
    "win_amd64": ("windows-2022", "windows", "AMD64", "win_amd64", list(TAGS)),
    "android_x86_64": ("ubuntu-latest", "android", "auto", "android_24_x86_64", ["cp314"]),
    "ios_arm64_iphoneos": ("macos-15", "ios", "auto", "ios_13_0_arm64_iphoneos", ["cp314"]),
    "pyodide_wasm32": ("ubuntu-latest", "pyodide", "auto", "pyemscripten_2026_0_wasm32", ["cp314"]),
}
STEPS = [
    {"uses": "pypa/cibuildwheel@v4.4.0", "env": {"CIBW_PLATFORM": "«platform»", "CIBW_ARCHS": "«archs»"}},
    {"run": "pipx run cibuildwheel==4.4.0 --platform «platform» --archs «archs» --output-dir dist"},
    {"run": "python -m cibuildwheel --platform=«platform»", "env": {"CIBW_ARCHS": "«archs»"}},
]
# By target: the runner, the `manylinux` input and the tag.
MATURIN_TARGETS = {
    "x86_64": ("ubuntu-latest", "auto", "manylinux_2_17_x86_64"),
    "aarch64-unknown-linux-gnu": ("ubuntu-22.04", "2_28", "manylinux_2_28_aarch64"),
    "armv7": ("ubuntu-latest", "2014", "manylinux_2_17_armv7l"),
    "i686-unknown-linux-musl": ("ubuntu-latest", "musllinux_1_2", "musllinux_1_2_i686"),
    "powerpc64le-unknown-linux-gnu": ("ubuntu-latest", "auto", "manylinux_2_17_ppc64le"),
    "x86_64-apple-darwin": ("macos-latest", "auto", "macosx_10_12_x86_64"),
    "universal2-apple-darwin": ("macos-14", "auto", "macosx_10_12_universal2"),
    "x64": ("windows-latest", "auto", "win_amd64"),
    "aarch64-pc-windows-msvc": ("windows-11-arm", "auto", "win_arm64"),
}
INTERPRETERS = {"cp312": "3.12", "cp314": "python3.14", "cp314t": "3.14t", "pp312": "pypy3.12"}
EXAMPLES = settings(max_examples=12, deadline=None, derandomize=True, database=None)


def some(values):
    return st.lists(st.sampled_from(list(values)), min_size=1, max_size=5, unique=True)


def job(rows, step):
    return wheels_job(
        json.dumps(rows), json.dumps(step).replace("\\u00ab", "${{ matrix.").replace("\\u00bb", " }}")
    )


def cibuildwheel_pipeline(endings, pythons, step, row_per_python, stays):
    rows = []
    for ending in endings:
        runner, platform, archs, _, available = CIBUILDWHEEL[ending]
        builds = [f"{python}-{ending}" for python in available if python in (*pythons, "cp314")]
        selections = builds if row_per_python else [" ".join(builds)]
        rows += ({"os": runner, "platform": platform, "archs": archs, "build": each} for each in selections)
    table = 'enable = ["pypy", "graalpy"]\nmacos.environment.MACOSX_DEPLOYMENT_TARGET = "13.0"\n'
    step = {**step, "env": {**step.get("env", {}), "CIBW_BUILD": "«build»"}}
    pyproject = SETUPTOOLS + table + 'before-build = "make"\n' * stays
    builds = {each for row in rows for each in row["build"].split()}
    return {"pyproject.toml": pyproject, **workflow(job(rows, step), SDIST, TO_PYPI)}, builds


@EXAMPLES
@given(some(CIBUILDWHEEL), some(TAGS), st.sampled_from(STEPS), st.booleans(), st.booleans())
def test_cibuildwheel(tmp_path_factory, endings, pythons, step, row_per_python, stays):
    files, builds = cibuildwheel_pipeline(endings, pythons, step, row_per_python, stays)
    found = Imported(tmp_path_factory.mktemp("repository"), files)
    pairs = (build.split("-") for build in builds)
    assert wheel_tags(found) == {f"{TAGS[python]}-{CIBUILDWHEEL[ending][3]}" for python, ending in pairs}
    assert found.verdicts == {"same"}


@EXAMPLES
@given(some(MATURIN_TARGETS), some(INTERPRETERS), st.booleans(), st.booleans())
def test_maturin(tmp_path_factory, targets, pythons, row_per_python, stable_abi):
    named = [INTERPRETERS[python] for python in pythons]
    rows = [
        {
            "os": MATURIN_TARGETS[target][0],
            "policy": MATURIN_TARGETS[target][1],
            "target": target,
            "python": each,
        }
        for target in targets
        for each in (named if row_per_python else [" ".join(named)])
    ]
    inputs = {"target": "«target»", "manylinux": "«policy»", "args": "--release -i «python» --out dist"}
    features = '{version = "0.26", features = ["abi3-py312"]}' if stable_abi else '"0.26"'
    files = MATURIN | {"Cargo.toml": MATURIN["Cargo.toml"].replace('"0.26"', features)}
    files |= workflow(job(rows, {"uses": "PyO3/maturin-action@v1", "with": inputs}), SDIST, TO_PYPI)
    found = Imported(tmp_path_factory.mktemp("repository"), files)
    tags = TAGS | (dict.fromkeys(["cp312", "cp314"], "cp312-abi3") if stable_abi else {})
    assert wheel_tags(found) == {
        f"{tags[python]}-{MATURIN_TARGETS[target][2]}" for python in pythons for target in targets
    }
    assert found.verdicts == {"same"}


def printed_identifiers(command, folder, env):
    return set(run(*command, "--print-build-identifiers", cwd=folder, env=env).stdout.split())


@pytest.mark.slow
def test_real_cibuildwheel_selects_each_commands_wheels_and_no_others(tmp_path):
    need("uv")
    endings = [
        "manylinux_x86_64",
        "musllinux_s390x",
        "win32",
        "android_x86_64",
        "ios_arm64_iphoneos",
        "pyodide_wasm32",
    ]
    files, builds = cibuildwheel_pipeline(endings, list(TAGS), STEPS[0], False, stays=True)
    selected = []
    for variant in Imported(tmp_path, files).plan.variants:
        env = cibuildwheel_environment(variant, PythonProject(tmp_path, ".")) | dict(variant.settings.env)
        selected += printed_identifiers(variant.settings.command, tmp_path, env)
    assert sorted(selected) == sorted(builds)


@pytest.mark.slow
@pytest.mark.parametrize("version", ["2.23.3", "3.2.1", "4.4.0"])
def test_the_selection_is_that_of_the_real_release(tmp_path, version):
    command = [need("uv"), "tool", "run", f"cibuildwheel=={version}"]
    (tmp_path / "setup.py").write_text("")
    groups = "pypy cpython-prerelease" if version[0] == "2" else "all"
    for platform, enable in [("linux", ""), ("linux", groups), ("macos", groups), ("windows", groups)]:
        env = {"CIBW_PLATFORM": platform, "CIBW_ARCHS": "all", "CIBW_ENABLE": enable}
        ours = selected_builds(Release(version), Options({}, platform, env), this_arch(), "")
        assert set(map(str, ours)) == printed_identifiers(command, tmp_path, env)
