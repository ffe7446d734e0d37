import threading
import time
from email.utils import formatdate

import pytest

from nativeship.core.findings import Failure
from nativeship.publish import client
from nativeship.publish.access import require_safe
from nativeship.publish.body import Body
from nativeship.publish.pacing import RateLimiter
from tests.support.fakes.maven import FakeMaven
from tests.support.fakes.server import PASSWORD, USER, Answer, encoded
from tests.support.packed import packed

JAR = r"PUT .*/demo-1\.0\.0\.jar"


@pytest.fixture
def project(tmp_path, repo):
    packed(tmp_path, {"repo": repo.entry})
    return tmp_path


@pytest.mark.parametrize(
    "url",
    [
        "http://repo.example.com/",
        "http://127.0.0.1.example.com/",
        "http://example.com\\@127.0.0.1/",
        "https://user:word@example.com/",
        "ftp://127.0.0.1/",
        "repo.example.com",
        "https://",
        "http://[::1",
    ],
)
def test_unsafe_addresses_are_refused(url):
    with pytest.raises(Failure):
        require_safe("repo", url)


@pytest.mark.parametrize(
    "url", ["https://example.com", "http://localhost:1/", "http://127.0.0.9", "http://[::1]:1"]
)
def test_https_and_loopback_are_safe(url):
    require_safe("repo", url)


def test_plain_http_stops_the_run(tmp_path, repo, publish):
    # To the system 127.1 is this very server, so nothing else could be reached if the guard were gone.
    packed(tmp_path, {"repo": {"type": "maven", "url": repo.url.replace("127.0.0.1", "127.1")}})
    assert "unencrypted" in publish(tmp_path, "release", expect=1)
    assert not repo.log


def test_an_address_may_come_from_the_environment(tmp_path, repo, publish, environment):
    packed(tmp_path, {"repo": {"type": "maven", "url": "${WHERE_IT_IS}/"}})
    assert "WHERE_IT_IS, which is not set" in publish(tmp_path, "release", expect=1)
    environment(WHERE_IT_IS=repo.url, REPO_PASSWORD=f"{PASSWORD}\r\n")
    publish(tmp_path, "release")


def test_a_redirected_upload_is_not_followed(project, repo, publish):
    with FakeMaven() as other:
        repo.fail_once(JAR, lambda _: Answer(307, headers={"Location": f"{other.url}/x"}))
        assert "follow no redirect" in publish(project, "release", expect=1)
    assert not other.log


def test_a_redirected_read_goes_without_credentials(project, repo, publish):
    with FakeMaven() as other:
        other.interfere = lambda *_: Answer(404)
        repo.fail_once(r"GET .*\.pom", lambda _: Answer(302, headers={"Location": f"{other.url}/x"}))
        publish(project, "release")
    assert [request.headers["Authorization"] for request in other.log] == [None]


def test_loopback_does_not_go_through_a_proxy(project, publish, environment):
    with FakeMaven() as proxy:
        environment(http_proxy=proxy.origin, no_proxy="", NO_PROXY="")
        publish(project, "release")
    assert not proxy.log


def test_a_server_that_repeats_the_secret_does_not_get_it_printed(project, repo, publish):
    repo.fail_once(JAR, lambda _: Answer(400, f"bad login {USER}:{PASSWORD} {encoded()}"))
    assert f"bad login {USER}:*** ***" in publish(project, "release", expect=1)


@pytest.mark.parametrize(
    ("status", "headers"),
    [
        (429, lambda: {"Retry-After": "40"}),
        (403, lambda: {"Retry-After": "40"}),
        (503, lambda: {"Retry-After": formatdate(time.time() + 45, usegmt=True)}),
        (403, lambda: {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 45)}),
    ],
)
def test_a_pause_that_is_asked_for_is_taken(project, repo, publish, pauses, status, headers):
    repo.fail_once(JAR, lambda _: Answer(status, headers=headers()))
    publish(project, "release")
    assert 40 <= max(pauses) < 60


def test_retries_back_off_and_end(project, repo, publish, pauses):
    repo.interfere = lambda request, act: Answer(503) if request.method == "PUT" else act()
    assert "run this again later" in publish(project, "release", expect=1)
    assert pauses == sorted(pauses) and len(pauses) == len(client.PAUSES)


def test_after_a_time_out_it_asks_and_does_not_send_again(project, repo, publish, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUTS", (30, 1))
    finished = threading.Event()
    repo.fail_once(JAR, lambda act: (act(), finished.wait(60))[0])
    assert "timed out" in publish(project, "release")
    finished.set()
    assert set(repo.made_public.values()) == {1}


def test_writes_keep_to_the_limit(pauses):
    limiter = RateLimiter(writes_per_minute=3)
    for _ in range(4):
        limiter.wait(is_write=False)
        assert not pauses
        limiter.wait(is_write=True)
    assert 50 < sum(pauses) <= 60


def test_a_body_streams_and_takes_back_its_progress_when_repeated(tmp_path):
    (tmp_path / "file").write_bytes(bytes(1 << 20))
    reports = []
    body = Body(b"head", tmp_path / "file", report=reports.append)
    assert max(map(len, body)) < 1 << 20
    assert sum(map(len, body)) == len(body) == sum(reports) + 4


@pytest.mark.parametrize("content", ["<html>Sign in</html>", [1], {"message": "other"}])
def test_a_server_of_another_kind_gets_a_clear_error(tmp_path, everywhere, portal, hub, publish, content):
    packed(tmp_path, everywhere)
    portal.interfere = hub.interfere = lambda *_: Answer(200, content)
    assert publish(tmp_path, "release", expect=1).count("did not answer as this type of registry does") == 2
