"""What the stand-ins share: routing, a log of requests, and faults on demand."""

import json
import re
import socket
import threading
import time
from base64 import b64encode
from collections import Counter
from contextlib import suppress
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

USER, PASSWORD = "maintainer", "s3cret-t0ken"


def encoded(user=USER, password=PASSWORD):
    return b64encode(f"{user}:{password}".encode()).decode()


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: object
    body: bytes

    @property
    def line(self):
        name = self.query.get("name")
        return f"{self.method} {self.path}" + (f"?name={name}" if name else "")

    def json(self):
        return json.loads(self.body)

    def form(self):
        """The parts of a multipart form, each with its name."""
        heading = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        message = BytesParser().parsebytes(heading + self.body)
        assert not message.defects, message.defects
        return [
            (part.get_param("name", header="Content-Disposition"), part) for part in message.get_payload()
        ]


class Answer(NamedTuple):
    status: int
    body: object = b""
    headers: dict | None = None
    reason: str | None = None


DROP = Answer(0)


def requiring(authorization):
    """Makes a route answer 401 to any other `Authorization`."""

    def decorate(route):
        def guarded(self, request, *groups):
            allowed = request.headers["Authorization"] == authorization
            return route(self, request, *groups) if allowed else Answer(401)

        return guarded

    return decorate


class Fake:
    """`routes` maps `METHOD path-pattern` to a method. An assertion that fails in one is a violation."""

    routes = ()
    type = ""
    path = ""

    def __init__(self):
        self._server = _Server()
        self._server.fake = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = self.origin + self.path
        self._lock = threading.RLock()
        self.reset()

    def reset(self):
        self.log, self.violations, self.made_public = [], [], Counter()
        self.interfere = None
        self._server.connections.clear()

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def entry(self):
        """As a spec's own registry."""
        return {"type": self.type, "url": self.url}

    @property
    def writes(self):
        return [each.line for each in self.log if each.method != "GET" and not each.path.endswith("/status")]

    def fail_once(self, line, fault, occurrence=1):
        """`fault(act)` answers a request whose line matches; `act()` lets the server do its work."""
        seen = []

        def interfere(request, act):
            with self._lock:
                matches = re.fullmatch(line, request.line)
                seen.extend([request] if matches else [])
                due = matches and len(seen) == occurrence
            return fault(act) if due else act()

        self.interfere = interfere

    def wait_until_idle(self):
        """Until connections made since `reset` are closed: a killed client's requests may still arrive."""
        while self._server.connections:
            time.sleep(0.01)

    def answer(self, request):
        self.log.append(request)
        return self.interfere(request, lambda: self._act(request)) if self.interfere else self._act(request)

    def _act(self, request):
        try:
            for pattern, name in self.routes:
                if found := re.fullmatch(pattern, f"{request.method} {request.path}"):
                    with self._lock:
                        return getattr(self, name)(request, *found.groups())
            raise AssertionError("no such endpoint")
        except (AssertionError, KeyError, ValueError) as error:
            self.violations.append(f"{request.line}: {error!r}")
            return Answer(400, str(error))


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.connections = set()

    def process_request(self, request, client_address):
        self.connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request):
        self.connections.discard(request)
        super().close_request(request)

    def handle_error(self, *_):
        """Clients get killed here on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self._serve
        raise AttributeError(name)

    def log_message(self, *_):
        pass

    def _serve(self):
        url, length = urlsplit(self.path), int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        request = Request(self.command, unquote(url.path), dict(parse_qsl(url.query)), self.headers, body)
        if "Transfer-Encoding" in self.headers:
            self.server.fake.violations.append(f"{request.line}: chunked")
        answer = self.server.fake.answer(request) if len(body) == length else DROP
        if answer is DROP:
            self.close_connection = True
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)
            return
        content, headers = answer.body, answer.headers or {}
        if isinstance(content, dict | list):
            content, headers = json.dumps(content), {"Content-Type": "application/json", **headers}
        content = content.encode() if isinstance(content, str) else content
        self.send_response(answer.status, answer.reason)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else content)
