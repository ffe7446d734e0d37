"""Readers of build tools' command lines and actions. Each says what a run of its tool builds."""

from collections.abc import Callable, Iterator, Sequence

from nativeship.adopt.pipeline.tools import cargo, cmake, meson, wheels
from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun

_READERS: Sequence[Callable[[JobRow], Iterator[ToolRun]]] = (
    wheels.cibuildwheel_runs,
    wheels.maturin_runs,
    wheels.frontend_runs,
    cmake.runs,
    meson.runs,
    cargo.runs,
)


def tool_runs(job: JobRow) -> list[ToolRun]:
    """Those of the first tool that the job uses. A job that makes wheels may call CMake on the way."""
    runs = next(filter(None, (list(reader(job)) for reader in _READERS)), [])
    for run in runs:
        run.sibling_steps += [each.step for each in runs]
    return runs
