"""Side modules from the real Emscripten, loaded by the real Pyodide under Node."""

import pytest

from nativeship.formats.binaries import read_binaries
from tests.support.builds import build, build_errors, on_x86_linux, project, shipped
from tests.support.plans import plan_of
from tests.support.tools import CACHE, commit_all, nativeship, need, run, write_files

pytestmark = on_x86_linux
ID = "cpu-pyodide-wasm32"
TARGET = "targets: {os: pyodide, arch: wasm32}\n"
CMAKE = """
add_library(base SHARED base.cpp)
add_library(demo SHARED demo.c)
target_link_libraries(demo base)
set_target_properties(demo base PROPERTIES SOVERSION 1)
"""
FILES = {
    "base.cpp": 'extern "C" int base(int n) { try { throw n; } catch (int thrown) { return thrown + 1; } }',
    "demo.c": "int base(int); int demo(void) { return base(6); }",
    "demo/__init__.py": "from .native_loader import load\nseven = load().demo()\n",
}
RUN_WHEEL = """
const [package_, wheel] = process.argv.slice(1);
require(package_).loadPyodide().then(async (pyodide) => {
  await pyodide.loadPackage(wheel, {messageCallback() {}});
  console.log(pyodide.runPython(`
import demo, sysconfig
f"{demo.seven} {sysconfig.get_config_var('PYEMSCRIPTEN_PLATFORM_VERSION')}"`));
});
"""


@pytest.fixture(scope="module")
def emsdk():
    """conda-forge's Emscripten, in emsdk's layout. It has its own prefix, since it brings a Clang."""
    folder = CACHE / "emsdk-4.0.9"
    if not (folder / "upstream/emscripten").exists():
        conda = [need("micromamba"), "create", "--yes", "--override-channels", "--channel", "conda-forge"]
        run(*conda, "--prefix", folder / "upstream", "emscripten=4.0.9")
        (folder / "upstream/emscripten").symlink_to("lib/emscripten-4.0.9")
    return {"EMSDK": folder}


@pytest.mark.slow
def test_a_wheel_of_side_modules_runs_in_pyodide(tmp_path, emsdk):
    spec = TARGET + "build: {libraries: demo}\npackages: {py: {type: wheel, from: demo, loader: true}}"
    root = project(tmp_path / "a project", spec, CMAKE, FILES, "C CXX")
    nativeship("generate", cwd=root)
    commit_all(root)
    assert "warning" not in build(root, env=emsdk).stderr
    nativeship("package", cwd=root)
    [wheel] = root.glob("dist/packages/**/demo-1.0.0-py3-none-pyemscripten_2025_0_wasm32.whl")
    nativeship("audit", wheel)
    run(need("npm", "node"), "install", "--prefix", CACHE / "pyodide", "pyodide@0.29.5")
    assert run("node", "-e", RUN_WHEEL, CACHE / "pyodide/node_modules/pyodide", wheel).stdout == "7 2025_0\n"


@pytest.mark.slow
def test_a_commands_shared_library_is_a_side_module(tmp_path, emsdk):
    spec = TARGET + """build: {command: [sh, -c, '"$CC" -shared demo.c -o "{out}/libdemo.so"']}"""
    build(project(tmp_path, spec), env=emsdk)
    assert shipped(tmp_path, ID) == ["libdemo.so"]
    assert read_binaries(tmp_path / f"dist/variants/{ID}/libdemo.so")[0].is_library


def test_another_emscripten_than_the_abis_is_refused(tmp_path):
    tools = write_files(
        tmp_path / "upstream/emscripten", {"emcc": "", "emscripten-version.txt": '"3.1.58"\n'}
    )
    (tools / "emcc").chmod(0o755)
    [error] = build_errors(project(tmp_path / "project", TARGET), "--only", ID, env={"EMSDK": tmp_path})
    assert "needs Emscripten 4.0.9, and this machine has 3.1.58" in error["message"]


def test_jars_leave_it_out():
    targets = "targets: [{os: pyodide, arch: wasm32}, {os: linux, arch: x86_64}]\n"
    plan = plan_of(targets + "packages: {jars: {type: jar, coordinates: a.b:c}}")
    assert {variant.os for file in plan.files for variant in file.variants} == {"linux"}
