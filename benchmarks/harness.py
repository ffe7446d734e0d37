"""Time whole processes side by side."""

import statistics
import time
from typing import NamedTuple


class Comparison(NamedTuple):
    """`goal` is the least `peer_seconds / our_seconds` that we aim for."""

    work: str
    our_seconds: float
    peer: str
    peer_seconds: float
    goal: float
    note: str = ""


def side_by_side(*actions, runs=5, before=None):
    """The median seconds of each action. They take turns, so that load on the machine hits all alike."""
    samples = [[] for _ in actions]
    for _ in range(runs + 1):
        for action, taken in zip(actions, samples, strict=True):
            if before:
                before()
            start = time.perf_counter()
            action()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[1:]) for taken in samples]
