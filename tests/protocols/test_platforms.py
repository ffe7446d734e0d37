"""What every `Platform` must do."""

import json

import pytest
from packaging.tags import parse_tag

from nativeship.facts.libraries import is_library_name
from nativeship.facts.load import load, numbers
from nativeship.facts.platforms import architectures, library_file, system_named, systems
from nativeship.registry import PLATFORMS
from tests.support.plans import plan_of, spec_text
from tests.support.tools import nativeship, write_files

each_platform = pytest.mark.parametrize("platform", PLATFORMS.values(), ids=list(PLATFORMS))


def targets_of(platform):
    return f"targets: {{os: {platform.name}, arch: {json.dumps(list(platform.facts.ports))}}}\n"


def variants_of(platform):
    return plan_of(targets_of(platform) + "packages: {py: {type: wheel}}").variants


def test_the_data_and_the_registry_list_the_same_systems():
    assert list(systems()) == list(PLATFORMS) == [platform.name for platform in PLATFORMS.values()]


@each_platform
def test_its_data_is_complete(platform):
    facts = platform.facts
    assert {system_named(spelling) for spelling in facts.spellings} == {platform.name}
    assert facts.ports and facts.ports.keys() <= architectures().keys()
    assert is_library_name(library_file("z", platform.name))
    assert platform.name in load("trove")


@each_platform
def test_its_default_toolchain_builds_for_it_on_a_runner_that_exists(platform):
    for variant in variants_of(platform):
        assert platform.name in (variant.toolchain.systems or [platform.name])
        assert variant.toolchain.is_cross or variant.runner == (platform.facts.ports[variant.arch].runner,)


@each_platform
def test_each_architecture_has_its_own_id_and_wheel_tag(platform):
    variants = variants_of(platform)
    tags = [tag for tag in map(platform.wheel_tag, variants) if tag]
    assert len({variant.id for variant in variants}) == len(platform.facts.ports)
    assert all(parse_tag(f"py3-none-{tag}") for tag in tags)
    # pip has one tag for both byte orders of MIPS.
    assert [tag for tag in tags if tags.count(tag) > 1] in ([], ["linux_mips64"] * 2)


@each_platform
def test_its_minimum_version_compares_and_is_shown(platform):
    for variant in variants_of(platform):
        assert bool(variant.minimum) == bool(platform.minimum_key)
        assert not variant.minimum or (numbers(variant.minimum) and variant.minimum in variant.floor)


@each_platform
def test_its_variants_generate_and_pass_check(platform, tmp_path):
    loaded = "type: jar, coordinates: a.b:c" if platform.has_jvm else "type: wheel"
    packages = f"packages: {{loaded: {{{loaded}, loader: true}}, zips: {{type: archive}}}}\n"
    write_files(tmp_path, {"matrix.yaml": spec_text(targets_of(platform) + packages), "CMakeLists.txt": ""})
    nativeship("generate", cwd=tmp_path)
    nativeship("check", cwd=tmp_path)
