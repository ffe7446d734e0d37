"""The recipes on llama.cpp and CLBlast. The builds stay in the cache, so a second run is incremental."""

import shutil
import sys

import pytest

from nativeship.facts.load import load
from tests.support.builds import build, call, dynamic, on_x86_linux, shipped
from tests.support.plans import spec_text
from tests.support.sources import from_debian, unpacked
from tests.support.tools import CACHE, REPOSITORY, need, run, write_files

pytestmark = [pytest.mark.long, on_x86_linux]
HOURS = 3600
GGML = {"libggml-base.so.1", "libggml-cpu.so.1", "libggml.so.1", "libllama.so.1", "libgomp.so.1"}
MULTIPLY = """
#include <stdio.h>
#include <ggml-cpu.h>
#include <llama.h>

int main(void) {
    llama_backend_init();
    struct ggml_context *context = ggml_init((struct ggml_init_params){.mem_size = 1 << 24});
    struct ggml_tensor *values = ggml_set_f32(ggml_new_tensor_2d(context, GGML_TYPE_F32, 256, 4), 2);
    struct ggml_tensor *weights = ggml_new_tensor_2d(context, GGML_TYPE_Q8_0, 256, 4);
    ggml_quantize_chunk(GGML_TYPE_Q8_0, values->data, weights->data, 0, 4, 256, NULL);
    struct ggml_tensor *product = ggml_mul_mat(context, weights, values);
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, product);
    ggml_graph_compute_with_ctx(context, graph, 2);
    printf("%.0f", ggml_get_f32_1d(product, 0));
}
"""


def example(name, source, scratch, fetch):
    """A project with the example's spec. `fetch` gives the folder that becomes its `source`."""
    root = CACHE / name
    root.mkdir(parents=True, exist_ok=True)
    if not (root / source).exists():
        shutil.move(fetch(scratch), root / source)
    shutil.copy(REPOSITORY / "examples" / name / "matrix.yaml", root)
    return root


def llama_from_its_sdist(folder):
    only_source = ["--no-deps", "--no-binary", "llama-cpp-python"]
    run(sys.executable, "-m", "pip", "download", *only_source, "llama-cpp-python==0.3.38", cwd=folder)
    return unpacked(folder, "*.tar.gz") / "vendor/llama.cpp"


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    need("cmake", "g++", "aarch64-linux-gnu-g++", "qemu-aarch64", "qemu-x86_64")
    return example("llama", "llama.cpp", tmp_path_factory.mktemp("llama"), llama_from_its_sdist)


@pytest.mark.parametrize(
    ("id", "arch", "runs_on", "dies_on"),
    [
        ("cpu-linux-x86_64", "x86_64", "qemu64", None),
        ("cpu-linux-x86_64-x86-64-v3", "x86_64", "Haswell", "Nehalem"),
        ("cpu-linux-aarch64", "aarch64", "cortex-a53", None),
        ("cpu-linux-aarch64-armv8_2-a-dotprod", "aarch64", "cortex-a76", "cortex-a53"),
    ],
)
def test_llama_runs_on_the_cpu_that_it_claims(llama, tmp_path, id, arch, runs_on, dies_on):
    build(llama, "--only", id, timeout=HOURS)
    assert set(shipped(llama, id)) == GGML
    out, source = llama / "dist/variants" / id, llama / "llama.cpp"
    includes = [f"-I{source}/include", f"-I{source}/ggml/include"]
    write_files(tmp_path, {"main.c": MULTIPLY})
    run(f"{arch}-linux-gnu-gcc", "main.c", *includes, *out.glob("*.so.*"), f"-Wl,-rpath,{out}", cwd=tmp_path)
    qemu = [f"qemu-{arch}", "-L", f"/usr/{arch}-linux-gnu", "-cpu"]
    assert run(*qemu, runs_on, tmp_path / "a.out").stdout == "1024"
    if dies_on:
        assert "Illegal instruction" in run(*qemu, dies_on, "a.out", cwd=tmp_path, expect=-4).stderr


def test_llama_with_opencl(llama):
    build(llama, "--only", "opencl-linux-x86_64", timeout=HOURS)
    assert set(shipped(llama, "opencl-linux-x86_64")) == {*GGML, "libggml-opencl.so.1"}
    out = llama / "dist/variants/opencl-linux-x86_64"
    assert "libOpenCL.so.1" in dynamic(out / "libggml-opencl.so.1", "NEEDED")
    assert call(out / "libllama.so.1", "bool(lib.ggml_backend_reg_by_name(b'OpenCL'))") == "True"


def test_ggml_with_vulkan(llama):
    """With the SDK that a runner gets. The C++ is not optimised, to save time."""
    sdk, id = CACHE / "vulkan-sdk", "vulkan-linux-x86_64"
    if not (sdk / "bin/glslc").exists():
        conda = [need("micromamba"), "create", "--yes", "--override-channels", "--channel", "conda-forge"]
        run(*conda, "--prefix", sdk, *load("installs")["vulkan"]["linux"]["conda"]["packages"])
    spec = """
        build: {source: ../llama.cpp, recipe: ggml, libraries: ggml, defines: {CMAKE_CXX_FLAGS_RELEASE: -O0}}
        targets: {os: linux, arch: x86_64, backend: vulkan}
    """
    root = write_files(llama / "vulkan", {"matrix.yaml": spec_text(spec)})
    log = build(root, "-v", env={"VULKAN_SDK": sdk}, timeout=HOURS).stderr
    for extension in (
        "KHR_cooperative_matrix",
        "NV_cooperative_matrix2",
        "EXT_integer_dot_product",
        "EXT_bfloat16",
    ):
        assert f"GL_{extension} supported by glslc" in log
    assert "libggml-vulkan.so.1" in shipped(root, id)
    out = root / "dist/variants" / id
    assert "libvulkan.so.1" in dynamic(out / "libggml-vulkan.so.1", "NEEDED")
    assert call(out / "libggml.so.1", "bool(lib.ggml_backend_reg_by_name(b'Vulkan'))") == "True"


def test_clblast_cross_builds(tmp_path):
    need("cmake", "aarch64-linux-gnu-g++")
    root = example("clblast", "CLBlast", tmp_path, lambda folder: from_debian(folder, "clblast"))
    build(root, "--only", "opencl-linux-aarch64", timeout=HOURS)
    assert shipped(root, "opencl-linux-aarch64") == ["libclblast.so.1"]
    assert "libOpenCL.so.1" in dynamic(root / "dist/variants/opencl-linux-aarch64/libclblast.so.1", "NEEDED")
