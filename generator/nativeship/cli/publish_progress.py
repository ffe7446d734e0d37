"""Show how uploads are going: lines for a log, and bars too on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from nativeship.cli.report import say
from nativeship.publish.model import Progress

if TYPE_CHECKING:
    import rich.progress


class _Lines(Progress):
    """Progress as lines of a log."""

    def note(self, destination: str, message: str) -> None:
        say(f"{destination}: {message}", err=True)


class _Bars(Progress):
    """Progress as a bar for each registry."""

    def __init__(self, bars: "rich.progress.Progress") -> None:
        self._bars = bars
        self._tasks: dict[str, tuple[rich.progress.TaskID, int]] = {}

    def expect(self, destination: str, size: int) -> None:
        task, total = self._tasks.get(destination) or (self._bars.add_task(destination), 0)
        self._tasks[destination] = task, total + size
        self._bars.update(task, total=total + size)

    def advance(self, destination: str, size: int) -> None:
        self._bars.advance(self._tasks[destination][0], size)

    def note(self, destination: str, message: str) -> None:
        self._bars.console.out(f"{destination}: {message}", highlight=False)


@contextmanager
def shown_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    from rich import console, progress

    columns = (progress.BarColumn(), progress.DownloadColumn(), progress.TransferSpeedColumn())
    terminal = console.Console(stderr=True)
    with progress.Progress("{task.description}", *columns, console=terminal, transient=True) as bars:
        yield _Bars(bars)
