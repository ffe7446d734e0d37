"""A first `ship` of a Python project whose targets are all for other machines."""

import pytest

from nativeship.facts.machine import this_arch, this_system
from nativeship.package.manifest import read_packages_manifest
from nativeship.plan.this_machine import plan_for_this_machine
from tests.support.plans import plan_of, spec_text
from tests.support.tools import commit_all, nativeship, need, write_files
from tests.support.wheels import LAPTOP, SETUPTOOLS, THIS_PYTHON

HERE = f"os: {this_system()}, arch: {this_arch()}"
ELSEWHERE = "os: freebsd, arch: x86, runner: bsd"
WHEELS = f"""
build: {{system: pep517, python: {THIS_PYTHON}, env: {{CFLAGS: --only-for-that-system}}}}
packages: {{python: {{type: wheel}}}}
"""


@pytest.mark.parametrize(
    ("text", "gets_one"),
    [
        (f"{WHEELS}targets: {{{ELSEWHERE}}}", True),
        (f"{WHEELS}targets: {{{HERE}, toolchain: none, command: make}}", True),
        (f"{WHEELS}targets: {{{HERE}}}", False),
        (f"targets: {{{ELSEWHERE}}}", False),
    ],
)
def test_only_wheels_that_lack_this_machine_get_a_target_for_it(text, gets_one):
    assert bool(plan_for_this_machine(plan_of(text))) == gets_one


@pytest.mark.slow
def test_its_wheel_reaches_the_local_index_and_no_later_publish(tmp_path):
    need("cc")
    spec = spec_text(f"{WHEELS}targets: {{{ELSEWHERE}}}")
    files = {**SETUPTOOLS, "matrix.yaml": spec, "vendor/nativeship/pyproject.toml": ""}
    commit_all(write_files(tmp_path, files))
    assert "No target is for this machine" in nativeship("ship", cwd=tmp_path, env=LAPTOP).stdout
    assert list(tmp_path.glob(f"dist/local/**/demo-1.0.0-{THIS_PYTHON}-*.whl"))
    assert this_arch() not in (tmp_path / "packaging/VARIANTS.md").read_text()
    assert "without the spec's settings" in read_packages_manifest(tmp_path).local_only[0]
    refused = nativeship("publish", "release", "--to", "local", cwd=tmp_path, env=LAPTOP, expect=1)
    assert "freebsd" in refused.stderr
