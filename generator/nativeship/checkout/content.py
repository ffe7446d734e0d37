"""The digest of a file of the checkout, computed once for each state of that file."""

from functools import cache
from pathlib import Path

from nativeship.core.files import sha256_of


def content_of(path: Path) -> str:
    """A file's SHA-256, or nothing if there is no such file."""
    if not path.is_file():
        return ""
    status = path.stat()
    return _digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _digest(path: Path, *_state: int) -> str:
    return sha256_of(path)
