"""What every package type must do. A new type adds a line to EXAMPLES."""

import sys

import pytest

from nativeship.facts.registries import builtin_registries
from nativeship.model.version import UNRESOLVED, Version
from nativeship.package.packer import Packer, packer_of
from nativeship.plan.files import narrowed
from nativeship.plan.make import make_plan
from nativeship.registry import PACKAGE_TYPES
from nativeship.render.descriptors import descriptor_files
from nativeship.spec.load import load_spec
from tests.support.plans import spec_text
from tests.support.tools import run, write_files

EXAMPLES = {
    "jar": 'coordinates: "com.example:demo", loader: true',
    "aar": 'coordinates: "com.example:demo", loader: true',
    "maven": 'coordinates: "com.example:demo", from: java',
    "wheel": "loader: true, sdist: true",
    "archive": "",
    "file": "job: fat, from: out/demo-all.jar",
    "sdist": "",
}
TARGETS = """\
build: {libraries: [demo]}
targets: [{os: linux, arch: x86_64}, {os: android, abi: arm64-v8a}, {os: windows, arch: x86_64}]
jobs: {fat: {stage: after-package, artifact: out, runs-on: ubuntu-24.04, steps: [{run: make}]}}
"""

pytestmark = pytest.mark.parametrize("name", PACKAGE_TYPES)


def plan_of(root, name, version=UNRESOLVED):
    body = f"{TARGETS}packages: {{it: {{type: {name}, {EXAMPLES[name]}}}}}\n"
    return make_plan(load_spec(write_files(root, {"matrix.yaml": spec_text(body)})), version)


def test_it_names_files_that_a_registry_takes(tmp_path, name):
    plan = plan_of(tmp_path, name, Version.of_release("1.2.3"))
    files = [file for file in plan.files if file.package_name]
    assert isinstance(plan.spec.packages["it"], PACKAGE_TYPES[name].keys)
    assert {file.ecosystem for file in files} in ({PACKAGE_TYPES[name].ecosystem.name}, {"download"})
    assert not all(file.is_companion for file in files)
    for file in files:
        assert "{" not in file.name
        assert any(file.goes_to(each) for each in builtin_registries().values() if each.name != "local")


def test_leaving_out_a_variant_renames_nothing(tmp_path, name):
    plan = plan_of(tmp_path, name)
    assert narrowed(plan, (), ()).files == plan.files
    for variant in plan.variants:
        rest = narrowed(plan, [variant.id], ()).files
        assert {file.key for file in rest} <= {file.key for file in plan.files}
        assert not any(variant in file.variants for file in rest)


def test_its_descriptors_can_be_found_when_they_are_stale(tmp_path, name):
    globs = PACKAGE_TYPES[name].ecosystem.descriptor_globs
    files = descriptor_files(plan_of(tmp_path, name), tmp_path)
    write_files(tmp_path, files)
    found = {
        path.relative_to(tmp_path).as_posix() for glob in globs for path in tmp_path.glob(f"packaging/{glob}")
    }
    assert found == set(files) - {"packaging/VARIANTS.md"}


def test_it_has_a_packer_that_planning_does_not_import(tmp_path, name):
    plan = plan_of(tmp_path, name)
    assert Packer in type(packer_of(plan.spec.packages["it"])).__mro__
    log = run(sys.executable, "-X", "importtime", "-m", "nativeship", "plan", cwd=tmp_path).stderr
    assert "nativeship.plan.files" in log
    assert "nativeship.package." not in log
