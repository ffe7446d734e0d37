"""The variants of a draft, one by one, before they are joined into targets."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product

from nativeship.adopt.draft import Entry, uncommented
from nativeship.facts.backends import CPU
from nativeship.facts.cpus import BASELINE
from nativeship.facts.platforms import architecture_named, systems
from nativeship.registry import PLATFORMS
from nativeship.spec.axes import builtin_axes

_ID_SPELLING = str.maketrans(".+", "_-")


def default_axes(system: str) -> dict[str, str]:
    """The axes of a system beside `os` and `arch`, each with its default."""
    own = PLATFORMS[system].axes if system in PLATFORMS else {}
    return {**{name: axis.default for name, axis in own.items()}, "march": BASELINE, "backend": CPU}


class DraftVariant:
    """One build, with a value for each axis of its system and with all its settings."""

    def __init__(self, axes: Mapping[str, str], settings: Entry) -> None:
        defaults = default_axes(axes["os"])
        self.axes = {"os": axes["os"], "arch": axes["arch"]}
        self.axes |= {name: axes.get(name) or default for name, default in defaults.items()}
        self.settings = settings

    @property
    def is_supported(self) -> bool:
        return self.axes["os"] in systems() and self.axes["arch"] in systems()[self.axes["os"]].ports

    @property
    def why_unsupported(self) -> str:
        return "" if self.is_supported else f"{self.axes['os']} on {self.axes['arch']} is not built in"

    @property
    def pythons(self) -> list[str]:
        """Its `python`, which may be one name or a list."""
        setting = self.settings.get("python", [])
        return [setting] if isinstance(setting, str) else list(setting)

    @property
    def default_id(self) -> str:
        axes = self.axes
        parts = [axes["backend"], axes["os"], axes["arch"]]
        if self.is_supported:
            parts += PLATFORMS[axes["os"]].id_parts(axes, {name: [value] for name, value in axes.items()})
        parts += [axes["march"]] if axes["march"] != BASELINE else []
        return "-".join(parts).translate(_ID_SPELLING)

    @property
    def id(self) -> str:
        """The id that the plan will give it."""
        return str(self.settings.get("id") or "{id}").replace("{id}", self.default_id)

    @property
    def axes_with_id(self) -> dict[str, str]:
        return {**self.axes, "id": self.id}


def variants_of(targets: Iterable[Mapping[str, object]]) -> Iterator[DraftVariant]:
    """Multiply the lists of these targets."""
    for target in map(uncommented, targets):
        axes = {key: value for key, value in target.items() if key in builtin_axes()}
        settings = {key: value for key, value in target.items() if key not in axes}
        for values in product(*(each if isinstance(each, list) else [each] for each in axes.values())):
            row = dict(zip(axes, map(str, values), strict=True))
            spelling = row.pop("abi", "") or row["arch"]
            row["arch"] = known.name if (known := architecture_named(spelling)) else spelling
            yield DraftVariant(row, dict(settings))
