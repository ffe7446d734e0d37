"""The demo's library gives the right sum on each path. PoCL and lavapipe run the GPU kernels."""

from pathlib import Path

import pytest

from tests.support.builds import build, call, copy_of_demo, on_x86_linux
from tests.support.tools import need, run

pytestmark = on_x86_linux
LEFT = [(7 * n) % 256 - 128 for n in range(1001)]
RIGHT = [(13 * n + 5) % 256 - 128 for n in range(1001)]
EXPECTED = sum(a * b for a, b in zip(LEFT, RIGHT, strict=True))


@pytest.mark.parametrize(
    ("id", "backend", "has_device"),
    [
        ("cpu-linux-x86_64", "cpu", 0),
        ("cpu-linux-x86_64-x86-64-v3", "cpu-avx2", 0),
        ("opencl-linux-x86_64", "opencl", 1),
        ("vulkan-linux-x86_64", "vulkan", 1),
    ],
)
def test_on_this_machine(tmp_path, id, backend, has_device):
    need("cmake", "glslc")
    if backend == "cpu-avx2" and "avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("needs AVX2")
    build(copy_of_demo(tmp_path), "--only", id)
    left, right = (bytes(value % 256 for value in values) for values in (LEFT, RIGHT))
    asked = (
        f"lib.dotq_dot({left}, {right}, ctypes.c_size_t(1001)), text(lib.dotq_backend), lib.dotq_has_device()"
    )
    assert call(tmp_path / f"dist/variants/{id}/libdotq.so", asked) == f"{EXPECTED} {backend} {has_device}"


def test_dotprod_under_qemu(tmp_path):
    compiler, id = need("aarch64-linux-gnu-gcc", "qemu-aarch64"), "cpu-linux-aarch64-armv8_2-a-dotprod"
    build(copy_of_demo(tmp_path), "--only", id)
    (tmp_path / "main.c").write_text(
        "#include <dotq.h>\n#include <stdio.h>\n"
        f"int8_t a[] = {{{str(LEFT)[1:-1]}}}, b[] = {{{str(RIGHT)[1:-1]}}};\n"
        'int main(void) { printf("%d %s", dotq_dot(a, b, sizeof a), dotq_backend()); }'
    )
    run(compiler, "main.c", "-Iexamples/dotq/include", f"-Ldist/variants/{id}", "-ldotq", cwd=tmp_path)
    qemu = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-E", f"LD_LIBRARY_PATH=dist/variants/{id}"]
    assert run(*qemu, "-cpu", "cortex-a76", "a.out", cwd=tmp_path).stdout == f"{EXPECTED} cpu-dotprod"
