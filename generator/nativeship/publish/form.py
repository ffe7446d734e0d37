"""Multipart forms that stream their file from disk."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from urllib3.fields import RequestField

from nativeship.publish.body import BINARY, Body


def form_body(
    fields: Iterable[tuple[str, str]], file_field: str, path: Path, report: Callable[[int], None]
) -> Body:
    """A multipart form whose last part is a file."""
    boundary = os.urandom(16).hex()

    def heading(name: str, filename: str | None = None) -> str:
        field = RequestField(name, "", filename)
        field.make_multipart(content_type=BINARY if filename else None)
        return f"--{boundary}\r\n{field.render_headers()}"

    text = "".join(f"{heading(name)}{value}\r\n" for name, value in fields) + heading(file_field, path.name)
    parts = (text.encode(), path, f"\r\n--{boundary}--\r\n".encode())
    return Body(*parts, content_type=f"multipart/form-data; boundary={boundary}", report=report)
