"""A variant that fails to load halfway never leaves its libraries for the next one to use."""

import pytest

from tests.support.loaders import BASELINE, Program
from tests.support.packages import JAVA, PYTHON, compiled, packaged
from tests.support.tools import need, run, write_files

NPU = "npu-linux-x86_64"
BODY = """
backends: {npu: {defines: {NPU: ON}, external: vendorsdk}}
targets: {os: linux, arch: x86_64, backend: [npu, cpu]}
packages:
  jars: {type: jar, coordinates: com.example:demo, from: java, loader: true, main: {os: linux}}
  wheels: {type: wheel, from: python/demo, loader: true}
"""
DEMO = """
int core(void);
int demo_sum(void) { return core(); }
int Java_com_example_demo_Demo_sum(void) { return core(); }
"""


def with_public_core(variant, folder):
    """Both variants have a libcore.so. The NPU's gives 7, and its libdemo.so needs the vendor's library."""
    is_npu = variant.id == NPU
    write_files(folder, {"core.c": f"int core(void) {{ return {7 if is_npu else 42}; }}", "demo.c": DEMO})
    shared = [need("gcc"), "-shared", "-fPIC", "-Wl,-rpath,$ORIGIN", "-Wl,--no-as-needed", "-L."]
    run(*shared, "core.c", "-Wl,-soname,libcore.so", "-o", "libcore.so", cwd=folder)
    run(*shared, "-xc", "/dev/null", "-o", "libvendorsdk.so", cwd=folder)
    run(*shared, "demo.c", "-lcore", *["-lvendorsdk"] * is_npu, "-o", "libdemo.so", cwd=folder)
    return ["libcore.so", "libdemo.so"]


@pytest.fixture(scope="module")
def npu_packages(tmp_path_factory):
    need("javac")
    return packaged(tmp_path_factory.mktemp("project"), BODY, {**JAVA, **PYTHON}, with_public_core)


@pytest.fixture(params=["java", "python"])
def program(request, npu_packages, tmp_path):
    return Program(request.param, npu_packages, tmp_path / "site")


def test_the_fallback_runs_its_own_code_when_an_external_library_is_missing(program):
    assert program.choice() == BASELINE
    assert program.run(LD_LIBRARY_PATH=program.packages.parent / "variants" / NPU).stdout == f"{NPU} 7\n"


def test_a_fallback_that_would_bind_to_a_loaded_library_is_refused(program):
    index = next(path for path in program.site.rglob(f"{NPU}*") if path.is_file())
    index.write_text("".join(line for line in index.open() if not line.startswith("try-first")))
    assert f"the libcore.so that {NPU} left loaded" in program.run(expect=1).stderr
    assert program.choice(DEMO_VARIANT=BASELINE) == BASELINE


@pytest.mark.slow
@pytest.mark.parametrize("symbol", ["Java_com_example_demo_Demo_sum", "ordinary"])
def test_java_refuses_a_fallback_only_if_native_methods_were_left_loaded(tmp_path, symbol):
    def build(variant, folder):
        libraries = compiled(variant, folder)
        if variant.id != NPU:
            return libraries
        write_files(folder, {"own.c": f"int {symbol}(void) {{ return 7; }}"})
        run("gcc", "-shared", "own.c", "-o", "libown.so", cwd=folder)
        return ["libown.so", "libdemo.so"]  # Without the helper that it needs, libdemo.so fails to load.

    need("javac")
    program = Program("java", packaged(tmp_path, BODY, {**JAVA, **PYTHON}, build), tmp_path / "site")
    done = program.run(expect=None)
    assert (done.stdout == f"{BASELINE} 42\n") == (symbol == "ordinary")
    assert (f"JNI library that {NPU} left loaded" in done.stderr) == (symbol != "ordinary")
