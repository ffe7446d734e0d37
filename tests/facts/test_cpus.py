"""The CPU data against the macros that the compilers define."""

import pytest

from nativeship.facts.cpus import UnknownMarch, canonical_march, dispatched, feature_names, parse_march
from nativeship.facts.load import load
from tests.support.tools import need, run

ARM_MACROS = {
    "crc": "CRC32",
    "lse": "ATOMICS",
    "rdm": "QRDMX",
    "jscvt": "JCVT",
    "fcma": "COMPLEX",
    "frintts": "FRINT",
    "dotprod": "DOTPROD",
    "fp16": "FP16_VECTOR_ARITHMETIC",
    "fp16fml": "FP16_FML",
    "i8mm": "MATMUL_INT8",
    "bf16": "BF16_VECTOR_ARITHMETIC",
    "sve": "SVE",
    "sve2": "SVE2",
    "aes": "AES",
    "sha2": "SHA2",
    "sha3": "SHA3",
    "sm4": "SM4",
}
ARM_MARCHES = [f"armv8{minor}-a" for minor in ("", ".1", ".2", ".3", ".4", ".5", ".6", ".7", ".8")]
ARM_MARCHES += ["armv9-a", "armv8.2-a+dotprod+fp16", "armv8.2-a+sve2", "armv8-a+crypto", "armv8.2-a+sha3+sm4"]
ARM_MARCHES += [
    "armv8.6-a+noi8mm",
    "armv9-a+nosve",
    "armv8.2-a+fp16fml",
    "armv8.4-a+fp16",
    "armv8.4-a+crypto",
]


def macros(compiler, march):
    lines = run(need(compiler), f"-march={march}", "-dM", "-E", "-x", "c", "-").stdout.splitlines()
    return {line.split()[1] for line in lines}


@pytest.mark.parametrize("march", ARM_MARCHES)
def test_aarch64_marches_allow_what_gcc_defines(march):
    defined = macros("aarch64-linux-gnu-gcc", march)
    theirs = {feature for feature, macro in ARM_MACROS.items() if f"__ARM_FEATURE_{macro}" in defined}
    assert parse_march("aarch64", march).features & ARM_MACROS.keys() == theirs


@pytest.mark.parametrize("march", load("cpus")["x86_64"]["levels"])
def test_x86_64_marches_allow_what_gcc_defines(march):
    def macro(feature):
        spelt = feature.upper().replace(".", "_").replace("-", "_")
        return "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16" if feature == "cx16" else f"__{spelt}__"

    defined = macros("x86_64-linux-gnu-gcc", march)
    assert parse_march("x86_64", march).features == {
        each for each in feature_names("x86_64") if macro(each) in defined
    }


def test_spellings():
    assert {canonical_march(each) for each in ("armv8.7a", "ARMv8.7-A", "-march=armv8.7-a")} == {"armv8.7-a"}
    with pytest.raises(UnknownMarch, match="a march of x86_64"):
        parse_march("aarch64", "x86_64_v3")


def test_a_tested_feature_covers_what_comes_with_it():
    assert dispatched("aarch64", ["dotprod"]) == parse_march("aarch64", "armv8.2-a+dotprod").features
    assert dispatched("x86_64", ["avx2"]) == dispatched("x86_64", ["x86-64-v3"])
    assert {"avx512vnni", "fma"} < dispatched("x86_64", ["avx512*"])
    assert not dispatched("x86_64", ["dotprod"])
