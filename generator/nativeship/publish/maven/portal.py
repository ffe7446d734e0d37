"""The Central Portal's publishing API."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from nativeship.core.findings import Failure
from nativeship.facts.registries import Registry
from nativeship.model.files import Coordinate
from nativeship.publish import access
from nativeship.publish.client import NOT_FOUND, NOT_OFFERED, TRANSIENT, Client
from nativeship.publish.form import form_body

_CENTRAL = "https://central.sonatype.com"
API, SNAPSHOTS = "/api/v1/publisher", "/repository/maven-snapshots"
PORTAL_TRANSIENT = TRANSIENT | {401}
"""The Portal sometimes answers 401 to valid credentials."""


def portal_address(registry: Registry) -> str:
    url = access.address(registry, registry.url or _CENTRAL)
    return re.sub(rf"({API}(/upload)?|/api/v1|/api|{SNAPSHOTS})?/*$", "", url, count=1)


class Deployment(NamedTuple):
    """An uploaded bundle, as `DeploymentApiResponse` in central-publishing-maven-plugin 0.11 has it."""

    id: str
    name: str
    state: str
    errors: tuple[str, ...]
    warnings: tuple[str, ...]
    purls: tuple[str, ...]

    @property
    def is_validating(self) -> bool:
        return self.state in ("PENDING", "VALIDATING")

    @property
    def is_public(self) -> bool:
        """Whether it is past the point where it could be dropped."""
        return self.state in ("PUBLISHING", "PUBLISHED")

    def holds(self, coordinate: Coordinate) -> bool:
        """Whether it lists this artifact. The Portal fills that list only after validation."""
        return any(
            each.startswith(f"pkg:maven/{coordinate.group}/{coordinate.artifact}@") for each in self.purls
        )


class Portal:
    """The calls of the API, for one account."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._api = client.home + API

    def is_published(self, coordinate: Coordinate, version: str) -> bool:
        query = urlencode({"namespace": coordinate.group, "name": coordinate.artifact, "version": version})
        reply = self._client.get(f"{self._api}/published?{query}", expect=NOT_FOUND | NOT_OFFERED)
        return reply.ok and self._client.json(reply, lambda answer: answer["published"] is True)

    def named(self, start: str) -> list[Deployment]:
        """The deployments whose names have this start. The list is undocumented, and can lag or fail."""

        def ids(page: Mapping[str, Any]) -> list[str]:
            listed = page["deployments"]
            return [each["deploymentId"] for each in listed if each["deploymentName"].startswith(start)]

        url = f"{self._api}/deployments?{urlencode({'deploymentName': start})}"
        try:
            listed = self._client.json(self._client.get(url, expect=()), ids)
        except Failure:
            return []
        return list(filter(None, map(self.status, listed)))

    def upload(self, name: str, bundle: Path, report: Callable[[int], None]) -> str:
        """The new deployment's id."""
        arrived: list[Deployment] = []

        def has_arrived() -> bool:
            arrived.extend(self.named(name))
            return bool(arrived)

        url = f"{self._api}/upload?{urlencode({'name': name, 'publishingType': 'USER_MANAGED'})}"
        reply = self._client.change("POST", url, form_body((), "bundle", bundle, report), has_arrived)
        if reply is None:
            return arrived[0].id
        if not re.fullmatch(r"[\w-]{1,100}", id := reply.text.strip()):
            raise self._client.unexpected(reply)
        return id

    def status(self, id: str) -> Deployment | None:
        reply = self._client.request("POST", f"{self._api}/status?{urlencode({'id': id})}", expect=NOT_FOUND)
        return self._client.json(reply, partial(_deployment, id)) if reply.ok else None

    def publish(self, id: str) -> None:
        def is_public() -> bool:
            deployment = self.status(id)
            return deployment is not None and deployment.is_public

        self._client.change("POST", f"{self._api}/deployment/{id}", None, is_public)

    def drop(self, id: str) -> None:
        self._client.request("DELETE", f"{self._api}/deployment/{id}", expect=NOT_FOUND)


def _deployment(id: str, status: Mapping[str, Any]) -> Deployment:
    errors = status.get("errors") or {}
    lines = tuple(f"{subject}: {message}" for subject, messages in errors.items() for message in messages)
    warnings, purls = (tuple(map(str, status.get(key) or ())) for key in ("warnings", "purls"))
    return Deployment(id, status.get("deploymentName", ""), status["deploymentState"], lines, warnings, purls)
