"""Find a short selector for a set of variants."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from nativeship.adopt.draft import Entry
from nativeship.adopt.edit import as_typed

Axes = Mapping[str, str]
"""One variant's value for each axis, `id` among them."""

_AXES = ("backend", "os", "arch", "libc", "march")


def selector_for(chosen: Collection[str], variants: Sequence[Axes]) -> Any:
    """The shortest selector found that picks exactly the variants with the `chosen` ids."""
    inside = [axes for axes in variants if axes["id"] in chosen]
    candidates: list[Any] = []
    for clause in _clauses(inside):
        picked = _picked(clause, variants)
        extra = [axes for axes in picked if axes["id"] not in chosen]
        excluding = (each for each in _clauses(extra) if _picked(each, picked) == extra)
        if not extra:
            candidates.append(as_typed(clause))
        elif exclude := min(excluding, key=_size, default=None):
            candidates.append({**as_typed(clause), "exclude": as_typed(exclude)})
    return min(candidates, key=_size)


def _clauses(variants: Sequence[Axes]) -> Iterator[Entry]:
    """Those that pick at least these variants. The last picks no other."""
    shared = [axis for axis in _AXES if all(axis in axes for axes in variants)]
    subsets = (subset for size in range(1, len(shared) + 1) for subset in combinations(shared, size))
    for subset in (*subsets, ("id",)) if variants else ():
        yield {axis: list(dict.fromkeys(axes[axis] for axes in variants)) for axis in subset}


def _picked(clause: Entry, variants: Sequence[Axes]) -> list[Axes]:
    return [axes for axes in variants if all(axes.get(axis) in values for axis, values in clause.items())]


def _size(selector: Entry) -> int:
    """Ids count double: a selector by axes also fits the variants that are added later."""
    return len(str(selector)) + len(str(selector.get("id", ""))) + 20 * ("id" in selector)
