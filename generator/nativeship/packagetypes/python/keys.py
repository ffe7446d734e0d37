"""The keys of the Python package types."""

from dataclasses import dataclass

from nativeship.spec.packages import Package
from nativeship.spec.shapes import BOOLEAN, TEXT, key


@dataclass(frozen=True, kw_only=True)
class Wheel(Package):
    """A wheel for each platform."""

    distribution: str = key(TEXT, "The name on the index. Default: the project's.", "{name}")
    from_: str | None = key(TEXT, "A Python package's folder, or its `pyproject.toml`.", None)
    path: str | None = key(TEXT, "The folder of a variant's files inside the wheel.", None)
    loader: bool = key(BOOLEAN, "Add a module that loads the best variant that can run.", False)
    sdist: bool = key(BOOLEAN, "Make a source distribution too.", False)
