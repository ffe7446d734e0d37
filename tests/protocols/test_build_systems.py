"""What every `BuildSystem` must do, on a one-function project of its own kind."""

import ctypes
import shutil

import pytest

from nativeship.facts.load import load
from nativeship.facts.machine import this_arch, this_system
from nativeship.registry import BUILD_SYSTEMS
from tests.support.plans import plan_of, spec_text
from tests.support.tools import REPOSITORY, commit_all, nativeship, need, write_files

SAMPLES = REPOSITORY / "tests/protocols/samples"
"""For each system, a project whose library `tiny` has `answer`, which returns 41 as its sources say.

`settings.yaml` is the `build` of its spec, and `needs.txt` lists the programs that it needs.
"""
each_system = pytest.mark.parametrize("system", BUILD_SYSTEMS.values(), ids=list(BUILD_SYSTEMS))


def body_of(system):
    settings = (SAMPLES / system.name / "settings.yaml").read_text()
    return f"build: {settings}\ntargets: {{os: {this_system()}, arch: {this_arch()}}}\n"


@each_system
def test_it_can_be_planned_explained_and_installed(system):
    (variant,) = plan_of(body_of(system)).variants
    assert variant.build_system is system
    assert system.command(variant)
    assert set(system.installs(variant)) <= load("installs").keys()
    assert all("NOTICE" in text for text in system.generated_files([variant], "NOTICE", "packaging").values())


@each_system
def test_it_recognises_nothing_in_an_empty_folder(system, tmp_path):
    assert system.recognise(tmp_path, []) is None


@each_system
def test_it_builds_what_the_sources_say(system, tmp_path):
    sample = SAMPLES / system.name
    need(*(sample / "needs.txt").read_text().split())
    files = {path.relative_to(sample): path.read_text() for path in sample.rglob("*") if path.is_file()}
    write_files(tmp_path, {**files, "matrix.yaml": spec_text(body_of(system)), ".gitignore": "/dist/"})
    commit_all(tmp_path)
    nativeship("build", cwd=tmp_path)
    for wheel in tmp_path.glob("dist/variants/*/*.whl"):
        shutil.unpack_archive(wheel, wheel.parent, "zip")
    (library,) = tmp_path.glob("dist/variants/*/libtiny.*")
    assert ctypes.CDLL(library).answer() == 41
