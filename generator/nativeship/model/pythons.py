"""The Pythons that a variant builds wheels for, and the settings of such variants."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from nativeship.model.variant import Variant
from nativeship.registry import BUILD_SYSTEMS
from nativeship.spec.settings import TEXTS, Settings
from nativeship.spec.shapes import EMPTY, TEXT, ListOf, MapOf, key, matching

CPYTHON_MINORS = range(10, 16)
"""The releases of CPython 3 that wheels are built and tested with."""
_FIRST_RELEASES = {("windows", "aarch64"): 11}
"""Where CPython came later: https://github.com/actions/setup-python/issues/715"""
_NAME = r"py3|cp3\d{1,2}(-abi3t?)?|cp31[3-9]t|pp3\d{1,2}(-pp\d\d)?|gp3\d\d_\d{3}"


class Python(NamedTuple):
    """A value of the `python` setting, such as `cp312`, `cp314t`, `cp311-abi3` or `py3`: one wheel.

    PyPy and GraalPy are spelled as cibuildwheel spells them: `pp311`, `gp312_250`. PyPy 8 has a new ABI,
    which is `pp311-pp80`, and the only one from 3.12 on.
    """

    name: str

    @property
    def minor(self) -> int:
        """The oldest Python 3 that it is for."""
        return int(re.sub(r"\D.*", "", self.name[3:]) or 0)

    @property
    def is_free_threaded(self) -> bool:
        return self.name.endswith("t") and "-" not in self.name

    @property
    def spans_versions(self) -> bool:
        return self.abi_tag in ("none", "abi3")

    @property
    def python_tag(self) -> str:
        if self.name.startswith("gp"):
            return f"graalpy3{self.minor}"
        return self.name.partition("-")[0].removesuffix("t")

    @property
    def abi_tag(self) -> str:
        if self.name.startswith("pp"):
            return (
                f"pypy3{self.minor}_{self.name.partition('-')[2] or ('pp73' if self.minor < 12 else 'pp80')}"
            )
        if self.name.startswith("gp"):
            return f"graalpy{self.name.partition('_')[2]}_3{self.minor}_native"
        if self.name.endswith("-abi3t"):  # PEP 803
            return "abi3.abi3t"
        if self.name in ("cp36", "cp37"):
            return f"{self.name}m"
        return "none" if self.name == "py3" else self.name.rpartition("-")[2]

    @property
    def tag(self) -> str:
        return f"{self.python_tag}-{self.abi_tag}"

    @property
    def versions(self) -> list[str]:
        """The CPythons that can build and test it, oldest first, spelled as `3.12` or `3.14t`."""
        if self.spans_versions:
            return [f"3.{minor}" for minor in CPYTHON_MINORS if minor >= self.minor]
        return [f"3.{self.name[3:]}"] if self.name.startswith("cp") and "-" not in self.name else []


@dataclass(frozen=True, kw_only=True)
class PythonSettings:
    """The settings of variants that yield finished wheels."""

    python: tuple[str, ...] = key(
        ListOf(matching("a Python such as `cp312`, `cp314t`, `cp311-abi3` or `py3`", _NAME, "cp312"), True),
        "The wheels that `pep517` or a `command` yields. Default for `pep517`: `cp310` to `cp315`.",
        (),
        replaces=True,
    )
    config_settings: Mapping[str, str] = key(
        MapOf(TEXT, nullable=True),
        "Settings for the PEP 517 backend. Each line of a value is one item.",
        EMPTY,
    )
    imports: tuple[str, ...] | None = key(
        ListOf(matching("a module's name", r"\w+(\.\w+)*", "mylib.core")),
        "The modules to import from each installed wheel. Default: its top-level ones.",
        None,
        replaces=True,
    )
    test_requires: tuple[str, ...] = key(TEXTS, "pip arguments that install what a wheel's `test` needs.", ())
    test_extras: tuple[str, ...] = key(TEXTS, "The wheel's extras that its `test` needs.", ())
    test_sources: tuple[str, ...] = key(
        TEXTS, "Files and folders of `source` to copy to the empty folder where a wheel's `test` runs.", ()
    )


def pythons_of(variant: Variant) -> list[Python]:
    """The wheels that the variant's build yields. Empty if it yields libraries."""
    pythons = pythons_in(variant.settings)
    if variant.settings.of(PythonSettings).python:
        return pythons
    return [each for each in pythons if each.minor >= oldest_minor(variant.os, variant.arch)]


def oldest_minor(system: str, arch: str) -> int:
    return _FIRST_RELEASES.get((system, arch), CPYTHON_MINORS[0])


def pythons_in(settings: Settings) -> list[Python]:
    named = settings.of(PythonSettings).python
    if not settings.command:
        if BUILD_SYSTEMS[settings.system].settings is not PythonSettings:
            return []
        named = named or tuple(f"cp3{minor}" for minor in CPYTHON_MINORS)
    return [Python(name) for name in dict.fromkeys(named)]


def runner_pythons(variant: Variant) -> list[str]:
    """The versions that a machine needs to build and test the variant's wheels.

    A wheel for many versions is built with the oldest, and tested with that and the newest.
    """
    too_old = {f"3.{minor}" for minor in range(oldest_minor(variant.os, variant.arch))}
    versions = ([each for each in python.versions if each not in too_old] for python in pythons_of(variant))
    return sorted({version for each in versions for version in (*each[:1], *each[-1:])})
