"""The variants of a draft, one by one, before they are joined into targets."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product

from nativeship.adopt.draft import Entry, uncommented
from nativeship.facts.backends import CPU
from nativeship.facts.cpus import BASELINE
from nativeship.facts.platforms import architecture_named
from nativeship.spec.axes import builtin_axes

DEFAULT_AXES = {"libc": "glibc", "march": BASELINE, "backend": CPU}
_ID_SPELLING = str.maketrans(".+", "_-")


@dataclass(eq=False)
class DraftVariant:
    """One build. `axes` has `os` and `arch`, and the other axes where they differ from their defaults."""

    axes: dict[str, str]
    settings: Entry = field(default_factory=dict)

    @property
    def id(self) -> str:
        """The id that the plan will give it."""
        named = [self.axes.get("backend", CPU), self.axes["os"], self.axes["arch"]]
        named += filter(None, map(self.axes.get, ("libc", "march")))
        return str(self.settings.get("id") or "-".join(named).translate(_ID_SPELLING))

    @property
    def all_axes(self) -> dict[str, str]:
        """What a selector may be sure of. Only some systems have `libc`, so its default is left out."""
        return {"march": BASELINE, "backend": CPU, **self.axes, "id": self.id}


def variants_of(targets: Iterable[Mapping[str, object]]) -> Iterator[DraftVariant]:
    """Multiply the lists of these targets."""
    for target in map(uncommented, targets):
        axes = {key: value for key, value in target.items() if key in builtin_axes()}
        settings = {key: value for key, value in target.items() if key not in axes}
        for values in product(*(each if isinstance(each, list) else [each] for each in axes.values())):
            row = dict(zip(axes, map(str, values), strict=True))
            spelling = row.pop("abi", "") or row["arch"]
            row["arch"] = known.name if (known := architecture_named(spelling)) else spelling
            differing = {axis: value for axis, value in row.items() if DEFAULT_AXES.get(axis) != value}
            yield DraftVariant(differing, dict(settings))
