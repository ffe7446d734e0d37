"""What a re-run must know and cannot ask a registry: which deployment is ours, and of which bytes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

from nativeship.core.files import write_atomically
from nativeship.core.records import dump_record, read_record
from nativeship.plan.publications import RECORD_DIR


class Entry(NamedTuple):
    """`contents` is the digest of all its files. `deployment` is emptied once Central lists the version."""

    contents: str
    deployment: str = ""


Entries = Mapping[str, Entry]


@runtime_checkable
class Keeper(Protocol):
    """A place for the entries, by registry."""

    def recall(self) -> Entries: ...

    def keep(self, entries: Entries) -> None: ...


class RecordFile:
    def __init__(self, root: Path, version: str) -> None:
        self.root, self.name = root, f"{RECORD_DIR}/{version}.json"

    def recall(self) -> Entries:
        if not (self.root / self.name).exists():
            return {}
        return read_record(self.root, self.name, entries_from_json, "delete it")

    def keep(self, entries: Entries) -> None:
        write_atomically(self.root / self.name, dump_record(entries_as_json(entries)))


class Record:
    """Written to every keeper, since a new runner may find only one of them."""

    def __init__(self, *keepers: Keeper) -> None:
        self._keepers = keepers

    def entries_of(self, registry: str) -> list[Entry]:
        found = (keeper.recall().get(registry) for keeper in self._keepers)
        return list(dict.fromkeys(filter(None, found)))

    def write(self, registry: str, entry: Entry) -> None:
        for keeper in self._keepers:
            if (entries := keeper.recall()).get(registry) != entry:
                keeper.keep({**entries, registry: entry})


def entries_as_json(entries: Entries) -> dict[str, Any]:
    return {"registries": {name: entry._asdict() for name, entry in entries.items()}}


def entries_from_json(record: dict[str, Any]) -> Entries:
    return {name: Entry(**entry) for name, entry in record["registries"].items()}
