"""Request bodies that stream from disk and can be sent again."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from nativeship.publish.pacing import stop_if_interrupted

CHUNK = 1 << 18
BINARY = "application/octet-stream"


class Body:
    """A request body of known length, since registries refuse chunked uploads.

    `report` is called with the number of file bytes sent.
    """

    def __init__(
        self, *parts: bytes | Path, content_type: str = BINARY, report: Callable[[int], None] | None = None
    ) -> None:
        self.parts, self.content_type = parts, content_type
        self._report = report or (lambda _: None)
        self._reported = 0

    def __len__(self) -> int:
        return sum(part.stat().st_size if isinstance(part, Path) else len(part) for part in self.parts)

    def __iter__(self) -> Iterator[bytes]:
        self._advance(-self._reported)
        for part in self.parts:
            if isinstance(part, bytes):
                yield part
                continue
            with part.open("rb") as stream:
                while chunk := stream.read(CHUNK):
                    stop_if_interrupted()
                    yield chunk
                    self._advance(len(chunk))

    def _advance(self, size: int) -> None:
        self._reported += size
        self._report(size)


def json_body(content: object) -> Body:
    return Body(json.dumps(content).encode(), content_type="application/json")
