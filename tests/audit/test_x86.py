"""The state machine and the table of opcodes against the iced-x86 decoder."""

import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from nativeship.audit.scan import x86
from nativeship.audit.scan.model import ControlFlow
from nativeship.facts.cpus import dispatched, feature_names
from nativeship.facts.load import load
from nativeship.formats.binaries import open_images
from nativeship.formats.binaries.model import Section
from tests.support.tools import need, run

iced = pytest.importorskip("iced_x86")

OUR_NAMES = {"bmi1": "bmi", "cmpxchg16b": "cx16", "pclmulqdq": "pclmul"}
KNOWN = {name.replace("-", "").replace(".", ""): name for name in feature_names("x86_64") if name != "sse2"}
FEATURES = {
    value: KNOWN.get(OUR_NAMES.get(name.lower(), name.lower().replace("_", "")))
    for name, value in vars(iced.CpuidFeature).items()
    if name.isupper()
}
NOT_SCANNED = (iced.Mnemonic.TZCNT, iced.Mnemonic.FISTTP)
FLOWS = {
    iced.FlowControl.CONDITIONAL_BRANCH: ControlFlow.BRANCH,
    iced.FlowControl.UNCONDITIONAL_BRANCH: ControlFlow.JUMP,
    iced.FlowControl.INDIRECT_BRANCH: ControlFlow.JUMP,
    iced.FlowControl.INDIRECT_CALL: ControlFlow.CALL,
    iced.FlowControl.RETURN: ControlFlow.RETURN,
}


def needed_by(instruction):
    return (
        set()
        if instruction.mnemonic in NOT_SCANNED
        else {FEATURES[each] for each in instruction.cpuid_features()} - {None}
    )


def random_instructions():
    chance = random.Random(1)
    starts = ["", "48", "66", "0f", "660f", "f20f", "f30f", "f3480f", "f0480f", "0f38", "660f38", "f20f38"]
    starts += ["0f3a", "660f3a", "c5", "c4e1", "c4e2", "c4e3", "62f1", "62f2", "62f3", "62f5", "62f6"]
    starts += ["62f27d48", "62f2fd48", "62f27e48", "62f37d48", "c4e278", "c4e27a", "c4e27b", "c4e37d"]
    for start in map(bytes.fromhex, starts):
        for _ in range(3000):
            code = start + chance.randbytes(15)
            if instruction := iced.Decoder(64, code).decode():
                yield code[: len(instruction)], instruction


def test_lengths_and_features_of_random_instructions():
    seen, missed = Counter(), Counter()
    for code, instruction in random_instructions():
        found = x86.instruction_at(Section(0, memoryview(code + bytes(8))), 0)
        names, needed = {found.feature} - {"", "cpu-test", "avx-test"}, needed_by(instruction)
        if instruction.memory_displ_size == 4 and 0x67 in code[:3]:
            continue  # 32-bit addresses, which compilers use for x32 only
        if found.flow is ControlFlow.TRAP:
            missed.update(needed)
            continue
        assert found.size == len(code), f"{code.hex()} {instruction}"
        assert found.flow is FLOWS.get(instruction.flow_control, found.flow), f"{code.hex()} {instruction}"
        if needed:
            assert names <= dispatched("x86_64", needed), f"{code.hex()} {instruction}"
            (seen if names else missed).update(names or needed)
        elif not any(
            FEATURES[each] is None and each > iced.CpuidFeature.X64 for each in instruction.cpuid_features()
        ):
            assert not names, f"{code.hex()} {instruction}"
    assert set(seen) == load("x86_64").keys() - {"none", "cpu-test"} | {"cx16"}
    assert missed.total() < seen.total() / 100, missed


def test_it_keeps_in_step_through_all_of_libstdcxx_and_libm():
    for name in ("libstdc++.so.6", "libm.so.6"):
        path = Path(run(need("x86_64-linux-gnu-gcc"), f"-print-file-name={name}").stdout.strip())
        (image,) = open_images(path.read_bytes())
        code = bytes(max((section.content for section in image.code().sections), key=len))
        instructions = list(iced.Decoder(64, code))
        starts = np.array([each.ip for each in instructions])
        found = x86.decode(Section(0, memoryview(code)), starts[:1], np.empty((0, 2), np.int64))
        assert "invalid" not in found
        seen = {int(starts[starts.searchsorted(at, "right") - 1]) for each in found.values() for at in each}
        assert {each.ip for each in instructions if needed_by(each)} <= seen
        section = Section(0, memoryview(code))
        for each in instructions[:20_000]:
            ours = x86.instruction_at(section, each.ip)
            assert (ours.target or 0) == each.near_branch_target or ours.target < 0
            assert bool(ours.memory) == each.is_ip_rel_memory_operand
            assert not ours.memory or ours.memory.start % (1 << 64) == each.ip_rel_memory_address
