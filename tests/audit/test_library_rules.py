import pytest

from tests.support.binaries import android, calling, defining, dll, elf, findings, macho, only_error, zipped

OPENS_OPENCL = 'const char *names[] = {"libOpenCL.so", "clGetPlatformIDs"};'


def needing(folder, name, make=android, source="int answer;"):
    """A library, and the one that it needs, which lies in another folder."""
    needed = make(folder / "elsewhere" / name, source=source)
    return make(folder / "libdemo.so", ldflags=[needed]), needed


def dll_needing(folder, name):
    other = dll(folder / "elsewhere" / name, source=defining("other"), exports=["other"])
    return dll(folder / "demo.dll", source=calling("other"), ldflags=[other.with_suffix(".lib")], exports=[])


@pytest.mark.parametrize(
    ("name", "make"),
    [("libomp.so", android), ("libc++_shared.so", android), ("libcudart.so.12", elf), ("libgomp.so.1", elf)],
)
def test_a_needed_library_is_neither_shipped_nor_external(tmp_path, name, make):
    library, needed = needing(tmp_path, name, make)
    assert f"needs {name}," in only_error("missing-library", library).message
    assert findings(library, needed) == []
    assert findings(library, external=(name,)) == []
    assert findings(library, external=(name.partition(".")[0],)) == []
    needed.rename(tmp_path / name)
    assert findings(library) == []


def test_a_library_for_another_abi_does_not_count_as_shipped(tmp_path):
    library, _ = needing(tmp_path, "libomp.so")
    members = {
        "jni/arm64-v8a/libdemo.so": library,
        "jni/x86_64/libomp.so": android(tmp_path / "o.so", "x86_64"),
    }
    only_error("missing-library", zipped(tmp_path / "demo.aar", members))


def test_nor_does_one_in_the_folder_of_another_variant(tmp_path):
    needing(tmp_path / "cpu-android-aarch64", "libomp.so")[1].unlink()
    android(tmp_path / "cpu-android-aarch64-armv8_7-a/libomp.so")
    only_error("missing-library", tmp_path)


def test_a_renamed_library_answers_to_its_soname(tmp_path):
    library, needed = needing(tmp_path, "libggml.so")
    members = {"lib/arm64-v8a/libdemo.so": library, "lib/arm64-v8a/libggml-cpu-android-aarch64.so": needed}
    assert findings(zipped(tmp_path / "demo.jar", members)) == []


def test_an_app_gets_only_the_libraries_in_jni(tmp_path):
    library, needed = needing(tmp_path, "libomp.so")
    members = {"jni/arm64-v8a/libdemo.so": library, "assets/libomp.so": needed}
    only_error("missing-library", zipped(tmp_path / "demo.aar", members))


@pytest.mark.parametrize(
    ("name", "requirement", "severity"),
    [
        ("libcudart.so.12", "nvidia-cuda-runtime-cu12>=12.1", "warning"),
        ("libcudart.so.12", "nvidia-cuda-runtime-cu12; extra == 'gpu'", "error"),
        ("libcudart.so.12", "numpy", "error"),
        ("libgomp.so.1", "gomp", "error"),
    ],
)
def test_a_wheel_may_get_a_library_from_its_dependencies(tmp_path, name, requirement, severity):
    members = {
        "libdemo.so": needing(tmp_path, name, elf)[0],
        "d-1.dist-info/METADATA": f"Requires-Dist: {requirement}\n",
    }
    (finding,) = findings(zipped(tmp_path / "d-1-py3-none-manylinux_2_28_aarch64.whl", members))
    assert (finding.rule, finding.severity) == ("missing-library", severity)


def test_macos_needs(tmp_path):
    system = macho(tmp_path / "system/libc++.dylib", install_name="/usr/lib/libc++.1.dylib")
    own = macho(tmp_path / "own/libown.dylib")
    brewed = macho(tmp_path / "brew/libomp.dylib", install_name="/opt/homebrew/lib/libomp.dylib")
    assert findings(macho(tmp_path / "liba.dylib", ldflags=[system, own]), own) == []
    finding = only_error("missing-library", macho(tmp_path / "libb.dylib", ldflags=[brewed]))
    assert "/opt/homebrew/lib/libomp.dylib" in finding.message


@pytest.mark.parametrize("name", ["KERNEL32.dll", "VCRUNTIME140_1.dll", "MSVCP140.dll", "VCOMP140.dll"])
def test_windows_supplies_its_own_and_the_release_runtime(tmp_path, name):
    assert findings(dll_needing(tmp_path, name)) == []


def test_windows_does_not_supply_the_runtime_of_mingw(tmp_path):
    assert "-static" in only_error("missing-library", dll_needing(tmp_path, "libwinpthread-1.dll")).help


@pytest.mark.parametrize(
    "name", ["ucrtbased.dll", "VCRUNTIME140D.dll", "VCRUNTIME140_1D.dll", "MSVCP140D.dll"]
)
def test_a_debug_runtime(tmp_path, name):
    assert name in only_error("debug-runtime", dll_needing(tmp_path, name)).message


def test_a_versioned_name_on_android(tmp_path):
    library, needed = needing(tmp_path, "libfoo.so.1")
    assert "needs libfoo.so.1" in only_error("library-name", library).message
    assert [finding.rule for finding in findings(library, needed)] == ["library-name"] * 2
    assert findings(*needing(tmp_path, "libfoo.so.1", elf)) == []


@pytest.mark.parametrize(
    ("name", "make"), [("libOpenCL.so", android), ("libcuda.so.1", elf), ("liblog.so", android)]
)
def test_what_the_device_supplies_may_be_needed_but_not_shipped(tmp_path, name, make):
    library, driver = needing(tmp_path, name, make)
    assert findings(library) == []
    assert only_error("bundled-driver", library, driver).message.startswith(f"{name} is shipped")


def test_windows_may_ship_the_vulkan_loader(tmp_path):
    assert findings(dll(tmp_path / "vulkan-1.dll")) == []


@pytest.mark.parametrize(
    "source", ['const char *variable = "OCL_ICD_FILENAMES";', defining("clGetPlatformIDs")]
)
def test_the_icd_loader_linked_statically_on_android(tmp_path, source):
    assert "ICD loader" in only_error("bundled-driver", android(tmp_path / "liba.so", source=source)).message
    assert findings(elf(tmp_path / "libb.so", source=source), os="linux") == []


def test_a_wrapper_that_opens_the_driver_is_no_loader(tmp_path):
    assert findings(android(tmp_path / "liba.so", source=defining("clGetPlatformIDs") + OPENS_OPENCL)) == []


def test_a_gpu_variant_with_no_trace_of_its_backend(tmp_path):
    jar, cpu = tmp_path / "demo-1.0-opencl-android-aarch64.jar", android(tmp_path / "libcpu.so")
    assert "no trace of OpenCL" in only_error("backend-missing", zipped(jar, {"libcpu.so": cpu})).message
    opens = android(tmp_path / "libopens.so", source=OPENS_OPENCL)
    links, _ = needing(tmp_path, "libOpenCL.so")
    for gpu in (opens, links):
        assert findings(zipped(jar, {"libcpu.so": cpu, "libgpu.so": gpu})) == []
    only_error("backend-missing", opens, backend="vulkan")


def test_a_package_for_a_platform_with_no_binary(tmp_path):
    only_error("no-binary", zipped(tmp_path / "demo-1.0-linux-x86_64.jar", {"README": "empty"}))
    sources = zipped(tmp_path / "demo-1.0-sources.jar", {"Demo.class": b"\xca\xfe\xba\xbe\0\0\0\x34"})
    assert findings(sources, elf(tmp_path / "libdemo.so")) == []
