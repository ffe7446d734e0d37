"""The keys of wheels, and what the plan makes of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from nativeship.model.files import PackageFile
from nativeship.model.packages import Form
from nativeship.model.pythons import Python
from nativeship.spec.packages import Package
from nativeship.spec.settings import TEXTS
from nativeship.spec.shapes import BOOLEAN, EMPTY, TEXT, key

DEFAULT_DISTRIBUTION = "{name}"
DISTRIBUTION = Form("distribution", r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?", "mylib-{backend}")
Properties = Mapping[str, Mapping[str, list[str]]]
"""PEP 825's variant properties: the values of each feature, by namespace."""


@dataclass(frozen=True, kw_only=True)
class Wheel(Package):
    """A wheel for each platform, and for each Python if the build yields finished wheels."""

    distribution: str = key(TEXT, "The name on the index. Default: the project's.", DEFAULT_DISTRIBUTION)
    from_: str | None = key(TEXT, "A Python package's folder, or its `pyproject.toml`.", None)
    path: str | None = key(TEXT, "The folder of a variant's files inside the wheel.", None)
    loader: bool = key(BOOLEAN, "Add a module that loads the best variant that can run.", False)
    sdist: bool = key(BOOLEAN, "Make a source distribution too.", False)
    scripts: tuple[str, ...] = key(TEXTS, "Names or globs of the variant's programs to put on `PATH`.", ())
    dependencies: tuple[str, ...] = key(
        TEXTS, "Further requirements. One that expands to nothing is left out.", ()
    )
    local_version: str = key(TEXT, "What follows `+` in the version, such as `cu124`. Not for PyPI.", "")
    variant_label: str = key(TEXT, "A PEP 825 label for all but the baseline CPU wheels. Not for PyPI.", "")
    variant_properties: tuple[str, ...] = key(
        TEXTS, "What else a labelled wheel needs, as `namespace :: feature :: value`.", ()
    )


class WheelDetails(NamedTuple):
    """A wheel's `PackageFile.details`. `python` is None for a wheel that is assembled from libraries."""

    python: Python | None = None
    local_version: str = ""
    dependencies: tuple[str, ...] = ()
    label: str = ""
    properties: Properties = EMPTY


def details_of(file: PackageFile) -> WheelDetails:
    return file.details if isinstance(file.details, WheelDetails) else WheelDetails()
