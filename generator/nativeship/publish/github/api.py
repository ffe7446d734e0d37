"""GitHub's Releases API."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

from nativeship.core.findings import Failure
from nativeship.facts.load import load
from nativeship.facts.registries import Registry
from nativeship.publish import access
from nativeship.publish.body import Body, json_body
from nativeship.publish.client import NOT_FOUND, Client
from nativeship.publish.github.address import repository_api
from nativeship.publish.model import Run
from nativeship.publish.pacing import Pace

T = TypeVar("T")

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}


class Asset(NamedTuple):
    """A failed upload can leave one that is not `whole`. Old ones have no `sha256`."""

    id: int
    name: str
    size: int
    whole: bool
    sha256: str
    download_url: str


class Release(NamedTuple):
    id: int
    tag: str
    draft: bool
    immutable: bool
    body: str
    upload_url: str
    assets: tuple[Asset, ...]


class Releases:
    """The releases of one repository. Nothing is looked up until it is needed."""

    def __init__(self, registry: Registry, run: Run) -> None:
        self._registry, self._run = registry, run

    @cached_property
    def address(self) -> str:
        return f"{repository_api(self._registry, self._run)}/releases"

    @cached_property
    def credentials(self) -> access.Credentials:
        return access.bearer_token(self._registry)

    def all(self) -> list[Release]:
        """Drafts too, which asking by tag would miss."""
        if (found := self._pages(self.address, _release)) is None:
            message = f"{self._registry.name}: there is no {self.address}, or the token may not see it"
            raise Failure.of("registry-address", message, help="check the repository's name and the token")
        return found

    def assets(self, release: Release) -> tuple[Asset, ...]:
        found = self._pages(f"{self.address}/{release.id}/assets", _asset)
        if found is None:
            return next((each.assets for each in self.all() if each.id == release.id), ())
        return tuple(found)

    def sha256_of(self, asset: Asset) -> str:
        """Empty if it can be neither looked up nor downloaded."""
        for url in () if asset.sha256 else (f"{self.address}/assets/{asset.id}", asset.download_url):
            reply = self._client.download(url, accept="application/octet-stream")
            if reply.ok and "json" not in reply.headers.get("Content-Type", ""):
                return reply.sha256
        return asset.sha256

    def create(self, fields: Mapping[str, object], done: Callable[[], bool]) -> Release | None:
        reply = self._client.change("POST", self.address, json_body(fields), done)
        return self._client.json(reply, _release) if reply else None

    def edit(
        self, release: Release, fields: Mapping[str, object], done: Callable[[], bool]
    ) -> Release | None:
        # A draft that is edited without its tag loses it.
        body = json_body({"tag_name": release.tag, **fields})
        reply = self._client.change("PATCH", f"{self.address}/{release.id}", body, done)
        return self._client.json(reply, _release) if reply else None

    def upload(self, release: Release, name: str, body: Body, done: Callable[[], bool]) -> None:
        url = release.upload_url.partition("{")[0]
        access.require_safe(self._registry.name, url)
        replace(self._client, home=url).change("POST", f"{url}?name={quote(name)}", body, done)

    def delete(self, asset: Asset) -> None:
        self._client.request("DELETE", f"{self.address}/assets/{asset.id}", expect=NOT_FOUND)

    @cached_property
    def _client(self) -> Client:
        name, limit = self._registry.name, int(load("registries")["github-limits"]["writes-per-minute"])

        def note(message: str) -> None:
            self._run.progress.note(name, message)

        return Client(name, self.address, lambda: self.credentials, note, _HEADERS, pace=Pace(limit))

    def _pages(self, url: str, build: Callable[[Any], T]) -> list[T] | None:
        replies = [self._client.get(f"{url}?per_page=100")]
        if not replies[0].ok:
            return None
        while following := replies[-1].next_page:
            replies.append(self._client.get(following, expect=()))
        return [
            each for reply in replies for each in self._client.json(reply, lambda page: [*map(build, page)])
        ]


def _release(fields: Mapping[str, Any]) -> Release:
    return Release(
        id=fields["id"],
        tag=fields["tag_name"],
        draft=bool(fields.get("draft")),
        immutable=bool(fields.get("immutable")),
        body=fields.get("body") or "",
        upload_url=fields.get("upload_url", ""),
        assets=tuple(map(_asset, fields.get("assets") or ())),
    )


def _asset(fields: Mapping[str, Any]) -> Asset:
    algorithm, _, digest = (fields.get("digest") or "").partition(":")
    return Asset(
        id=fields["id"],
        name=fields["name"],
        size=fields["size"],
        whole=fields.get("state", "uploaded") == "uploaded",
        sha256=digest if algorithm == "sha256" else "",
        download_url=fields.get("browser_download_url", ""),
    )
