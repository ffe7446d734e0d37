import pytest

from nativeship.core.findings import Failure
from nativeship.packagetypes.jvm.names import java_package
from nativeship.plan.files import narrowed
from tests.support.plans import plan_of

PHONES = """
targets:
  - {os: android, abi: arm64-v8a, api: 28, backend: [cpu, opencl]}
  - {os: linux, arch: x86_64, backend: [cpu, opencl]}
build: {libraries: demo}
packages:
"""


def paths(plan, name):
    (file,) = (file for file in plan.files if file.key == name)
    return [member.path_of("libdemo.so") for member in file.members]


def refusal(body):
    with pytest.raises(Failure) as caught:
        plan_of(body)
    return caught.value.findings[0]


def test_android_libraries_lie_where_an_app_s_build_takes_them():
    plan = plan_of(PHONES + "  jars: {type: jar, coordinates: a:demo, main: {backend: cpu}}")
    assert paths(plan, "demo-1.0.0.jar") == [
        "lib/arm64-v8a/libdemo.so",
        "native/demo/cpu-linux-x86_64/libdemo.so",
    ]
    assert paths(plan, "demo-1.0.0-opencl-android-aarch64.jar") == ["lib/arm64-v8a/libdemo.so"]


@pytest.mark.parametrize(
    ("keys", "name", "folder"),
    [
        ("type: jar, loader: true", "demo-1.0.0-opencl-android-aarch64.jar", "lib"),
        ("type: jar, main: {os: android}", "demo-1.0.0.jar", "lib"),
        ("type: aar, loader: true", "demo-1.0.0.aar", "jni"),
    ],
)
def test_variants_that_meet_in_an_apk_have_their_own_names(keys, name, folder):
    plan = plan_of(PHONES + f"  it: {{coordinates: a:demo, {keys}}}")
    assert paths(plan, name)[-1] == f"{folder}/arm64-v8a/libdemo-opencl-android-aarch64.so"


@pytest.mark.parametrize(
    ("source", "package"), [("py/other", "other"), ("python", "my_demo"), ("py/pyproject.toml", "my_demo")]
)
def test_libraries_lie_in_the_python_package(source, package):
    keys = f"distribution: My.Demo, from: {source}, variants: {{id: cpu-linux-*}}"
    plan = plan_of(PHONES + f"  wheels: {{type: wheel, {keys}}}")
    name = "my_demo-1.0.0-py3-none-manylinux_2_28_x86_64.whl"
    assert paths(plan, name) == [f"{package}/native/cpu-linux-x86_64/libdemo.so"]


@pytest.mark.parametrize(
    ("target", "tag"),
    [
        ("os: android, abi: armeabi-v7a, api: 21", "android_21_armeabi_v7a"),
        ("os: linux, arch: arm64, glibc: 2.17", "manylinux_2_17_aarch64"),
        ("os: linux, arch: x86, libc: musl", "musllinux_1_2_i686"),
        ("os: macos, arch: x86_64, macos: 10.13", "macosx_10_13_x86_64"),
        ("os: macos, arch: arm64, macos: 13.3", "macosx_14_0_arm64"),
        ("os: macos, arch: arm64, macos: 15.1", "macosx_26_0_arm64"),
        ("os: windows, arch: x86", "win32"),
    ],
)
def test_a_wheel_s_tag_is_true(target, tag):
    plan = plan_of(f"targets: {{{target}}}\npackages: {{wheels: {{type: wheel}}}}")
    assert plan.files[0].name == f"demo-1.0.0-py3-none-{tag}.whl"


def test_a_newer_wheel_holds_the_builds_that_its_loader_falls_back_to():
    plan = plan_of("""
        targets:
          - {os: linux, arch: [x86_64, aarch64], glibc: 2.17}
          - {os: linux, arch: x86_64, march: x86-64-v3}
        packages: {wheels: {type: wheel, loader: true}}
    """)
    assert {file.platform_tag: [each.march for each in file.variants] for file in plan.files[:3]} == {
        "manylinux_2_17_x86_64": ["baseline"],
        "manylinux_2_17_aarch64": ["baseline"],
        "manylinux_2_28_x86_64": ["x86-64-v3", "baseline"],
    }


def test_two_backends_cannot_give_one_wheel():
    finding = refusal(PHONES + "  wheels: {type: wheel}")
    assert "cpu-android-aarch64 and opencl-android-aarch64 give one wheel" in finding.message


def test_channels_tell_wheels_of_one_name_apart():
    plan = plan_of(PHONES + "  wheels: {type: wheel, from: demo, channel: '{backend}'}")
    keys = [file.key for file in plan.files]
    assert "opencl/demo-1.0.0-py3-none-android_28_arm64_v8a.whl" in keys
    assert keys[-4:] == [
        "cpu/demo-1.0.0.cdx.json",
        "cpu/SHA256SUMS",
        "opencl/demo-1.0.0.cdx.json",
        "opencl/SHA256SUMS",
    ]


@pytest.mark.parametrize(
    ("keys", "path"), [("from: py/demo", "demo/__init__.py"), ("path: demo/lib", "demo/lib/libdemo.so")]
)
def test_an_installed_path_belongs_to_one_distribution(keys, path):
    finding = refusal(PHONES + f"  wheels: {{type: wheel, distribution: 'demo-{{backend}}', {keys}}}")
    assert f"demo-cpu and demo-opencl all install {path}" in finding.message
    assert finding.places[0].line == 8


def test_distributions_for_different_systems_may_share_paths():
    keys = "distribution: 'demo-{os}', from: py/demo, variants: {backend: cpu}"
    assert len(plan_of(PHONES + f"  wheels: {{type: wheel, {keys}}}").files) == 4


def test_builds_cannot_share_a_path_in_a_jar():
    finding = refusal("""
        targets: {os: macos, arch: arm64, axes: {sdk: [14, 15, 26]}}
        packages: {jars: {type: jar, coordinates: a:demo, main: {os: macos}, path: "{os}/{arch}"}}
    """)
    assert finding.rule == "duplicate-path"
    assert all(f"cpu-macos-aarch64-sdk{sdk}" in finding.message for sdk in (14, 15, 26))


def test_a_coordinate_cannot_be_split_over_channels():
    assert "only one POM" in refusal(PHONES + "  j: {type: jar, coordinates: a:b, channel: '{os}'}").message


def test_narrowing_keeps_only_files_with_something_in_them():
    plan = plan_of(
        PHONES
        + "  jars: {type: jar, coordinates: a:demo, main: {backend: cpu}}\n"
        + "  android: {type: aar, coordinates: 'a:demo-{backend}'}\n"
        + "  downloads: {type: archive}\n"
    )
    left_out = [variant.id for variant in plan.variants if variant.id != "opencl-linux-x86_64"]
    assert [
        file.name.removeprefix("demo-1.0.0") for file in narrowed(plan, left_out, ["downloads"]).files
    ] == [
        *(
            ".jar",
            ".pom",
            "-sources.jar",
            "-javadoc.jar",
            "-opencl-linux-x86_64.jar",
            ".cdx.json",
            "SHA256SUMS",
        )
    ]
    assert narrowed(plan, (), ()).files == plan.files


def test_java_packages_are_valid():
    assert java_package("io.github.My-Org", "native", "3d") == "io.github.my_org.native_._3d"


def test_an_android_library_leaves_its_subfolder():
    plan = plan_of("targets: {os: android, abi: x86}\npackages: {a: {type: aar, coordinates: 'a.b:c'}}")
    assert plan.files[0].members[0].path_of("lib/libc.so") == "jni/x86/libc.so"
