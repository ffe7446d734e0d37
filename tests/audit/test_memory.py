"""A very large library is audited in bounded memory."""

import random
import sys

import pytest

from tests.support.binaries import assembly, elf
from tests.support.tools import run

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]

MEGABYTES = 500
PEAK = """
import re, sys
from pathlib import Path
from nativeship.audit.claim import Claim
from nativeship.audit.files import audit_files
audit = audit_files([Path(sys.argv[1])], Claim(backend="vulkan"))
print(*(each.rule for each in audit.findings))
print(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
"""


def test_a_library_of_500_mb_needs_less_than_200_mb(tmp_path):
    chance = random.Random(1)
    instructions = [
        b"\xc5\xfd\xfe\xc1",
        b"\x48\x89\xe5",
        b"\x31\xc0",
        b"\xe8\0\0\0\0",
        b"\x48\x8d\x44\x24\x08",
    ]
    (tmp_path / "code").write_bytes(b"".join(chance.choices(instructions, k=263_200)))
    function = f'.incbin \\"{tmp_path}/code\\"; ret'
    library = elf(
        tmp_path / "liba.so", "x86_64", "".join(assembly(function, f"f{n}") for n in range(MEGABYTES))
    )
    assert library.stat().st_size > MEGABYTES * 990_000
    *rules, kilobytes = run(sys.executable, "-c", PEAK, library).stdout.split()
    library.unlink()
    assert rules == ["cpu-feature", "backend-missing"]
    assert int(kilobytes) < 200_000
