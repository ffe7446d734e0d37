"""cibuildwheel's options: https://cibuildwheel.pypa.io/en/stable/configuration/"""

import re
import shlex
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from nativeship.formats.python.project import lookup

_PLATFORMS = {"manylinux": "linux", "musllinux": "linux", "macosx": "macos", "win": "windows"}


class Options:
    """The options of one platform, from a `[tool.cibuildwheel]` table and the `CIBW_*` variables."""

    def __init__(self, table: Mapping[str, Any], platform: str, environment: Mapping[str, str]) -> None:
        self._table, self.platform, self._environment = table, platform, environment

    def words(self, name: str, build: str = "") -> list[str]:
        """An option that lists things. `build` is an identifier such as `cp312-manylinux_x86_64`."""
        layers = self._layers(name, build)
        return [
            str(word) for layer in layers for word in (layer if isinstance(layer, list) else _split(layer))
        ]

    def all_words(self, name: str) -> list[str]:
        """An option whose variable adds to the table's value, as `enable` does."""
        values = (value for value, _ in self._values(name, "") if value)
        return [
            str(word) for value in values for word in (value if isinstance(value, list) else _split(value))
        ]

    def is_on(self, name: str) -> bool:
        return self.command(name).lower() in ("1", "true", "yes", "y", "t", "on")

    def command(self, name: str, build: str = "") -> str:
        """An option that is a shell command, or a list of them."""
        layers = (layer if isinstance(layer, list) else [layer] for layer in self._layers(name, build))
        return " && ".join(str(each).strip() for layer in layers for each in layer if each)

    def assignments(self, name: str, build: str = "") -> dict[str, str]:
        """An option that is a table, or `NAME=VALUE` words. A list's items become lines."""
        values: dict[str, str] = {}
        for layer in self._layers(name, build):
            pairs = (
                layer.items()
                if isinstance(layer, dict)
                else (word.partition("=")[::2] for word in _split(layer))
            )
            values |= {
                key: "\n".join(map(str, value)) if isinstance(value, list) else str(value)
                for key, value in pairs
            }
        return values

    def selects(self, build: str) -> bool:
        return matches(self.words("build") or ["*"], build) and not matches(self.words("skip"), build)

    def _layers(self, name: str, build: str) -> list[Any]:
        """The values that count. A later one replaces the earlier ones, unless it inherits them."""
        layers: list[Any] = []
        for value, inherit in self._values(name, build):
            if value is not None:
                layers = {"append": [*layers, value], "prepend": [value, *layers]}.get(inherit, [value])
        return layers

    def _values(self, name: str, build: str) -> Iterator[tuple[Any, str]]:
        yield self._table.get(name), ""
        yield lookup(self._table, self.platform, dict).get(name), ""
        for override in lookup(self._table, "overrides", list):
            select = lookup(override, "select", list) or _split(lookup(override, "select"))
            if build and matches(select, build):
                yield override.get(name), lookup(override, "inherit", dict).get(name, "")
        variable = variable_of(name)
        yield self._environment.get(variable), ""
        yield self._environment.get(f"{variable}_{self.platform.upper()}"), ""


def variable_of(option: str) -> str:
    return f"CIBW_{option.upper().replace('-', '_')}"


def matches(patterns: list[str], build: str) -> bool:
    """Whether a selector, which may have `{a,b}` alternatives, matches a build identifier."""
    words = (word for pattern in patterns for word in str(pattern).split())
    return any(fnmatchcase(build, each) for word in words for each in _alternatives(word))


def _alternatives(pattern: str) -> list[str]:
    if not (found := re.search(r"\{([^{}]*)\}", pattern)):
        return [pattern]
    span = re.fullmatch(r"(\d{1,3})\.\.(\d{1,3})", found[1])
    choices = map(str, range(int(span[1]), int(span[2]) + 1)) if span else found[1].split(",")
    return [each for choice in choices for each in _alternatives(pattern.replace(found[0], choice, 1))]


def _split(text: object) -> list[str]:
    try:
        return shlex.split(str(text))
    except ValueError:
        return str(text).split()


def platform_of_tag(wheel_tag: str) -> tuple[str, str]:
    """The platform that builds wheels with this tag, and the end of its build identifiers."""
    ending = re.sub(r"^([a-z]+)(_\d+)+_", r"\1_", wheel_tag).replace("pyemscripten", "pyodide")
    family = re.sub(r"[^a-z].*", "", ending)
    return _PLATFORMS.get(family, family), ending
