"""Doing things at once, again, or no faster than allowed."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 10.0


def in_parallel(action: Callable[[T], R], items: Iterable[T], workers: int = 8) -> list[R]:
    """The results in order. After a failure, what has begun ends and the rest never begins."""
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(action, items))


def polling(seconds: float) -> Iterator[None]:
    """Yields at once, then after ever longer pauses until they add up to `seconds`."""
    yield
    pause = _FIRST_PAUSE
    while seconds > 0:
        time.sleep(min(pause, seconds))
        seconds -= pause
        pause = min(pause * 1.5, _LONGEST_PAUSE)
        yield


class RateLimit:
    """Lets no more than `per_minute` calls through in any minute."""

    def __init__(self, per_minute: int) -> None:
        self._recent: deque[float] = deque(maxlen=per_minute)
        self._lock = threading.Lock()

    def wait(self) -> None:
        with self._lock:
            if len(self._recent) == self._recent.maxlen:
                time.sleep(max(0, self._recent[0] + 60 - time.monotonic()))
            self._recent.append(time.monotonic())
