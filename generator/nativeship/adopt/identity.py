"""A project's name, version and credits, each from the first of its files that gives it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from nativeship.adopt.bindings import Bindings
from nativeship.adopt.draft import Entry
from nativeship.adopt.licences import licence_of
from nativeship.adopt.repository import Repository
from nativeship.core.findings import Failure
from nativeship.plan.version import version_in

CREDITS = ("description", "url", "license", "developers")


def project_entry(repository: Repository, sources: Sequence[Bindings], version: str) -> Entry:
    """The spec's `project`. `version` is the one that the native build states, if any."""

    def first(key: str) -> Any:
        values = (getattr(source, key) for source in sources)
        return next((value for value in values if value and "${" not in value), "")

    name = (
        re.sub(
            r"[^A-Za-z0-9]+", "-", first("name") or repository.url.rpartition("/")[2] or repository.root.name
        )
        .strip("-")
        .lower()
    )
    developers = list(first("developers")) or [repository.owner]
    entry = {
        "name": name or "library",
        "version": _version(repository, sources, version),
        "description": " ".join(first("description").split()),
        "url": repository.url or first("url"),
        "license": first("license") or licence_of(repository.root, repository.files),
        "developers": developers if developers[1:] else developers[0],
    }
    return {key: value for key, value in entry.items() if value}


def _version(repository: Repository, sources: Sequence[Bindings], stated: str) -> str | Entry:
    for file in filter(None, (source.version_from for source in sources)):
        with suppress(Failure):
            version_in(repository.root, file)
            return {"from": file}
    return stated if re.fullmatch(r"\d+(\.\d+)*", stated) else {"from": "git"}
