"""What every `Toolchain` must do."""

import re
from pathlib import Path

import pytest

from nativeship.facts.load import load
from nativeship.model.obstacle import Obstacle
from nativeship.registry import PLATFORMS, TOOLCHAINS
from tests.support.plans import plan_of

each_toolchain = pytest.mark.parametrize("toolchain", TOOLCHAINS.values(), ids=list(TOOLCHAINS))


def variants_of(toolchain):
    """One for each port of each system that it builds for."""
    targets = [
        f"{{os: {system}, arch: {arch}, toolchain: {toolchain.name}}}"
        for system in toolchain.systems or PLATFORMS
        for arch in PLATFORMS[system].facts.ports
    ]
    return plan_of(f"targets: [{', '.join(targets)}]").variants


def test_the_registry_lists_each_under_its_name():
    assert list(TOOLCHAINS) == [toolchain.name for toolchain in TOOLCHAINS.values()]


@each_toolchain
def test_it_is_found_or_says_what_is_missing(toolchain):
    for found in map(toolchain.locate, variants_of(toolchain)):
        assert found is None or isinstance(found, Path) or (isinstance(found, Obstacle) and all(found[:2]))


@each_toolchain
def test_it_describes_itself_to_any_build_system(toolchain):
    for variant in variants_of(toolchain):
        assert toolchain.programs(variant).keys() <= {"CC", "CXX", "AR", "RANLIB"}
        assert set(toolchain.installs(variant)) <= load("installs").keys()
        assert re.fullmatch(r"\w+(-[\w.]+){2,3}", toolchain.triple(variant))
        assert not toolchain.is_cross or toolchain.programs(variant).keys() == {"CC", "CXX", "AR", "RANLIB"}


@each_toolchain
def test_a_march_above_the_baseline_reaches_the_compiler(toolchain):
    ported = (
        system for system in toolchain.systems or PLATFORMS if "x86_64" in PLATFORMS[system].facts.ports
    )
    for system in ported:
        target = f"{{os: {system}, arch: x86_64, march: [baseline, x86-64-v3], toolchain: {toolchain.name}}}"
        plain, raised = plan_of(f"targets: {target}").variants
        for language in ("C", "CXX"):
            assert toolchain.march_flags(raised, language) not in ([], toolchain.march_flags(plain, language))
