import pytest

from nativeship.buildsystems.cmake import CMakeSettings
from nativeship.plan.devices import coverage
from tests.support.plans import large_spec, plan_of
from tests.support.tools import nativeship_json, write_files


def ids(body):
    return [variant.id for variant in plan_of(body).variants]


def only(body):
    (variant,) = plan_of(body).variants
    return variant


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("{os: android, abi: armeabi-v7a, api: 28}", ["cpu-android-arm"]),
        ("{os: android, abi: x86, api: [24, 28]}", ["cpu-android-x86-api24", "cpu-android-x86-api28"]),
        ("{os: linux, arch: amd64, libc: [glibc, musl]}", ["cpu-linux-x86_64", "cpu-linux-x86_64-musl"]),
        ("{os: linux, arch: arm64, march: armv8.2a+dotprod}", ["cpu-linux-aarch64-armv8_2-a-dotprod"]),
        ("{os: linux, arch: x64, backend: cuda, axes: {sdk: 12.10}}", ["cuda-linux-x86_64-sdk12_10"]),
        ("{os: [linux, android], arch: x64, api: 28}", ["cpu-linux-x86_64", "cpu-android-x86_64"]),
        ("{os: [linux, macos], arch: s390x, exclude: {os: macos}}", ["cpu-linux-s390x"]),
        ("{os: linux, arch: x64, id: '{id}-old'}", ["cpu-linux-x86_64-old"]),
    ],
)
def test_ids(target, expected):
    assert ids(f"targets: {target}") == expected


def test_adding_an_entry_renames_no_variant():
    first = "targets:\n- {os: android, abi: x86, api: 24}\n"
    assert ids(first + "- {os: android, abi: x86, api: [28, 29]}")[:1] == ids(first)


def test_layers_merge_maps_append_lists_replace_scalars_and_clear_on_null():
    settings = only("""
        build: {defines: {A: build, B: build, C: build}, cflags: -a, ldflags: -x, test: a, generator: one}
        backends:
          parent: {extends: cuda, defines: {A: parent, D: parent}, cflags: -b}
          child: {extends: parent, defines: {A: "{backend}"}, cflags: -c}
        targets: {os: linux, arch: x86_64, backend: child, defines: {B: target}, cflags: -d, test: [c]}
        overrides:
          - {match: {backend: child}, defines: {C: null}, cflags: -e, ldflags: null, generator: two}
          - {match: {backend: parent}, generator: never}
        """).settings
    assert settings.defines == {"A": "child", "B": "target", "D": "parent"}
    assert settings.cflags == ("-a", "-b", "-c", "-d", "-e")
    assert (settings.ldflags, settings.test, settings.of(CMakeSettings).generator) == ((), ("c",), "two")


def test_a_backend_inherits_recipe_switches_and_the_spec_has_the_last_word():
    variant = only("""
        build: {recipe: ggml, defines: {GGML_NATIVE: null}}
        backends: {cuda13: {extends: cuda}}
        targets: {os: linux, arch: x86_64, backend: cuda13}
        """)
    assert variant.settings.defines["GGML_CUDA"] == "ON"
    assert "GGML_NATIVE" not in variant.settings.defines
    assert variant.builtin.name == "cuda"


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("{abi: x64}", ["cpu-android-x86_64"]),
        ("{arch: x64}", ["cpu-android-x86_64", "cpu-linux-x86_64"]),
        ("{api: '*'}", ["cpu-android-x86_64", "cpu-android-aarch64"]),
        ("{id: '*-linux-*', exclude: {arch: arm64}}", ["cpu-linux-x86_64"]),
        ("[{abi: arm64-v8a}, {libc: glibc, arch: aarch64}]", ["cpu-android-aarch64", "cpu-linux-aarch64"]),
    ],
)
def test_selectors(selector, expected):
    plan = plan_of(f"""
        targets: {{os: [android, linux], arch: [x86_64, aarch64]}}
        overrides: {{match: {selector}, generator: chosen}}
        """)
    assert [
        variant.id for variant in plan.variants if variant.settings.of(CMakeSettings).generator
    ] == expected


@pytest.mark.parametrize(
    ("written", "expanded"),
    [
        ("{name}-{version}-{abi}-{api}-{classifier}", "demo-1.0.0-arm64-v8a-28-android-aarch64"),
        ("{OS}/{ARCH}", "Droid-aarch64/aarch64"),
        ("{out}", "${NATIVESHIP_ROOT}/dist/variants/cpu-android-aarch64"),
        ("{{os}} {0}", "{os} {0}"),
        ("${os} ${{ format('{os}') }} $ORIGIN;a b", "${os} ${{ format('{os}') }} $ORIGIN;a b"),
    ],
)
def test_placeholders(written, expanded):
    variant = only(f"""
        names: {{OS: {{os: {{Android: "Droid-{{ARCH}}"}}}}, ARCH: {{arch: {{amd64: x86-64}}}}}}
        targets: {{os: android, abi: arm64-v8a, api: 28, defines: {{X: "{written}"}}}}
        """)
    assert variant.settings.defines["X"] == expanded


def test_shell_code_keeps_braces_that_are_no_placeholders():
    step = only("targets: {os: linux, arch: x64, after: [run: \"awk '{print}' {out}/x\"]}").settings.after[0]
    assert step["run"] == "awk '{print}' dist/variants/cpu-linux-x86_64/x"


def test_glibc_defaults_to_2_28_only_in_a_wheel_and_picks_an_image_no_newer():
    plan = plan_of("""
        targets: [{os: linux, arch: [x86_64, aarch64]}, {os: linux, arch: x86_64, backend: cuda, glibc: 2.30}]
        packages: {wheels: {type: wheel, variants: {arch: aarch64}}}
        """)
    assert [variant.minimum for variant in plan.variants] == [None, "2.28", "2.30"]
    assert plan.variants[0].container is None
    assert "manylinux_2_28_x86_64@sha256:" in plan.variants[2].container


def test_each_device_gets_the_best_that_it_can_run():
    plan = plan_of("""
        targets:
          - {os: android, abi: arm64-v8a, march: [baseline, armv8.2-a+dotprod, armv8.7-a, armv9-a]}
          - {os: android, abi: armeabi-v7a, api: 21}
        devices: [cortex-a53, pixel-4a, pixel-8, galaxy-s24, nexus-5,
          {name: kiosk, abi: arm64, features: armv8.4-a}]
        """)
    best = [each.variants[0] for each in coverage(plan)]
    marches = ["baseline", "armv8.2-a+dotprod", "armv9-a", "armv8.7-a", "baseline", "armv8.2-a+dotprod"]
    assert [variant.march for variant in best] == marches
    assert best[4].abi == "armeabi-v7a"


def test_the_json_of_a_large_spec(tmp_path):
    plan = nativeship_json("plan", "-C", write_files(tmp_path, {"matrix.yaml": large_spec("phones")}))
    assert len(plan["variants"]) == 11
    axes = {"os": "android", "arch": "aarch64", "api": 28, "march": "baseline", "backend": "opencl"}
    assert plan["variants"][1].items() >= {"id": "opencl-android-aarch64", **axes}.items()
    assert len({variant["fingerprint"] for variant in plan["variants"]}) == 11
    files = {file["name"]: file["variants"] for file in plan["files"]}
    assert files["murmur-2.3.0-opencl-android-aarch64.jar"] == ["opencl-android-aarch64"]
    assert files["murmur-2.3.0-py3-none-android_28_arm64_v8a.whl"] == ["cpu-android-aarch64"]


def test_a_define_is_one_define_with_or_without_its_type():
    (variant,) = plan_of("""
        build: {defines: {"A:BOOL": ON, B: 1}}
        targets: {os: linux, arch: x64, defines: {A: null, "B:STRING": 2}}
        """).variants
    assert variant.settings.defines == {"B:STRING": "2"}


def test_the_build_folder_is_absolute_in_settings_through_an_own_name_too():
    (variant,) = plan_of("""
        names: {GEN: {os: {linux: "{build}/gen"}}}
        targets: {os: linux, arch: x64, defines: {A: "{GEN}", B: "{build}/gen"}}
        """).variants
    assert variant.settings.defines["A"] == variant.settings.defines["B"]
