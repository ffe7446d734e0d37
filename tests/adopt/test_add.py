import pytest

from nativeship.adopt.add import plan_addition
from nativeship.core.findings import Failure
from tests.support.plans import HEADER, large_spec
from tests.support.tools import nativeship, write_files

OPENCL = {"os": ["android"], "abi": ["arm64-v8a"], "backend": ["opencl"]}
REST = "\n# Zips.\npackages:   {zips: {type: archive}}\n"


def added(root, targets, axes=OPENCL):
    write_files(root, {"matrix.yaml": HEADER + targets + REST})
    return plan_addition(root, axes).new_text.removeprefix(HEADER).removesuffix(REST)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "targets:\n- { os: macos,  arch: x64, macos: 11.0 }  # é\n- {os: android, abi: arm64}\n",
            "targets:\n- { os: macos,  arch: x64, macos: 11.0 }  # é\n"
            "- {os: android, abi: arm64, backend: [cpu, opencl]}\n",
        ),
        (
            "targets:\n    - os: android\n      backend:\n          - cpu  # first\n      abi: arm64\n",
            "targets:\n    - os: android\n      backend:\n          - cpu  # first\n"
            "          - opencl\n      abi: arm64\n",
        ),
        (
            "targets:\n  - {os: android, abi: arm64-v8a, backend: 'cpu'}\n",
            "targets:\n  - {os: android, abi: arm64-v8a, backend: [cpu, opencl]}\n",
        ),
        (
            "targets:\n  - os: android\n    abi: arm64-v8a  # phones\n",
            "targets:\n  - os: android\n    abi: arm64-v8a  # phones\n    backend: [cpu, opencl]\n",
        ),
        (
            "targets:\n - {os: android, abi: [arm64-v8a, x86], api: 29}\n",
            "targets:\n - {os: android, abi: [arm64-v8a, x86], api: 29}\n"
            " - {os: android, abi: arm64-v8a, backend: opencl, api: 29}\n",
        ),
        (
            "targets: [{os: linux, arch: x64}]\n",
            "targets: [{os: linux, arch: x64}, {os: android, abi: arm64-v8a, backend: opencl}]\n",
        ),
        (
            "targets: {os: linux, arch: x64}\n",
            "targets:\n  - {os: linux, arch: x64}\n  - {os: android, abi: arm64-v8a, backend: opencl}\n",
        ),
        (
            "targets:\n  os: linux\n  arch: x64\n",
            "targets:\n  - os: linux\n    arch: x64\n  - {os: android, abi: arm64-v8a, backend: opencl}\n",
        ),
        (
            "targets: &all [{os: linux, arch: x64}]\n",
            "targets: &all [{os: linux, arch: x64}, {os: android, abi: arm64-v8a, backend: opencl}]\n",
        ),
        (
            "targets:\n- &a\n  os: android\n  abi: arm64\n  cflags: [-g]\n",
            "targets:\n- &a\n  os: android\n  abi: arm64\n  backend: [cpu, opencl]\n  cflags: [-g]\n",
        ),
    ],
)
def test_only_what_is_needed_changes(tmp_path, before, after):
    assert added(tmp_path, before) == after


@pytest.mark.parametrize(
    "entry",
    [
        "- {os: android, abi: arm64, backend: vulkan, prepare: vulkan.sh}\n",
        "- {os: android, abi: x86, backend: opencl, cflags: -fno-pic}\n",
        "- {os: android, abi: arm64, publish: false}\n",
        "- os: linux\n  arch: x64\n  after:\n    run: |\n      true\n      # done\n",
    ],
)
def test_what_is_meant_for_another_variant_stays_with_it(tmp_path, entry):
    new = "- {os: android, abi: arm64-v8a, backend: opencl}\n"
    assert added(tmp_path, f"targets:\n{entry}") == f"targets:\n{entry}{new}"


def test_any_spelling_finds_the_floor_of_its_siblings(tmp_path):
    text = added(
        tmp_path, "targets:\n- {os: android, abi: x86, api: 29}\n", {"os": ["Android"], "abi": ["arm64"]}
    )
    assert text == "targets:\n- {os: android, abi: [x86, arm64-v8a], api: 29}\n"


def test_a_linked_spec_stays_a_link_and_keeps_its_mode(tmp_path):
    real = write_files(tmp_path, {"ci/native.yaml": large_spec("phones")}) / "ci/native.yaml"
    real.chmod(0o600)
    (tmp_path / "matrix.yaml").symlink_to(real)
    nativeship("add", "--os", "android", "--abi", "x86_64", "--backend", "opencl", cwd=tmp_path)
    assert "vulkan, opencl]" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o600


def test_a_second_api_level_does_not_rename_the_first(tmp_path):
    with pytest.raises(Failure, match="cpu-android-x86"):
        added(
            tmp_path,
            "targets:\n- {os: android, abi: x86, api: 24}\n",
            {"os": ["android"], "abi": ["x86"], "api": ["28"]},
        )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_edits_regenerates_and_keeps_the_files_encoding(tmp_path, encoding):
    text = large_spec("phones").replace("\n", "\r\n")
    write_files(tmp_path, {"matrix.yaml": text.encode(encoding)})
    printed = nativeship(
        "add", "--os", "android", "--abi", "x86_64", "--backend", "opencl", cwd=tmp_path
    ).stdout
    assert (tmp_path / "matrix.yaml").read_bytes() == text.replace(
        "[cpu, vulkan]", "[cpu, vulkan, opencl]"
    ).encode(encoding)
    assert "murmur-2.3.0-opencl-android-x86_64.jar" in printed
    nativeship("check", cwd=tmp_path)


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ("--abi arm64 --backend opencl", "already has opencl-android-aarch64"),
        ("--abi x86 --backend vulkan --api 23", "API 28"),
        ("--abi x86 --backend opnecl", "`opencl`"),
        ("--abi x86 --march native", "SIGILL"),
    ],
)
def test_a_wrong_addition_changes_nothing(tmp_path, options, says):
    write_files(tmp_path, {"matrix.yaml": large_spec("phones")})
    assert says in nativeship("add", "--os", "android", *options.split(), cwd=tmp_path, expect=1).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [large_spec("phones")]
