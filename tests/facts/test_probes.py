import re

import pytest

from nativeship.facts.cpus import feature_names
from nativeship.facts.load import load
from nativeship.facts.probes import probe
from tests.support.tools import need, run


def macros(compiler, header):
    listing = run(need(compiler), "-dM", "-E", "-include", header, "-x", "c", "-").stdout
    found = re.findall(r"#define (\w+) \(1[uU]?L? << (\d+)\)", listing)
    return {name.replace("_", "").lower(): int(bit) for name, bit in found}


@pytest.mark.parametrize("arch", load("cpus"))
def test_every_feature_can_be_probed(arch):
    assert set(feature_names(arch)) == set(load("probes")[arch])


def test_hwcap_bits_are_the_kernel_s():
    header = macros("aarch64-linux-gnu-gcc", "asm/hwcap.h")
    bits = {
        re.sub("^hwcap2?", "", name): bit + 64 * name.startswith("hwcap2") for name, bit in header.items()
    }
    probes = [probe("aarch64", feature) for feature in feature_names("aarch64")]
    known = [each for each in probes if each.cpuinfo in bits]
    assert len(known) >= 24
    assert [each.hwcap for each in known] == [bits[each.cpuinfo] for each in known]


def test_cpuid_bits_are_the_compiler_s():
    header = macros("gcc", "cpuid.h")
    for feature in feature_names("x86_64"):
        name = re.sub(r"\W", "", feature).replace("cx16", "cmpxchg16b")
        assert probe("x86_64", feature).cpuid.bit == header[f"bit{name}"], feature
