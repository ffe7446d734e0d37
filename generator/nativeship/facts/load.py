"""Read the data files in `data/`."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

DATA = Path(__file__).with_name("data")


@cache
def load(name: str) -> Any:
    """The content of `data/<name>.yaml`, with every scalar as text."""
    return yaml.load((DATA / f"{name}.yaml").read_bytes(), yaml.CBaseLoader)


def numbers(version: str) -> tuple[int, ...]:
    """A dotted version such as glibc's `2.28`, in a form that compares. `13` equals `13.0`."""
    parts = [int(part) for part in version.split(".")]
    return (*parts, *[0] * (2 - len(parts)))
