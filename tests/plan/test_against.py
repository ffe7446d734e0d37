import pytest

from nativeship.plan.against import differences
from tests.support.plans import plan_of, spec_text
from tests.support.tools import commit_all, nativeship, nativeship_json, write_files

SPEC = """
targets:
  - {os: android, abi: arm64-v8a, api: 28, backend: [cpu]}
  - {os: linux, arch: x86_64, glibc: 2.28}
devices: [pixel-4a]
packages:
  jars: {type: jar, coordinates: com.example:demo, main: {backend: cpu}}
  wheels: {type: wheel, variants: {backend: cpu}}
publish: {release: {to: [central, pypi]}}
"""
ANDROID, LINUX = "cpu-android-aarch64", "cpu-linux-x86_64"


def after(old, new):
    found = differences(plan_of(SPEC), plan_of(SPEC.replace(old, new)))
    return {(each.kind, each.change, each.name): (each.before, each.after, each.breaking) for each in found}


def test_an_added_backend_breaks_nothing():
    assert after("[cpu]", "[cpu, opencl]") == {
        ("variant", "added", "opencl-android-aarch64"): ("", "", False),
        ("file", "added", "demo-1.0.0-opencl-android-aarch64.jar"): ("", "", False),
        ("device", "backends gained", "pixel-4a"): ("cpu", "cpu, opencl", False),
    }


def test_a_removed_variant_is_missed_in_each_file_that_held_it():
    found = after("  - {os: linux, arch: x86_64, glibc: 2.28}\n", "")
    assert found.keys() == {
        ("variant", "removed", LINUX),
        ("file", "removed", "demo-1.0.0-linux-x86_64.jar"),
        ("file", "removed", "demo-1.0.0-py3-none-manylinux_2_28_x86_64.whl"),
        ("file", "variants lost", "demo-1.0.0.jar"),
    }


@pytest.mark.parametrize(
    ("old", "new", "key", "values"),
    [
        ("api: 28", "api: 30", ("variant", "floor raised", ANDROID), ("API 28", "API 30", True)),
        ("2.28", "2.5", ("variant", "floor lowered", LINUX), ("glibc 2.28", "glibc 2.5", False)),
        (
            "2.28",
            "2.28, baseline: x86-64-v3",
            ("variant", "floor raised", LINUX),
            ("x86-64", "x86-64-v3", True),
        ),
        ("api: 28", "api: 28, march: armv8.7-a", ("device", "lost", "pixel-4a"), ("cpu", "", True)),
        ("2.28", "2.28, id: penguin", ("variant", "renamed", "penguin"), (LINUX, "penguin", False)),
        (
            "2.28",
            "2.28, classifier: penguin",
            ("file", "renamed", "demo-1.0.0-penguin.jar"),
            ("demo-1.0.0-linux-x86_64.jar", "demo-1.0.0-penguin.jar", True),
        ),
        (
            "com.example",
            "org.example",
            ("file", "renamed", "demo-1.0.0.jar"),
            ("com.example:demo", "org.example:demo", True),
        ),
        (
            "[central, pypi]",
            "[pypi]",
            ("file", "destinations changed", "demo-1.0.0.jar"),
            ("central (release)", "nowhere", True),
        ),
    ],
)
def test_a_change_is_named_with_its_two_sides(old, new, key, values):
    assert after(old, new)[key] == values


def test_a_device_is_lost_even_if_it_leaves_the_list_too():
    dropped = SPEC.replace("devices: [pixel-4a]", "").replace("api: 28", "api: 28, baseline: armv8.7-a")
    assert ("device", "pixel-4a", "lost") in [
        each[:3] for each in differences(plan_of(SPEC), plan_of(dropped))
    ]


def test_the_command_compares_with_a_commit_from_any_folder_of_the_repository(tmp_path):
    commit_all(tmp_path)
    folder = write_files(tmp_path / "library", {"matrix.yaml": spec_text(SPEC)})
    assert {
        each["change"] for each in nativeship_json("plan", "--against", "HEAD", cwd=folder)["changes"]
    } == {"added"}
    commit_all(tmp_path)
    write_files(folder, {"matrix.yaml": spec_text(SPEC).replace("1.0.0", "2.0.0")})
    assert nativeship("plan", "--against", "main", cwd=folder).stdout.startswith("No change")
    write_files(folder, {"matrix.yaml": spec_text(SPEC.replace("api: 28", "api: 30"))})
    summary = nativeship("plan", "--against", "main", "--format", "markdown", cwd=folder).stdout
    assert f"| variant floor raised | {ANDROID} | API 28 | API 30 | yes |" in summary


@pytest.mark.parametrize("ref", ["no-such-branch", "--all"])
def test_an_unknown_ref_is_an_error(tmp_path, ref):
    commit_all(write_files(tmp_path, {"matrix.yaml": spec_text(SPEC)}))
    assert "unknown-ref" in nativeship("plan", f"--against={ref}", cwd=tmp_path, expect=1).stderr
