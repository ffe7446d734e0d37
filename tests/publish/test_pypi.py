import hashlib
import os

import pytest
from twine.utils import DEFAULT_REPOSITORY, TEST_REPOSITORY

from nativeship.facts.registries import Registry, builtin_registries
from nativeship.plan import publications
from nativeship.publish.python import trusted
from nativeship.publish.python.address import endpoints_of
from tests.support.fakes.server import DROP, PASSWORD, USER, Answer
from tests.support.packed import packed
from tests.support.tools import PYTHON_SHEBANG, write_files

WHEEL = "demo-1.0.0-py3-none-manylinux_2_28_x86_64.whl"
ATTESTER = f"""{PYTHON_SHEBANG}
import json, pathlib, sys
assert sys.argv[1] == "sign"
for name in sys.argv[2:]:
    with open(name + ".publish.attestation", "x") as file:
        json.dump({{"of": pathlib.Path(name).name}}, file)
"""


@pytest.fixture
def project(tmp_path, index):
    packed(tmp_path, {"index": index.entry})
    return tmp_path


@pytest.fixture
def pypi_on_loopback(tmp_path, index, environment, monkeypatch):
    """The built-in `pypi` at the stand-in's address, in a workflow that has an identity."""
    moved = builtin_registries()["pypi"]._replace(url=index.url)
    monkeypatch.setattr(publications, "builtin_registries", lambda: {**builtin_registries(), "pypi": moved})
    environment(**index.runner_environment)
    assert packed(tmp_path, {"pypi": None}).registries["pypi"].url == index.url


def test_the_built_in_addresses_are_twines():
    pypi, testpypi = (endpoints_of(builtin_registries()[name]) for name in ("pypi", "testpypi"))
    assert (pypi.upload, testpypi.upload) == (DEFAULT_REPOSITORY, TEST_REPOSITORY)
    assert pypi.simple == DEFAULT_REPOSITORY.replace("upload.", "").replace("legacy/", "simple")
    assert testpypi.simple == TEST_REPOSITORY.replace("legacy/", "simple")


def test_a_wrong_upload_address_says_what_to_write(tmp_path, index, publish):
    index.interfere = lambda request, act: Answer(405) if request.path == "/" else act()
    packed(tmp_path, {"index": {"type": "pypi", "url": index.origin}})
    assert "ends in `/legacy/`" in publish(tmp_path, "release", expect=1)
    assert index.writes == ["POST /"]


@pytest.mark.parametrize("path", ["/legacy", "/legacy/"])
def test_the_last_slash_is_optional(tmp_path, index, publish, path):
    packed(tmp_path, {"index": {"type": "pypi", "url": index.origin + path}})
    assert "2 verified" in publish(tmp_path, "release")
    assert index.files[WHEEL] == (tmp_path / "dist/packages" / WHEEL).read_bytes()


@pytest.mark.parametrize("has_hashes", [True, False])
def test_equal_bytes_are_skipped_and_other_bytes_stop(project, index, publish, has_hashes):
    index.has_hashes = has_hashes
    index.files[WHEEL] = b"another build"
    assert f"other bytes as {WHEEL}" in publish(project, "release", expect=1)
    index.files[WHEEL] = (project / "dist/packages" / WHEEL).read_bytes()
    publish(project, "release")
    assert len(index.writes) == 1 and len(index.files) == 2


def test_an_index_with_no_pages_must_be_declared_write_only(project, index, publish):
    index.has_index = False
    assert "set that as `read-url`" in publish(project, "release", expect=1)
    write_only = {"index": {**index.entry, "write-only": True}}
    packed(project, write_only)
    assert "2 accepted" in publish(project, "release")
    packed(project, write_only, build=1)
    printed = publish(project, "release", expect=1)
    assert "File already exists" in printed and "could not comply" not in printed


def test_an_index_is_looked_for_beside_upload():
    endpoints = endpoints_of(Registry("own", "pypi", "http://127.0.0.1/team/upload"))
    assert endpoints.upload.endswith("/team/upload") and endpoints.simple.endswith("/team/simple")


def test_a_duplicate_that_cannot_be_compared_says_what_to_do(project, index, publish):
    index.interfere = lambda request, act: Answer(409 if request.method == "POST" else 404)
    assert "`read-url`" in publish(project, "release", expect=1)


@pytest.mark.parametrize(("path", "rules"), [("/legacy/", False), ("/team/", True)])
def test_the_spec_may_say_whether_pypis_rules_apply(tmp_path, index, publish, path, rules):
    index.interfere = lambda request, act: Answer(404)
    entry = {"type": "pypi", "url": index.origin + path, "pypi-rules": rules}
    packed(tmp_path, {"index": entry}, version="1.0.0+gpu")
    assert ("local version" in publish(tmp_path, "release", "--dry-run", expect=int(rules))) == rules


def test_a_known_index_that_still_lacks_a_new_project_is_asked_again(tmp_path, index, publish):
    packed(tmp_path, {"index": {**index.entry, "read-url": f"{index.origin}/simple"}})
    index.fail_once("GET /simple/demo/", lambda _: Answer(404), occurrence=2)
    assert "2 verified" in publish(tmp_path, "release")


def test_a_server_that_agrees_to_everything_is_no_index(project, index, publish):
    index.interfere = lambda request, act: Answer(200, "OK") if request.method == "GET" else act()
    assert "is not an index that can be read" in publish(project, "release", expect=1)
    assert not index.writes


def test_an_index_that_lags_is_asked_again(project, index, publish):
    index.fail_once("GET /simple/demo/", lambda _: Answer(200, "<html></html>"), occurrence=2)
    assert "2 verified" in publish(project, "release")


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a script with a #! line")
def test_trusted_publishing_sends_attestations(tmp_path, pypi_on_loopback, index, publish, monkeypatch):
    tool = write_files(tmp_path, {"attester": ATTESTER}) / "attester"
    tool.chmod(0o755)
    monkeypatch.setattr(trusted, "attestation_tool", lambda: str(tool))
    write_files(tmp_path, {f"dist/packages/{WHEEL}.publish.attestation": "from an earlier run"})
    publish(tmp_path, "release")
    assert index.attestations == {name: [{"of": name}] for name in index.files} and len(index.files) == 2
    assert index.writes.count("POST /_/oidc/mint-token") == 1


def test_trusted_publishing_says_what_is_lacking(tmp_path, pypi_on_loopback, index, publish, monkeypatch):
    monkeypatch.setattr(trusted, "attestation_tool", lambda: None)
    index.pending = None
    printed = publish(tmp_path, "release", expect=1)
    assert "no such publisher" in printed and "without attestations" in printed


def test_a_minted_token_is_renewed_before_it_expires(index, environment, monkeypatch):
    environment(**index.runner_environment)
    publisher = trusted.TrustedPublisher(builtin_registries()["pypi"], index.url, print)
    publisher.credentials()
    monkeypatch.setattr(trusted, "_RENEW_AFTER", -1)
    publisher.credentials()
    assert index.writes.count("POST /_/oidc/mint-token") == 2


def test_an_index_that_took_nothing_fails_the_run(project, index, publish):
    index.interfere = lambda request, act: Answer(200, "Sign in") if request.method == "POST" else act()
    assert "does not serve it" in publish(project, "release", expect=1)


def test_an_index_that_speaks_only_json_is_compared(project, index, publish):
    kind = "application/vnd.pypi.simple.v1+json"

    def interfere(request, act):
        if request.path != "/simple/demo/":
            return act()
        files = [
            {"filename": name, "url": name, "hashes": {"sha256": hashlib.sha256(content).hexdigest()}}
            for name, content in index.files.items()
        ]
        page = {"meta": {"api-version": "1.0"}, "name": "demo", "files": files}
        return Answer(200, page, {"Content-Type": kind}) if kind in request.headers["Accept"] else Answer(406)

    index.interfere = interfere
    assert "2 verified" in publish(project, "release")
    packed(project, {"index": index.entry}, build=1)
    assert "other bytes" in publish(project, "release", expect=1)


@pytest.mark.parametrize("refusal", [400, 409])
def test_a_lost_answer_from_an_index_that_lags_and_refuses_duplicates(project, index, publish, refusal):
    def interfere(request, act):
        posts = len(index.writes)
        if request.method == "POST" and posts <= 2:
            return (act(), DROP)[1] if posts == 1 else Answer(refusal, "File already exists")
        return Answer(404) if len(index.log) < 8 else act()

    index.interfere = interfere
    assert "2 verified" in publish(project, "release")
    assert set(index.made_public.values()) == {1}


TWO_PROJECTS = """\
targets: [{os: linux, arch: x86_64, backend: [cpu, vulkan]}]
packages: {wheels: {type: wheel, distribution: "demo-{backend}"}}
"""


@pytest.fixture
def trusting(tmp_path, pypi_on_loopback, monkeypatch):
    monkeypatch.setattr(trusted, "attestation_tool", lambda: None)
    return tmp_path


@pytest.mark.parametrize("option", ["--dry-run", "--stage"])
def test_only_a_real_run_mints_a_token(trusting, index, publish, option):
    publish(trusting, "release", option)
    assert index.pending == "demo" and not index.writes
    assert "2 verified" in publish(trusting, "release")


def test_a_run_that_fails_its_checks_mints_no_token(trusting, index, publish, environment):
    environment(GITHUB_REF="refs/tags/v2")
    publish(trusting, "release", expect=1)
    assert index.pending == "demo"


def test_each_attempt_to_mint_has_a_new_identity(trusting, index, publish):
    index.fail_once("POST /_/oidc/mint-token", lambda act: (act(), DROP)[1])
    assert "2 verified" in publish(trusting, "release")


def test_two_new_projects_need_an_api_token(trusting, index, publish, environment):
    packed(trusting, {"pypi": None}, TWO_PROJECTS)
    index.pending = "demo-cpu"
    for options in (["--dry-run"], []):
        assert "can create only one project" in publish(trusting, "release", *options, expect=1)
    assert not index.writes
    environment(PYPI_USERNAME=USER, PYPI_PASSWORD=PASSWORD)
    assert "2 verified" in publish(trusting, "release")


@pytest.mark.parametrize("pending", ["demo-vulkan", None])
def test_one_new_project_is_uploaded_before_the_others(trusting, index, publish, pending):
    packed(trusting, {"pypi": None}, TWO_PROJECTS)
    index.trusted_for, index.pending = {"demo-cpu"}, pending
    printed = publish(trusting, "release", expect=0 if pending else 1)
    assert len(index.files) == (2 if pending else 0)
    assert ("cannot create new projects" in printed) == (not pending)
