"""GitHub's Releases API."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

from nativeship.core.findings import Failure
from nativeship.facts.load import load
from nativeship.facts.registries import Registry
from nativeship.model.plan import Plan
from nativeship.publish import access
from nativeship.publish.body import Body, json_body
from nativeship.publish.client import NOT_FOUND, Client, Reply
from nativeship.publish.github.address import repository_api
from nativeship.publish.model import Progress
from nativeship.publish.pacing import RateLimiter

T = TypeVar("T")

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_RECENT = 100


class Asset(NamedTuple):
    """A file of a release. A failed upload can leave one that is not `whole`. Old ones have no `sha256`."""

    id: int
    name: str
    size: int
    whole: bool
    sha256: str
    download_url: str


class Release(NamedTuple):
    """A release or a draft. `target` is where its tag will be created, if the tag does not exist."""

    id: int
    tag: str
    target: str
    draft: bool
    immutable: bool
    body: str
    upload_url: str
    assets: tuple[Asset, ...]


class Releases:
    """The releases of one repository. Nothing is looked up until it is needed."""

    def __init__(self, registry: Registry, plan: Plan, progress: Progress) -> None:
        self._registry, self._plan, self._progress = registry, plan, progress

    @cached_property
    def address(self) -> str:
        return f"{self._repository}/releases"

    @cached_property
    def credentials(self) -> access.Credentials:
        return access.bearer_token(self._registry)

    def all(self) -> Iterator[Release]:
        """The newest first, with drafts. Pages are fetched as they are needed."""
        if (found := self._pages(self.address, _release)) is None:
            message = f"{self._registry.name}: there is no {self.address}, or the token may not see it"
            raise Failure.of("registry-address", message, help="check the repository's name and the token")
        return found

    def recent(self) -> list[Release]:
        """One page of releases. A draft cannot be found by its tag, and a long list can time out."""
        return list(islice(self.all(), _RECENT))

    def by_id(self, id: int) -> Release | None:
        return self._get(f"{self.address}/{id}", _release)

    def by_tag(self, tag: str) -> Release | None:
        return self._get(f"{self.address}/tags/{quote(tag)}", _release)

    def latest(self) -> Release | None:
        return self._get(f"{self.address}/latest", _release)

    def has_tag(self, tag: str) -> bool:
        return self._client.get(f"{self._repository}/git/ref/tags/{quote(tag)}").ok

    @cached_property
    def default_branch(self) -> str:
        return self._get(self._repository, lambda fields: str(fields["default_branch"])) or ""

    def assets(self, release: Release) -> tuple[Asset, ...]:
        return tuple(self._pages(f"{self.address}/{release.id}/assets", _asset) or release.assets)

    def sha256_of(self, asset: Asset) -> str:
        """The asset's digest, by downloading it if need be. Empty if that is not possible."""
        for url in () if asset.sha256 else (f"{self.address}/assets/{asset.id}", asset.download_url):
            reply = self._client.download(url, accept="application/octet-stream")
            if reply.ok and "json" not in reply.headers.get("Content-Type", ""):
                return reply.sha256
        return asset.sha256

    def create(self, fields: Mapping[str, object], done: Callable[[], bool]) -> Release | None:
        reply = self._writer(fields).change("POST", self.address, json_body(fields), done)
        return self._client.json(reply, _release) if reply else None

    def edit(
        self, release: Release, fields: Mapping[str, object], done: Callable[[], bool]
    ) -> Release | None:
        # A draft that is edited without its tag loses it.
        body = json_body({"tag_name": release.tag, **fields})
        reply = self._writer(fields).change("PATCH", f"{self.address}/{release.id}", body, done)
        return self._client.json(reply, _release) if reply else None

    def upload(self, release: Release, name: str, body: Body, done: Callable[[], bool]) -> None:
        url = release.upload_url.partition("{")[0]
        access.require_safe(self._registry.name, url)
        replace(self._client, home=url).change("POST", f"{url}?name={quote(name)}", body, done)

    def delete(self, asset: Asset) -> None:
        self._client.request("DELETE", f"{self.address}/assets/{asset.id}", expect=NOT_FOUND)

    @cached_property
    def _repository(self) -> str:
        return repository_api(self._registry, self._plan)

    def _writer(self, fields: Mapping[str, object]) -> Client:
        """The client, with advice for the case that GitHub refuses the release's target commit."""
        advice = "check that the token has `contents: write`"
        if target := fields.get("target_commitish"):
            advice += (
                f"; GitHub also refuses to tag {target} if its workflows differ from the default branch's: "
                "then create and push the release's tag yourself, and run this again"
            )
        return replace(self._client, write_advice=dict.fromkeys((403, 404), advice))

    @cached_property
    def _client(self) -> Client:
        name, limit = self._registry.name, int(load("registries")["github-limits"]["writes-per-minute"])

        def note(message: str) -> None:
            self._progress.note(name, message)

        return Client(
            name, self.address, lambda: self.credentials, note, _HEADERS, limiter=RateLimiter(limit)
        )

    def _get(self, url: str, build: Callable[[Any], T]) -> T | None:
        reply = self._client.get(url)
        return self._client.json(reply, build) if reply.ok else None

    def _pages(self, url: str, build: Callable[[Any], T]) -> Iterator[T] | None:
        def items(reply: Reply) -> Iterator[T]:
            while True:
                yield from self._client.json(reply, lambda page: [*map(build, page)])
                if not reply.next_page:
                    return
                reply = self._client.get(reply.next_page, expect=())

        first = self._client.get(f"{url}?per_page=100")
        return items(first) if first.ok else None


def _release(fields: Mapping[str, Any]) -> Release:
    return Release(
        id=fields["id"],
        tag=fields["tag_name"],
        target=fields.get("target_commitish") or "",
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
