"""JSON files that one stage leaves for the next, and that later releases must still open."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from nativeship.core.findings import Failure, Place

T = TypeVar("T")
FORMAT = 2


def is_outside(path: str) -> bool:
    """Whether a path in a record leads out of its folder, on any system."""
    parsed = PurePosixPath(path.replace("\\", "/"))
    return parsed.is_absolute() or ".." in parsed.parts or ":" in path


def dump_record(content: Mapping[str, Any]) -> str:
    return json.dumps({"format": FORMAT, **content}, indent=2) + "\n"


def parse_record(content: bytes, name: str, build: Callable[[dict[str, Any]], T], remedy: str) -> T:
    """Read a record. `build` turns the JSON into a value; if it fails, the file counts as damaged."""
    try:
        record = json.loads(content)
        if record.pop("format") > FORMAT:
            message = "a newer nativeship wrote this file"
            raise Failure.of("manifest", message, Place(name), help=f"upgrade nativeship, or {remedy}")
        return build(record)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise Failure.of(
            "manifest", f"the file is damaged ({type(error).__name__}: {error})", Place(name), help=remedy
        ) from None


def read_record(root: Path, name: str, build: Callable[[dict[str, Any]], T], remedy: str) -> T:
    if not (root / name).is_file():
        raise Failure.of("manifest", f"{name} is missing", help=remedy)
    return parse_record((root / name).read_bytes(), name, build, remedy)
