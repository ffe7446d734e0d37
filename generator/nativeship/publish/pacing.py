"""Threads, polling and rate limits."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_FIRST_PAUSE, _MAX_PAUSE = 0.1, 10.0
_interrupted = threading.Event()
"""Ctrl-C reaches only the main thread, which then waits for the others."""


def in_parallel(action: Callable[[T], R], items: Iterable[T], workers: int = 8) -> list[R]:
    """The results, in order. After a failure, running actions finish and the others do not start."""
    with _threads(workers) as pool:
        return [_result(running) for running in [pool.submit(action, item) for item in items]]


@contextmanager
def in_background(action: Callable[[], object]) -> Iterator[None]:
    """Runs `action` during the block. Its exception is raised after the block, unless the block fails."""
    with _threads(1) as pool:
        running = pool.submit(action)
        yield
        _result(running)


def _result(running: Future[R]) -> R:
    """Waits with a timeout: an unlimited wait misses a Ctrl-C that is delivered to another thread."""
    while not wait([running], timeout=0.1).done:
        pass
    return running.result()


@contextmanager
def _threads(count: int) -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    except KeyboardInterrupt:
        _interrupted.set()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def stop_if_interrupted() -> None:
    if _interrupted.is_set():
        raise KeyboardInterrupt


def sleep(seconds: float) -> None:
    _interrupted.wait(seconds)
    stop_if_interrupted()


def polling(seconds: float) -> Iterator[None]:
    """Yields at once, then after ever longer pauses until they add up to `seconds`."""
    yield
    pause = _FIRST_PAUSE
    while seconds > 0:
        sleep(min(pause, seconds))
        seconds -= pause
        pause = min(pause * 1.5, _MAX_PAUSE)
        yield


def poll_until(done: Callable[[], bool], seconds: float) -> bool:
    return any(done() for _ in polling(seconds))


class RateLimiter:
    """Keeps all requests to one service within its limit on writes and the pauses that it asks for."""

    def __init__(self, writes_per_minute: int = 0) -> None:
        self._writes: deque[float] = deque(maxlen=writes_per_minute)
        self._lock = threading.Lock()
        self._resume_at = 0.0

    def pause_for(self, seconds: float) -> None:
        self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    def wait(self, is_write: bool) -> None:
        stop_if_interrupted()
        if is_write and self._writes.maxlen:
            with self._lock:
                if len(self._writes) == self._writes.maxlen:
                    _sleep_until(self._writes[0] + 60)
                self._writes.append(time.monotonic())
        _sleep_until(self._resume_at)


def _sleep_until(moment: float) -> None:
    if (seconds := moment - time.monotonic()) > 0:
        sleep(seconds)
