"""One command at a time writes to a project's `dist/`."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

_HOLDER = "NATIVESHIP_LOCK"


@contextmanager
def locked_dist(root: Path, on_wait: Callable[[str], None]) -> Iterator[None]:
    """Waits for any other command. One that runs inside the holder, such as a `test`, shares its lock."""
    path = (root / "dist").resolve() / ".lock"
    if os.environ.get(_HOLDER) == str(path):
        yield
        return
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_wait("Waiting for another nativeship command that is writing to dist/")
        lock.acquire()
    os.environ[_HOLDER] = str(path)
    try:
        yield
    finally:
        del os.environ[_HOLDER]
        lock.release()
