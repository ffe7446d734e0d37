"""HTTP for registries: retries what is transient, and asks before it sends anything again."""

import hashlib
import json
import random
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, NamedTuple, TypeVar

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from nativeship import __version__
from nativeship.core.findings import Failure
from nativeship.publish import pacing
from nativeship.publish.access import Credentials, origin
from nativeship.publish.body import CHUNK, Body

T = TypeVar("T")

TRANSIENT = frozenset({408, 429, 500, 502, 503, 504})
NOT_FOUND = frozenset({404, 410})
NOT_OFFERED = frozenset({405, 501})

PAUSES = (0.25, 0.5, 1, 2, 4, 8, 16)
TIMEOUTS = (30, 60)
"""Seconds to connect, and seconds of silence after that. An upload gets one more for each megabyte."""
_LONGEST_RETRY_AFTER = 900
_LONGEST_DOUBT = 2
"""Where a 401 may be transient, the last pause that it gets: wrong credentials should fail soon."""
_DUPLICATE = frozenset({400, 409, 422})
"""How registries refuse what they already have."""
_LAG_SECONDS = 15
_LARGEST_REPLY = 64 << 20
_EXCERPT = 600


class Reply(NamedTuple):
    """A download's `content` is not kept, only its digest."""

    status: int
    url: str
    headers: Mapping[str, str]
    content: bytes
    sha256: str
    next_page: str | None

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def text(self) -> str:
        return self.content.decode(errors="replace")


def _session() -> requests.Session:
    session = requests.Session()
    session.headers["User-Agent"] = f"nativeship/{__version__}"
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(pool_maxsize=64))
    return session


@dataclass
class Client:
    """Credentials go to the origin of `home` and nowhere else."""

    name: str
    home: str
    credentials: Callable[[], Credentials | None]
    note: Callable[[str], None]
    headers: Mapping[str, str] = field(default_factory=dict)
    transient: Collection[int] = TRANSIENT
    pace: pacing.Pace = field(default_factory=pacing.Pace)
    session: requests.Session = field(default_factory=_session)

    def __post_init__(self) -> None:
        # Plain HTTP means loopback, and a proxy from the environment would see the credentials.
        self.session.trust_env = not self.home.lower().startswith("http:")

    def get(self, url: str, accept: str = "", expect: Collection[int] = NOT_FOUND) -> Reply:
        """A success, or one of the statuses in `expect`."""
        return self.request("GET", url, headers={"Accept": accept} if accept else {}, expect=expect)

    def download(self, url: str, accept: str = "*/*") -> Reply:
        """Streams a file for its digest."""
        headers = {"Accept": accept, "Accept-Encoding": "identity"}
        return self.request("GET", url, headers=headers, expect=NOT_FOUND | NOT_OFFERED, keep=False)

    def request(
        self,
        method: str,
        url: str,
        body: Body | None = None,
        *,
        headers: Mapping[str, str] | None = None,
        expect: Collection[int] = (),
        keep: bool = True,
    ) -> Reply:
        """For what does no harm when it is done twice."""
        reply = self._persist(method, url, expect, lambda: self._once(method, url, body, headers or {}, keep))
        assert reply
        return reply

    def change(
        self, method: str, url: str, body: Body | None, done: Callable[[], bool], expect: Collection[int] = ()
    ) -> Reply | None:
        """For what must happen once. After a failure `done` asks the registry; a yes gives None."""
        return self._persist(method, url, expect, lambda: self._once(method, url, body, {}, True), done)

    @staticmethod
    def comes_true(done: Callable[[], bool]) -> bool:
        """A registry may refuse a duplicate before it lists the original."""
        return any(done() for _ in pacing.polling(_LAG_SECONDS))

    def json(self, reply: Reply, build: Callable[[Any], T]) -> T:
        """`build` turns the JSON into a value; whatever it trips over counts as an unexpected answer."""
        try:
            return build(json.loads(reply.content))
        except (ValueError, TypeError, KeyError, AttributeError):
            raise self.unexpected(reply) from None

    def unexpected(self, reply: Reply) -> Failure:
        message = f"{self.name}: {_shown(reply.url)} did not answer as this type of registry does"
        advice = "check the registry's `type` and `url`"
        return Failure.of("registry", message, help=advice, detail=self._excerpt(reply.text))

    def _persist(
        self,
        method: str,
        url: str,
        expect: Collection[int],
        attempt: Callable[[], Reply],
        done: Callable[[], bool] | None = None,
    ) -> Reply | None:
        pauses, is_repeat = iter(PAUSES), False
        while True:
            self.pace.wait(is_write=method != "GET")
            try:
                reply = attempt()
            except requests.RequestException as error:
                failure = self._unanswered(method, url, error)
                lasting = isinstance(error, requests.exceptions.SSLError) and "CERTIFICATE" in str(error)
                pause = None if lasting or isinstance(error, ValueError) else next(pauses, None)
            else:
                if reply.ok or reply.status in expect:
                    return reply
                if done and is_repeat and reply.status in _DUPLICATE and self.comes_true(done):
                    return None
                failure, pause = self._refused(method, reply), self._pause_after(reply, next(pauses, None))
            if pause is not None:
                problem = str(failure).removeprefix(f"{self.name}: ")
                self.note(f"{problem}; going on in {round(pause, 2):g} s")
                pacing.sleep(pause * random.uniform(1, 1.2))
            if done and done():
                return None
            if pause is None:
                raise failure
            is_repeat = True

    def _pause_after(self, reply: Reply, back_off: float | None) -> float | None:
        """None if trying again is of no use."""
        asked = _asked_pause(reply)
        transient = reply.status in self.transient or (reply.status == 403 and asked > 0)
        if not transient or back_off is None or asked > _LONGEST_RETRY_AFTER:
            return None
        if reply.status == 401 and back_off > _LONGEST_DOUBT:
            return None
        self.pace.hold(asked)
        return max(back_off, asked)

    def _once(
        self, method: str, url: str, body: Body | None, headers: Mapping[str, str], keep: bool
    ) -> Reply:
        sent = {**self.headers, **headers, **({"Content-Type": body.content_type} if body else {})}
        to_connect, to_answer = TIMEOUTS
        # requests drops the credentials when a read is redirected to another origin. Writes follow nothing.
        with self.session.request(
            method,
            url,
            data=body,
            headers=sent,
            auth=self._authorise,
            stream=True,
            allow_redirects=method == "GET",
            timeout=(to_connect, to_answer + len(body or ()) // 1_000_000),
        ) as response:
            digest, content = hashlib.sha256(), bytearray()
            for chunk in response.iter_content(CHUNK):
                digest.update(chunk)
                if (keep or not response.ok) and len(content) < _LARGEST_REPLY:
                    content += chunk
        next_page = response.links.get("next", {}).get("url")
        return Reply(
            response.status_code,
            response.url,
            response.headers,
            bytes(content),
            digest.hexdigest(),
            next_page,
        )

    def _authorise(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if origin(request.url or "") == origin(self.home) and (credentials := self.credentials()):
            request.headers["Authorization"] = f"{credentials.scheme} {credentials.token}"
        return request

    def _unanswered(self, method: str, url: str, error: BaseException) -> Failure:
        while cause := error.__cause__ or error.__context__:
            error = cause
        message = f"{self.name}: {method} {_shown(url)} got no answer ({self._excerpt(str(error))})"
        return Failure.of("registry", message, help="check the address and the network, then run this again")

    def _refused(self, method: str, reply: Reply) -> Failure:
        phrase = next((status.phrase for status in HTTPStatus if status == reply.status), "")
        message = f"{self.name}: {method} {_shown(reply.url)} got {reply.status} {phrase}".rstrip()
        rule, advice = "registry", "mend the cause, then run this again: it sends only what is missing"
        if reply.status in self.transient and reply.status != 401:
            advice = "run this again later: it sends only what is missing"
        elif reply.status in (401, 403):
            rule, advice = "credentials", "check that the credentials are current and may publish there"
        elif reply.status == 413:
            advice = "the upload is larger than the registry takes"
        elif location := reply.headers.get("Location"):
            advice = f"uploads follow no redirect; if you trust {_shown(location)}, make `url` lead there"
        return Failure.of(rule, message, help=advice, detail=self._excerpt(reply.text))

    def _excerpt(self, text: str) -> str:
        credentials = self.credentials()
        return " ".join((credentials.hidden_in(text) if credentials else text).split())[:_EXCERPT]


def _shown(url: str) -> str:
    """Without the query, which in a redirect's target often is a signed grant."""
    return url.partition("?")[0]


def _asked_pause(reply: Reply) -> float:
    """In seconds; 0 if it asks for none. The last two ways of asking are GitHub's."""
    headers = reply.headers
    with suppress(KeyError, ValueError, InvalidHeader):
        if "Retry-After" in headers:
            return max(Retry().parse_retry_after(headers["Retry-After"]), PAUSES[0])
        if headers["X-RateLimit-Remaining"] == "0":
            return max(float(headers["X-RateLimit-Reset"]) - time.time(), PAUSES[0])
    return 60 if "secondary rate limit" in reply.text else 0
