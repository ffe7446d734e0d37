"""Each fault beside its correct twin: `«faulty|correct»` marks where they differ."""

import re

import pytest

from nativeship.check.spec import RULES
from tests.support.plans import findings_of, large_spec
from tests.support.tools import nativeship, nativeship_json, write_files

ZIP = "\npackages: {zips: {type: archive}}"
ARM = "targets: {os: android, abi: arm64-v8a, "
LINUX = "targets: {os: linux, arch: x86_64, "
AAR = "\npackages: {app: {type: aar, coordinates: 'a.b:c', "

CASES = [
    ("device-unsupported", "pixel-4a, pixel-6", ARM + "march: «armv8.7-a|[armv8.7-a, baseline]»}" + ZIP),
    ("device-unsupported", "i8mm", ARM + "march: armv8.7a, baseline: «armv8.2-a|armv8.7-a»}" + ZIP),
    ("device-unsupported", "i8mm", ARM + "march: armv8.7-a}\ndevices: «pixel-4a|galaxy-s24»" + ZIP),
    ("device-unsupported", "fp16", ARM + "march: «armv8-a+fp16|armv8-a+crc»}\ndevices: cortex-a53" + ZIP),
    ("device-unsupported", "sve2", ARM + "march: «armv9-a|armv8.7-a»}\ndevices: snapdragon-8-elite" + ZIP),
    ("device-unsupported", "sve2", ARM + "march: armv9-a}\ndevices: «galaxy-s24|exynos-2400»" + ZIP),
    ("device-unsupported", "dotprod", ARM + "baseline: armv8.4-a}\ndevices: «pixel-3|pixel-8»" + ZIP),
    ("device-unsupported", "x86_64", ARM + "api: 28}\ndevices: «magic-leap-2|pixel-6»" + ZIP),
    ("device-unsupported", "API 30", "targets: {os: android, abi: x86_64, api: «30|29»}\ndevices: magic-leap-2" + ZIP),
    ("device-unsupported", "c-1.0.0.aar", ARM + "march: [baseline, armv8.7-a]}\ndevices: pixel-6" + AAR + "variants: {march: «armv8.7a|baseline»}}, zips: {type: archive}}"),
    ("device-unsupported", "in a wheel", ARM + "march: [baseline, armv9-a]}\npackages: {w: {type: wheel, variants: {march: «armv9-a|'*'»}}, z: {type: archive}}"),
    ("device-unsupported", "avx2", LINUX + "«march|baseline»: x86-64-v3}" + ZIP),
    ("march-native", "SIGILL", LINUX + "march: «native|baseline»}" + ZIP),
    ("march-invalid", "x86_64", ARM + "march: [baseline, «x86-64-v3|armv8.7a»]}" + ZIP),
    ("duplicate-id", "armv8_7-a", ARM + "march: [baseline, armv8.7-a, «armv8.7a|armv8.6a»]}" + ZIP),
    ("march-in-flags", "native", LINUX + "cflags: «-march=native|-mtune=native»}" + ZIP),
    ("march-in-flags", "native", LINUX + "env: {CFLAGS: -O2 «-march=native|-march=x86-64»}}" + ZIP),
    ("march-in-flags", "GGML_NATIVE", LINUX + "recipe: ggml, defines: {GGML_NATIVE: «ON|OFF»}}" + ZIP),
    ("march-in-flags", "GGML_NATIVE", "targets: [{os: linux, arch: x64}, {os: linux, arch: arm64, defines: {GGML_NATIVE: ON}, publish: «true|false»}]" + ZIP),
    ("march-in-flags", "avx2", LINUX + "cflags: -mavx2, dispatch: «[]|avx2»}" + ZIP),
    ("march-in-flags", "bf16", ARM + "recipe: ggml, defines: {GGML_CPU_ARM_ARCH: «armv8.7a|armv8-a»}}" + ZIP),
    ("march-in-flags", "avx2", LINUX + "recipe: ggml, defines: {GGML_AVX2: «ON|OFF»}}" + ZIP),
    ("march-in-flags", "avx2", "targets: {os: windows, arch: x64, cflags: /arch:«AVX2|SSE2»}" + ZIP),
    ("march-in-flags", "native", LINUX + "command: [make, CFLAGS=«-march=native|-O2»]}" + ZIP),
    ("march-in-flags", "GGML_NATIVE", LINUX + "command: [./make, -DGGML_NATIVE=«ON|OFF»]}" + ZIP),
    ("march-in-flags", "may allow", ARM + "cflags: -m«cpu|tune»=cortex-a76}" + ZIP),
    ("device-unsupported", "dotprod", ARM + "march: armv8.2-a+dotprod}\ndevices: {name: k, abi: arm64, features: «crc|dotprod»}" + ZIP),
    ("define-misspelt", "ANDROID_STL", ARM + "defines: {«ANDRIOD|ANDROID»_STL: c++_shared}}" + ZIP),
    ("flags-as-one", "comma", LINUX + "ldflags: [«-Wl,-z,now|'-Wl,-z,now'»]}" + ZIP),
    ("flags-as-one", "EXTRA_ARGS", LINUX + "defines: {EXTRA_ARGS: «x|-g» -DA=1 -DB=2}}" + ZIP),
    ("dispatch-unknown", "axv*", ARM + "dispatch: [armv8.2-a+dotprod, '«axv|avx»*']}" + ZIP),
    ("api-level", "API 24", ARM + "backend: vulkan, api: «23|24»}" + ZIP),
    ("api-level", "API 28", ARM + "backend: vulkan, recipe: ggml, api: «27|28»}" + ZIP),
    ("api-level", "API 28", ARM + "backend: vk, recipe: ggml, api: «24|28»}\nbackends: {vk: {extends: vulkan}}" + ZIP),
    ("api-level", "libaaudio.so", ARM + "ldflags: -laaudio, api: «24|26»}" + ZIP),
    ("api-level", "API 21", "targets: {os: android, abi: x86, api: 19, ndk: «r27d|r25c»}" + ZIP),
    ("api-level", "API 36", ARM + "api: 36, ndk: «r27|r30»}" + ZIP),
    ("host-library", "vulkan-1.lib", ARM + "defines: {Vulkan_LIBRARY: «'C:/VulkanSDK/Lib/vulkan-1.lib'|libs/libvulkan.so»}}" + ZIP),
    ("host-library", "OpenCL_LIBRARY", ARM + "defines: {OpenCL_LIBRARY: /usr/«lib/x86_64-linux-gnu|local/lib/android/ndk»/libOpenCL.so}}" + ZIP),
    ("host-library", "VULKAN_SDK", ARM + "defines: {«Vulkan_LIBRARY|Vulkan_INCLUDE_DIR»: '${VULKAN_SDK}/x'}}" + ZIP),
    ("define-misspelt", "CMAKE_ANDROID_STL_TYPE", ARM + "defines: {CMAKE_«ANDRFOID|ANDROID»_STL_TYPE: c++_shared}}" + ZIP),
    ("define-misspelt", "CMAKE_CXX_FLAGS", LINUX + "defines: {CMAKE_«CXX_FLAG|HIP_FLAGS»: -g}}" + ZIP),
    ("define-misspelt", "BUILD_SHARED_LIBS", LINUX + "defines: {«BUILD_SHARED_LIB|BUILD_TESTS»: ON}}" + ZIP),
    ("define-conflict", "no current NDK", ARM + "defines: {ANDROID_STL: «gnustl_static|c++_shared»}}" + ZIP),
    ("define-conflict", "api: 24", ARM + "defines: {ANDROID_PLATFORM: android-«28|24»}}" + ZIP),
    ("flags-as-one", "-D", LINUX + "defines: {«MODE|CMAKE_C_FLAGS»: x -DA=1 -DB=2}}" + ZIP),
    ("flags-as-one", "one argument", LINUX + "cflags: [«-O2 -g|'-DSEP=\"a -b\"'»]}" + ZIP),
    ("flags-as-one", "one argument", LINUX + "command: «make all|[make, all]»}" + ZIP),
    ("min-sdk", "API 24", ARM + "api: 24}" + AAR + "min-sdk: «21|24»}}"),
    ("backend-no-effect", "`npu`", LINUX + "backend: [cpu, npu]}\nbackends: {npu: {«external: npu|cflags: -DNPU»}}" + ZIP),
    ("backend-no-effect", "`npu`", LINUX + "backend: npu, «glibc: 2.28|defines: {NPU: ON}»}\nbackends: {npu: }" + ZIP),
    ("backend-no-effect", "`npu`", LINUX + "backend: [cpu, npu], env: {B: '«{build}|{backend}»'}}\nbackends: {npu: }" + ZIP),
    ("backend-no-effect", "`opencl`", LINUX + "backend: [cpu, opencl], recipe: «null|ggml»}" + ZIP),
    ("backend-no-effect", "GGML_VULKAN", LINUX + "backend: vulkan, recipe: ggml, defines: {GGML_VULKAN: «OFF|ON»}}" + ZIP),
    ("backend-no-effect", "`GGML_CUDA", LINUX + "backend: cuda, recipe: ggml, defines: {«GGML_|»CUDA: OFF}}" + ZIP),
    ("backend-no-effect", "`OPENCL", LINUX + "backend: opencl, recipe: clblast, defines: {«|GGML_»OPENCL: OFF}}" + ZIP),
    ("duplicate-file", "opencl-linux-x86_64", LINUX + "recipe: ggml, backend: [cpu, opencl]}\npackages: {w: {type: wheel, distribution: '«x|x-{backend}»'}}"),
    ("duplicate-path", "metal-macos-aarch64", "targets: {os: macos, arch: arm64, recipe: ggml, backend: [cpu, metal]}\npackages: {j: {type: jar, coordinates: 'a:b', main: {}, path: '{«os|id»}'}}"),
    ("variant-unpackaged", "cpu-linux-x86_64", "targets: {os: [«linux, |»android], arch: x86_64}" + AAR + "}}"),
    ("package-undelivered", "`zips`", LINUX + "}" + ZIP + "\npublish: {release: {to: «central|github»}}"),
    ("package-undelivered", "`w`", LINUX + "}\npackages: {w: {type: wheel, to: «testpypi|local»}}\npublish: {release: {to: pypi}}"),
    ("destination-clash", "`pypi`", LINUX + "recipe: ggml, backend: [cpu, cuda]}\npackages: {w: {type: wheel, channel: '{backend}'}}\npublish: {release: {to: «pypi|pages»}}"),
    ("selector-unmatched", "os: windows", LINUX + "}\noverrides: {match: {os: «windows|linux»}, cflags: -g}" + ZIP),
    ("selector-unmatched", "this selector", "targets: [{os: linux, arch: x64}, {os: macos, arch: arm64}]\noverrides: {match: {os: macos, arch: «x64|arm64»}}" + ZIP),
    ("selector-unmatched", "opnecl", LINUX + "}\noverrides: {match: {backend: [cpu, «opnecl|opencl»]}}" + ZIP),
    ("selector-unmatched", "`app`", "targets: {os: «linux|android», arch: x64}" + AAR + "}, zips: {type: archive}}"),
    ("pypi-platform", "freebsd_14_0", "targets: {os: freebsd, arch: x86_64}\npackages: {w: {type: wheel}}\npublish: {release: {to: «pypi|pages»}}"),
    ("platform-mismatch", "Metal", LINUX + "backend: «metal|cuda»}" + ZIP),
    ("platform-mismatch", "zig", ARM + "toolchain: «zig|ndk»}" + ZIP),
    ("dispatch-unknown", "dotprd", ARM + "dispatch: [avx2, «dotprd|dotprod»]}" + ZIP),
]  # fmt: skip


def twin(body, side):
    return re.sub(r"«(.*?)\|(.*?)»", lambda marked: marked[side], body)


@pytest.mark.parametrize(("rule", "says", "body"), CASES, ids=[f"{case[0]}: {case[1]}" for case in CASES])
def test_the_fault_is_found_and_its_twin_passes(rule, says, body):
    findings = findings_of(twin(body, 1))
    assert {finding.rule for finding in findings} == {rule}
    assert says in findings[0].message
    assert findings[0].places[0].file == "matrix.yaml"
    assert findings[0].help
    assert findings_of(twin(body, 2)) == []


def test_central_needs_the_projects_credits(tmp_path):
    write_files(tmp_path, {"matrix.yaml": large_spec("phones").replace("  license: Apache-2.0\n", "")})
    findings = nativeship_json("check", "-C", tmp_path, expect=1)["findings"]
    assert [each["message"] for each in findings if each["rule"] == "central-metadata"] == [
        "Maven Central refuses a POM without `license`"
    ]


def test_every_rule_has_a_case():
    assert {rule.RULE for rule in RULES} - {case[0] for case in CASES} == {"central-metadata"}


@pytest.mark.parametrize("name", ["phones", "many"])
def test_large_correct_specs_have_no_findings(tmp_path, name):
    nativeship("generate", "-C", write_files(tmp_path, {"matrix.yaml": large_spec(name)}))
    assert nativeship_json("check", "-C", tmp_path)["findings"] == []
