"""Ask a Python index which files it holds itself, as opposed to those that it passes on from PyPI."""

from dataclasses import replace

from nativeship.core.findings import Failure
from nativeship.publish.client import NOT_FOUND, NOT_OFFERED, Client, Reply
from nativeship.publish.python.address import Endpoints
from nativeship.publish.python.simple import Link, read_json_links, read_links

_JSON_PAGE = "application/vnd.pypi.simple.v1+json"
_PAGE_TYPES = f"text/html, application/vnd.pypi.simple.v1+html, {_JSON_PAGE};q=0.5"
# By default pypiserver redirects a project that it does not have to PyPI. See `simple` in
# https://github.com/pypiserver/pypiserver/blob/main/pypiserver/_app.py
_NO_PROJECT = frozenset({301, 302, 303, 307, 308, *NOT_FOUND})
_NO_INDEX = frozenset({400, 403, 406, *NOT_OFFERED})
# devpi sends this with every answer. See `meta_headers` in
# https://github.com/devpi/devpi/blob/main/server/devpi_server/views.py
_DEVPI_HEADER = "X-Devpi-Server-Version"


class IndexReader:
    """Reads the project pages of one index."""

    def __init__(self, client: Client, endpoints: Endpoints) -> None:
        self._client, self._simple = client, endpoints.simple
        self._page_client = replace(client, follows_redirects=False)

    def links(self, project: str) -> dict[str, Link] | None:
        """The project's files by name, or None if the index does not have the project."""
        simple = self._simple
        reply = self._page(simple, project)
        if _DEVPI_HEADER not in reply.headers:
            return self._links_in(reply)
        index = simple.rpartition("/")[0]
        if not simple.endswith("/+simple"):
            self._simple = f"{index}/+simple"
            reply = self._page(self._simple, project)
        # devpi also lists the files of the indexes that this one inherits from, such as its mirror of PyPI.
        links = self._links_in(reply)
        return links and {name: link for name, link in links.items() if link.url.startswith(f"{index}/")}

    def sha256_of(self, link: Link) -> str:
        """The file's digest, by downloading it if need be. Empty if that is not possible."""
        if link.sha256:
            return link.sha256
        reply = self._client.download(link.url)
        return reply.sha256 if reply.ok else ""

    def _page(self, simple: str, project: str) -> Reply:
        return self._page_client.get(f"{simple}/{project}/", _PAGE_TYPES, _NO_PROJECT | _NO_INDEX)

    def _links_in(self, reply: Reply) -> dict[str, Link] | None:
        if reply.status in _NO_PROJECT:
            return None
        if reply.ok and _JSON_PAGE in reply.headers.get("Content-Type", ""):
            return self._client.json(reply, lambda page: read_json_links(page, reply.url))
        if reply.ok and "<" in reply.text:
            return read_links(reply.text, reply.url)
        message = (
            f"{self._client.name}: {self._simple}/ is not an index that can be read (HTTP {reply.status})"
        )
        advice = "set the registry's `read-url` to its index; if it has none, give it `write-only: true`"
        raise Failure.of("registry", message, help=advice)
