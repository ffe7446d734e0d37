"""The table of encodings against LLVM's disassembler, on random words."""

import re

import numpy as np
import pytest

from nativeship.audit.scan.aarch64 import classify
from nativeship.facts.cpus import features_of
from nativeship.facts.load import load
from tests.support.tools import need, run

LLVM_NAMES = {
    "fp16": "fullfp16",
    "jscvt": "jsconv",
    "fcma": "complxnum",
    "frintts": "fptoint",
    "rcpc2": "rcpc-immo",
    "memtag": "mte",
}
NEWER_THAN_LLVM_14 = {"cssc"}
ENCODINGS = [(name, texts) for entry in load("aarch64")["features"] for name, texts in entry.items()]
FEATURES = sorted({name for name, _ in ENCODINGS} - {"none", "invalid", "cpu-test"} - NEWER_THAN_LLVM_14)


@pytest.fixture(scope="module")
def words():
    """Uniform ones, more of the SIMD and floating-point groups, and some of each encoding."""
    random = np.random.default_rng(1).integers(0, 1 << 32, (3, 20_000), np.uint32)
    parts = [random[0], random[1] | 0x0E000000, random[2] & 0x6FFFFFFF | 0x0E000000]
    for text in (text for _, texts in ENCODINGS for text in texts):
        bits = text.replace(" ", "").ljust(32, "x")
        free = int(bits.replace("1", "0").replace("x", "1"), 2)
        parts.append(random[0, :150] & free | int(bits.replace("x", "0"), 2))
    return np.unique(np.concatenate(parts))


@pytest.fixture(scope="module")
def valid(words, tmp_path_factory):
    """Which words LLVM decodes, given features."""
    folder = tmp_path_factory.mktemp("words")
    words.astype("<u4").tofile(folder / "words")
    (folder / "a.s").write_text('.incbin "words"\n')
    run(need("clang"), "--target=aarch64-linux-gnu", "-c", "a.s", cwd=folder)
    run(need("llvm-strip"), "a.o", cwd=folder)

    def decoded(*features):
        attributes = ",".join(["-all", "+neon", *(f"+{LLVM_NAMES.get(name, name)}" for name in features)])
        listing = run(
            need("llvm-objdump"), "-dz", "--no-show-raw-insn", f"--mattr={attributes}", folder / "a.o"
        )
        mnemonics = re.findall(r"(?m)^ *[0-9a-f]+:\s+(\S+)", listing.stdout)
        return ~np.isin(mnemonics, ["<unknown>", "udf", "msr", "mrs"])

    return decoded


@pytest.fixture(scope="module")
def names(words):
    names = np.full(len(words), "", object)
    for feature, found in classify(words):
        names[found] = feature
    return names


@pytest.fixture(scope="module")
def baseline(valid):
    return valid()


def test_nothing_of_armv8_0_is_flagged(words, names, baseline):
    assert [f"{word:08x}" for word in words[baseline & (names != "")]] == []


def test_no_instruction_is_taken_for_data(words, names, valid):
    assert [f"{word:08x}" for word in words[valid(*FEATURES) & (names == "invalid")]] == []


@pytest.mark.parametrize("feature", FEATURES)
def test_what_a_feature_adds_is_put_down_to_it(words, names, valid, baseline, feature):
    implied = features_of("aarch64", [feature, "sve2"] if feature == "sme" else [feature])
    added = valid(*implied) & ~baseline
    assert (names[added] == feature).any()
    assert set(names[added]) <= {"", *implied}
    if feature != "memtag":
        assert (names[added] == "").mean() < 0.1
