import json

import pytest
import yaml
from jsonschema import Draft202012Validator

from nativeship.render.schema import schema_files
from tests.support.plans import large_spec, spec_text
from tests.support.tools import REPOSITORY

SCHEMA = json.loads(schema_files("packaging")["packaging/matrix.schema.json"])


def errors(text):
    return list(Draft202012Validator(SCHEMA).iter_errors(yaml.safe_load(text)))


def test_the_schema_is_one():
    Draft202012Validator.check_schema(SCHEMA)
    assert SCHEMA["$defs"]["Target"]["properties"]["glibc"]["description"]


@pytest.mark.parametrize(
    "text",
    [large_spec("phones"), large_spec("many"), (REPOSITORY / "matrix.yaml").read_text()],
    ids=["phones", "many", "demo"],
)
def test_it_accepts_good_specs_as_an_editor_reads_them(text):
    assert errors(text) == []


@pytest.mark.parametrize(
    "fault",
    [
        "biuld: {}",
        "devices: {name: k, abi: arm65}",
        "build: {toolchain: make}",
        "build: {cflags: {a: b}}",
        "packages: {p: {type: jar}}",
        "packages: {p: {type: wheel, coordinates: 'a:b'}}",
        "jobs: {j: {stage: later}}",
    ],
)
def test_it_refuses_what_the_reader_refuses(fault):
    good = spec_text("targets: {os: Linux, arch: X86-64}\n")
    assert not errors(good)
    assert errors(good + fault)
