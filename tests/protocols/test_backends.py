"""What every `Backend` must do."""

import pytest

from nativeship.facts.backends import builtin_backends
from nativeship.facts.load import load
from nativeship.registry import BACKENDS, PLATFORMS
from tests.support.plans import plan_of

each_backend = pytest.mark.parametrize("backend", BACKENDS.values(), ids=list(BACKENDS))


def variants_of(backend):
    targets = [
        f"{{os: {system}, arch: {next(iter(PLATFORMS[system].facts.ports))}, backend: {backend.name}}}"
        for system in backend.facts.systems
    ]
    return plan_of(f"targets: [{', '.join(targets)}]").variants


def test_the_data_and_the_registry_list_the_same_backends():
    assert list(builtin_backends()) == list(BACKENDS) == [backend.name for backend in BACKENDS.values()]


@each_backend
def test_the_audit_can_recognise_its_driver(backend):
    assert bool(backend.probe) == bool(backend.facts.libraries) == bool(backend.facts.traces)


@each_backend
def test_a_runner_can_install_its_sdk_and_a_laptop_hears_what_is_missing(backend):
    for variant in variants_of(backend):
        assert variant.builtin is backend
        assert backend.install(variant) in (None, *load("installs"))
        assert all((backend.obstacle(variant) or ())[:2])


@each_backend
def test_it_points_a_build_only_at_that_variants_own_folder(backend):
    for variant in variants_of(backend):
        texts = [*backend.compile_flags(variant), *backend.link_flags(variant)]
        texts += backend.cmake_variables(variant).values()
        assert all(variant.sdk_dir in text for text in texts if "dist/" in text)
