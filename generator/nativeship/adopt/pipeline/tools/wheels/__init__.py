"""Readers of the tools that build wheels: cibuildwheel, maturin, and front ends such as `python -m build`."""

from nativeship.adopt.pipeline.tools.wheels.cibuildwheel import cibuildwheel_runs, lists_builds
from nativeship.adopt.pipeline.tools.wheels.frontends import frontend_runs, sdist_steps
from nativeship.adopt.pipeline.tools.wheels.maturin import maturin_runs

__all__ = ["cibuildwheel_runs", "frontend_runs", "lists_builds", "maturin_runs", "sdist_steps"]
