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
            "targets:\n- { os: android,  abi: arm64-v8a, api: 28, backend: [ cpu ] }  # é\n",
            "targets:\n- { os: android,  abi: arm64-v8a, api: 28, backend: [ cpu, opencl ] }  # é\n",
        ),
        (
            "targets:\n    - os: android\n      backend:\n        - cpu  # first\n      abi: arm64\n",
            "targets:\n    - os: android\n      backend:\n        - cpu  # first\n"
            "        - opencl\n      abi: arm64\n",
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
            "targets: [{os: android, abi: arm64-v8a, backend: opencl}, {os: linux, arch: x64}]\n",
        ),
        (
            "targets: {os: linux, arch: x64}\n",
            "targets:\n  - {os: linux, arch: x64}\n  - {os: android, abi: arm64-v8a, backend: opencl}\n",
        ),
        (
            "targets:\n  os: linux\n  arch: x64\n",
            "targets:\n  - os: linux\n    arch: x64\n  - {os: android, abi: arm64-v8a, backend: opencl}\n",
        ),
    ],
)
def test_only_what_is_needed_changes(tmp_path, before, after):
    assert added(tmp_path, before) == after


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
