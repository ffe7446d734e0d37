"""A spec as people save and type it gives the plan of the clean one."""

import pytest

from tests.support.plans import large_spec
from tests.support.tools import nativeship, write_files

CLEAN = large_spec("phones").replace("The murmur team", "Zoë 李")


def replaced(*pairs):
    text = CLEAN
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text


VARIANTS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "document marks": f"---\n{CLEAN}...\n",
    "capitals": replaced(("os: android", "os: Android"), ("os: macos", "os: macOS"), ("opencl", "OpenCL")),
    "api names": replaced(("api: 28", "api: android-28")),
    "other spellings": replaced(
        ("abi: arm64-v8a", "abi: aarch64"), ("armv8.7-a", "ARMv8.7a"), ("x64", "AMD64")
    ),
    "device names": replaced(("pixel-4a", "Pixel 4a")),
    "lists of one": replaced(("libraries: murmur", "libraries: [murmur]"), ("os: windows", "os: [windows]")),
    "quotes": replaced(("glibc: 2.28", "glibc: '2.28'"), ("OFF", '"OFF"')),
    "anchors": replaced(
        (
            "- {os: android, abi: arm64-v8a, api: 28, backend",
            "- &arm {os: android, abi: arm64-v8a, api: 28, backend",
        ),
        ("{os: android, abi: arm64-v8a, api: 28, march", "{<<: *arm, backend: cpu, march"),
    ),
}


def plan_json(folder, content):
    return nativeship("plan", "--format", "json", "-C", write_files(folder, {"matrix.yaml": content})).stdout


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return plan_json(tmp_path_factory.mktemp("clean"), CLEAN)


@pytest.mark.parametrize("name", VARIANTS)
def test_the_plan_is_the_same(tmp_path, clean, name):
    assert plan_json(tmp_path / "My Prøjects", VARIANTS[name]) == clean
