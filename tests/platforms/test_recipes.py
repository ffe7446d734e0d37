"""What the ggml recipe sets for the targets that cannot be built here."""

import pytest

from tests.support.plans import plan_of


def settings_of(target):
    spec = f"build: {{recipe: ggml}}\nbackends: {{rocm: {{}}, sycl: {{}}}}\ntargets: {{{target}}}"
    return plan_of(spec).variants[0].settings


@pytest.mark.parametrize(
    ("define", "value", "with_it", "without_it"),
    [
        ("GGML_BLAS", "OFF", "os: macos, arch: aarch64", "os: macos, arch: aarch64, macos: 13.3"),
        ("GGML_BLAS", "OFF", "os: macos, arch: x86_64, macos: 13", "os: macos, arch: x86_64, macos: 14"),
        ("GGML_OPENMP", "OFF", "os: windows, arch: x86_64", "os: linux, arch: x86_64"),
        ("GGML_LLAMAFILE", "OFF", "os: android, arch: arm", "os: android, arch: aarch64"),
        ("GGML_HIP", "ON", "os: linux, arch: x86_64, backend: rocm", "os: linux, arch: x86_64"),
        ("GGML_SYCL", "ON", "os: linux, arch: x86_64, backend: sycl", "os: linux, arch: x86_64"),
    ],
)
def test_a_define_is_set_only_where_it_is_needed(define, value, with_it, without_it):
    assert settings_of(with_it).defines[define] == value
    assert define not in settings_of(without_it).defines


def test_windows_on_arm_gets_clang_cl_unless_the_spec_names_a_compiler():
    assert settings_of("os: windows, arch: aarch64").env["CXX"] == "clang-cl"
    assert settings_of("os: windows, arch: aarch64, env: {CXX: clang++}").env["CXX"] == "clang++"
    assert "CXX" not in settings_of("os: windows, arch: x86_64").env


def test_cuda_gets_six_hours():
    assert settings_of("os: linux, arch: x86_64, backend: cuda").timeout_minutes == 360
    assert settings_of("os: linux, arch: x86_64").timeout_minutes == 90
