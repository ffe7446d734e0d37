"""Run parts of one build at the same time, with a log that reads as if they had run in turn."""

import io
import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event
from typing import TypeVar

from nativeship.core.findings import Failure
from nativeship.workspace.shared_shell import SharedShell
from nativeship.workspace.shell import Shell
from nativeship.workspace.workspace import Workspace

T = TypeVar("T")
R = TypeVar("R")
_Lines = SimpleQueue[tuple[str, str] | None]
"""Each line of a task's log with its step, and then None."""

JOBS_VARIABLE = "CMAKE_BUILD_PARALLEL_LEVEL"
_MEMORY_PER_TASK = 2 << 30
_CGROUP_LIMIT = Path("/sys/fs/cgroup/memory.max")


def run_concurrently(workspace: Workspace, task: Callable[[Workspace, T], R], items: Sequence[T]) -> list[R]:
    """The result of `task` for each item, in order. Each task gets its own view of the workspace.

    Tasks may compete for memory, or for a port that the project's tests use. So after a failure no more
    start, and the failed ones and the rest run in turn. `task` must be safe to repeat.
    """
    limit = _job_limit(workspace)
    workers = worker_count(len(items), limit, _total_memory())
    results = _first_attempts(workspace, task, items, workers, limit // workers) if workers > 1 else {}
    return [results[index] if index in results else task(workspace, item) for index, item in enumerate(items)]


def worker_count(tasks: int, limit: int, memory: int | None) -> int:
    """The fewest workers that finish in as few rounds as the limit and the memory allow."""
    most = max(1, min(limit, memory // _MEMORY_PER_TASK if memory else limit))
    return math.ceil(tasks / math.ceil(tasks / most)) if tasks else 1


def _job_limit(workspace: Workspace) -> int:
    """How many compilers may run at once. Like Ninja, allow more than the cores: each also waits for I/O."""
    if (given := workspace.environment.get(JOBS_VARIABLE, "")).isdecimal() and int(given):
        return int(given)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return cores + 1 if cores > 1 else 1


def _total_memory() -> int | None:
    """In bytes. None on Windows, where the standard library cannot tell."""
    if not hasattr(os, "sysconf"):
        return None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    with suppress(OSError, ValueError):  # No such file, or `max`.
        memory = min(memory, int(_CGROUP_LIMIT.read_bytes()))
    return memory


def _first_attempts(
    workspace: Workspace, task: Callable[[Workspace, T], R], items: Sequence[T], workers: int, jobs: int
) -> dict[int, R]:
    """The results of the tasks that succeeded, by their item's index. Each may run `jobs` compilers."""
    results: dict[int, R] = {}
    stop, interrupted = Event(), Event()
    shell: Shell = workspace.shell
    if workspace.in_container:
        shell = SharedShell(shell, workspace.work, interrupted)

    def attempt(index: int, lines: _Lines) -> None:
        try:
            if not stop.is_set():
                results[index] = task(_view(workspace, shell, lines, jobs), items[index])
        except Failure:
            stop.set()
            lines.put(("retry", "That failed while other steps ran. It will run again by itself."))
        finally:
            lines.put(None)

    logs = [_Lines() for _ in items]
    with ThreadPoolExecutor(workers) as pool:
        try:
            futures = [pool.submit(attempt, *each) for each in enumerate(logs)]
            for future, lines in zip(futures, logs, strict=True):
                _follow(workspace, future, lines)
        finally:
            stop.set()
            interrupted.set()
    return results


def _view(workspace: Workspace, shell: Shell, lines: _Lines, jobs: int) -> Workspace:
    view = Workspace(workspace.root, workspace.variant, shell, io.StringIO(), lambda *line: lines.put(line))
    view.environment, view.sources = workspace.environment | {JOBS_VARIABLE: str(jobs)}, workspace.sources
    return view


def _follow(workspace: Workspace, future: Future[None], lines: _Lines) -> None:
    """Copy a task's lines to the log until it ends."""
    while True:
        # A wait without a timeout would miss a Ctrl-C that is delivered to another thread.
        with suppress(Empty):
            if not (line := lines.get(timeout=0.1)):
                return future.result()
            workspace.note(*line)
