"""An HTTP client for registries. It retries transient failures, and checks before repeating an upload."""

import hashlib
import html
import json
import random
import re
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
LISTING_DELAY = 15
"""Seconds that a registry gets to list a file that it has refused as a duplicate."""
_MAX_RETRY_AFTER = 900
_MAX_BACKOFF_AFTER_401 = 2
"""Where a 401 can be transient it is retried only briefly, so that wrong credentials fail soon."""
_DUPLICATE = frozenset({400, 409, 422})
_MAX_REPLY_BYTES = 64 << 20
_MAX_EXCERPT = 600
_CONNECTIONS = HTTPAdapter(pool_maxsize=64)
"""One pool for all clients, so that registries on one host reuse connections."""


class Reply(NamedTuple):
    """An HTTP response. For a download, `content` is empty and only `sha256` is set."""

    status: int
    reason: str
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

    @property
    def standard_reason(self) -> str:
        return next((status.phrase for status in HTTPStatus if status == self.status), "")

    @property
    def explanation(self) -> str:
        """Why the server refused, without markup.

        PyPI puts that in the reason phrase, and sends an HTML page as the body:
        https://github.com/pypi/warehouse/blob/main/warehouse/forklift/utils.py
        """
        reason = "" if self.reason.lower() == self.standard_reason.lower() else self.reason
        if "html" not in self.headers.get("Content-Type", ""):
            return f"{reason} {self.text}"
        body = self.text.rpartition("</head>")[2]
        return reason or html.unescape(re.sub(r"<[^<>]*>", " ", body))


def _session() -> requests.Session:
    session = requests.Session()
    session.headers["User-Agent"] = f"nativeship/{__version__}"
    for scheme in ("http://", "https://"):
        session.mount(scheme, _CONNECTIONS)
    return session


@dataclass
class Client:
    """The connection to one registry. Credentials go only to the origin of `home`.

    `write_advice` says, by status, what to do when a write is refused.
    """

    name: str
    home: str
    credentials: Callable[[], Credentials | None]
    note: Callable[[str], None]
    headers: Mapping[str, str] = field(default_factory=dict)
    transient: Collection[int] = TRANSIENT
    write_advice: Mapping[int, str] = field(default_factory=dict)
    follows_redirects: bool = True
    limiter: pacing.RateLimiter = field(default_factory=pacing.RateLimiter)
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
        make_body: Callable[[], Body | None] = lambda: None,
        *,
        headers: Mapping[str, str] | None = None,
        expect: Collection[int] = (),
        keep: bool = True,
    ) -> Reply:
        """A request that is safe to repeat. `make_body` is called for each attempt."""
        reply = self._with_retries(
            method, url, expect, lambda: self._once(method, url, make_body(), headers or {}, keep)
        )
        assert reply
        return reply

    def change(
        self, method: str, url: str, body: Body | None, done: Callable[[], bool], expect: Collection[int] = ()
    ) -> Reply | None:
        """A write that must happen only once. Gives None if it failed but `done` finds it applied."""
        return self._with_retries(method, url, expect, lambda: self._once(method, url, body, {}, True), done)

    def json(self, reply: Reply, build: Callable[[Any], T]) -> T:
        """`build` turns the JSON into a value. If it fails, the answer is reported as unexpected."""
        try:
            return build(json.loads(reply.content))
        except (ValueError, TypeError, KeyError, AttributeError):
            raise self.unexpected(reply) from None

    def unexpected(self, reply: Reply) -> Failure:
        message = f"{self.name}: {_shown(reply.url)} did not answer as this type of registry does"
        advice = "check the registry's `type` and `url`"
        return Failure.of("registry", message, help=advice, detail=self._excerpt(reply.text))

    def _with_retries(
        self,
        method: str,
        url: str,
        expect: Collection[int],
        attempt: Callable[[], Reply],
        done: Callable[[], bool] | None = None,
    ) -> Reply | None:
        pauses, is_repeat = iter(PAUSES), False
        while True:
            self.limiter.wait(is_write=method != "GET")
            try:
                reply = attempt()
            except requests.RequestException as error:
                failure = self._unanswered(method, url, error)
                is_permanent = isinstance(error, requests.exceptions.SSLError) and "CERTIFICATE" in str(error)
                pause = None if is_permanent or isinstance(error, ValueError) else next(pauses, None)
            else:
                if reply.ok or reply.status in expect:
                    return reply
                if (
                    done
                    and is_repeat
                    and reply.status in _DUPLICATE
                    and pacing.poll_until(done, LISTING_DELAY)
                ):
                    return None
                failure, pause = self._refused(method, reply), self._pause_after(reply, next(pauses, None))
            if pause is not None:
                problem = str(failure).removeprefix(f"{self.name}: ")
                self.note(f"{problem}; retrying in {round(pause, 2):g} s")
                pacing.sleep(pause * random.uniform(1, 1.2))
            if done and done():
                return None
            if pause is None:
                raise failure
            is_repeat = True

    def _pause_after(self, reply: Reply, back_off: float | None) -> float | None:
        """Seconds to wait before the next attempt; None if there should be none."""
        asked = _requested_pause(reply)
        transient = reply.status in self.transient or (reply.status == 403 and asked > 0)
        if not transient or back_off is None or asked > _MAX_RETRY_AFTER:
            return None
        if reply.status == 401 and back_off > _MAX_BACKOFF_AFTER_401:
            return None
        self.limiter.pause_for(asked)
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
            allow_redirects=method == "GET" and self.follows_redirects,
            timeout=(to_connect, to_answer + len(body or ()) // 1_000_000),
        ) as response:
            digest, content = hashlib.sha256(), bytearray()
            for chunk in response.iter_content(CHUNK):
                digest.update(chunk)
                if (keep or not response.ok) and len(content) < _MAX_REPLY_BYTES:
                    content += chunk
        next_page = response.links.get("next", {}).get("url")
        return Reply(
            response.status_code,
            response.reason or "",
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
        message = f"{self.name}: {method} {_shown(reply.url)} got {reply.status} {reply.standard_reason}"
        rule, advice = "registry", "fix the cause, then run this again: it sends only what is missing"
        if reply.status in self.transient and reply.status != 401:
            advice = "run this again later: it sends only what is missing"
        elif reply.status in (401, 403):
            rule, advice = "credentials", "check that the credentials are current and may publish there"
        elif reply.status == 413:
            advice = "the upload is larger than the registry takes"
        elif location := reply.headers.get("Location"):
            advice = f"uploads follow no redirect; if you trust {_shown(location)}, make `url` lead there"
        if method != "GET":
            advice = self.write_advice.get(reply.status, advice)
        return Failure.of(rule, message.rstrip(), help=advice, detail=self._excerpt(reply.explanation))

    def _excerpt(self, text: str) -> str:
        credentials = self.credentials()
        return " ".join((credentials.redact(text) if credentials else text).split())[:_MAX_EXCERPT]


def _shown(url: str) -> str:
    """The URL without its query, which after a redirect often holds an access token."""
    return url.partition("?")[0]


def _requested_pause(reply: Reply) -> float:
    """The seconds that the server asks us to wait, or 0. The last two forms are GitHub's."""
    headers = reply.headers
    with suppress(KeyError, ValueError, InvalidHeader):
        if "Retry-After" in headers:
            return max(Retry().parse_retry_after(headers["Retry-After"]), PAUSES[0])
        if headers["X-RateLimit-Remaining"] == "0":
            return max(float(headers["X-RateLimit-Reset"]) - time.time(), PAUSES[0])
    return 60 if "secondary rate limit" in reply.text else 0
