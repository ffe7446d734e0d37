"""The publish record: which Central deployment is ours, and which files it holds. A re-run reads it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

from nativeship.core.files import write_atomically
from nativeship.core.records import dump_record, read_record
from nativeship.plan.publications import RECORD_DIR


class RecordEntry(NamedTuple):
    """The record of one registry.

    `contents` is the digest of all its files. `deployment` is emptied once Central lists the version.
    """

    contents: str
    deployment: str = ""


Entries = Mapping[str, RecordEntry]


@runtime_checkable
class RecordStore(Protocol):
    """A place that stores the entries, by registry."""

    def load(self) -> Entries: ...

    def save(self, entries: Entries) -> None: ...


class RecordFile:
    """The record as a file in `dist/publishing/`."""

    def __init__(self, root: Path, version: str) -> None:
        self.root, self.name = root, f"{RECORD_DIR}/{version}.json"

    def load(self) -> Entries:
        if not (self.root / self.name).exists():
            return {}
        return read_record(self.root, self.name, entries_from_json, "delete it")

    def save(self, entries: Entries) -> None:
        write_atomically(self.root / self.name, dump_record(entries_as_json(entries)))


class PublishRecord:
    """The record in all its stores. A new runner may find only one of them, so each gets a copy."""

    def __init__(self, *stores: RecordStore) -> None:
        self._stores = stores

    def entries_of(self, registry: str) -> list[RecordEntry]:
        found = (store.load().get(registry) for store in self._stores)
        return list(dict.fromkeys(filter(None, found)))

    def write(self, registry: str, entry: RecordEntry) -> None:
        for store in self._stores:
            if (entries := store.load()).get(registry) != entry:
                store.save({**entries, registry: entry})


def entries_as_json(entries: Entries) -> dict[str, Any]:
    return {"registries": {name: entry._asdict() for name, entry in entries.items()}}


def entries_from_json(record: dict[str, Any]) -> Entries:
    return {name: RecordEntry(**entry) for name, entry in record["registries"].items()}
