"""Expand a job's matrix, with `exclude` and `include`, as GitHub does."""

from itertools import product
from math import prod
from typing import NamedTuple

from nativeship.core.findings import Place
from nativeship.core.yamlfile import Node
from nativeship.formats.workflows.evaluate import Object, Partial, text_of, value_of
from nativeship.formats.workflows.expressions import Expression, is_known
from nativeship.formats.workflows.nodes import table_at, tables_in

MAX_JOBS = 256
_MAX_COMBINATIONS = 20_000


class Overwrite(NamedTuple):
    """A value of an `include` entry that a later entry replaced in every row that had it."""

    key: str
    value: str
    by: str
    lost_at: Place
    by_at: Place


class IncludedKey(NamedTuple):
    """A key that an `include` entry added to just one row."""

    key: str
    row: int
    place: Place


class Matrix(NamedTuple):
    """A job's matrix. If only a run can tell its rows, it has one `Partial` row, and `size` is 0."""

    rows: list[Object]
    size: int
    place: Place | None = None
    overwrites: tuple[Overwrite, ...] = ()
    additions: tuple[IncludedKey, ...] = ()


def expand_matrix(job: dict[str, Node], scope: Partial) -> Matrix:
    node = table_at(job.get("strategy")).get("matrix")
    if node is None:
        return Matrix([Object() if table_at(job.get("strategy")) or "strategy" not in job else Partial()], 1)
    dynamic = Matrix([Partial()], 0, node.place)
    value = value_of(node, scope)
    if not isinstance(value, Object):
        return dynamic
    axes = {key: _items(values) for key, values in value.items() if key not in ("include", "exclude")}
    include, exclude = _entries(value.get("include") or ()), _entries(value.get("exclude") or ())
    if include is None or exclude is None or not all(axes.values()):
        return dynamic
    combinations = prod(map(len, axes.values()))
    if combinations > _MAX_COMBINATIONS or len(include) + len(exclude) > 8 * MAX_JOBS:
        return dynamic._replace(size=0 if exclude else max(combinations, len(include)))
    rows = [Object(zip(axes, values, strict=True)) for values in product(*axes.values())] if axes else []
    rows = [row for row in rows if not any(_fits(entry, row) for entry in exclude)]
    if len(rows) > MAX_JOBS:
        return dynamic._replace(size=len(rows))
    places = [entry.place for entry in tables_in(table_at(node).get("include"))]
    added, overwrites, additions = _include(rows, set(axes), include, places or [node.place] * len(include))
    size = len(rows) + len(added)
    if not 0 < size <= MAX_JOBS:
        return dynamic._replace(size=size)
    return Matrix(rows + added, size, node.place, overwrites, additions)


def _items(value: Expression) -> tuple[Expression, ...]:
    return value if isinstance(value, tuple) and is_known(value) else ()


def _entries(value: Expression) -> list[Object] | None:
    entries = [entry for entry in _items(value) if isinstance(entry, Object)]
    return entries if tuple(entries) == value else None


def _fits(wanted: Expression, value: Expression) -> bool:
    """Whether a value matches an entry in the keys that the entry names, at any depth."""
    if isinstance(wanted, Object) and isinstance(value, Object):
        return all(key in value and _fits(each, value[key]) for key, each in wanted.items())
    return wanted == value or (is_known(wanted) and text_of(wanted) == text_of(value) != text_of(()))


def _include(
    rows: list[Object], axes: set[str], entries: list[Object], places: list[Place]
) -> tuple[list[Object], tuple[Overwrite, ...], tuple[IncludedKey, ...]]:
    """An entry joins every original row whose axes it does not contradict, and else is a row of its own."""
    added, overwrites = [], []
    merged: list[tuple[Object, set[int], Place]] = []
    selected: dict[Place, int] = {}
    for entry, place in zip(entries, places, strict=False):
        selector = Object({key: entry[key] for key in entry if key in axes})
        joined = {index for index, row in enumerate(rows) if _fits(selector, row)}
        extras = Object({key: entry[key] for key in entry if key not in axes})
        if not joined:
            added.append(entry)
            continue
        for earlier, its_rows, its_place in [each for each in merged if each[1] <= joined]:
            changed = [key for key in extras if key in earlier and not _fits(earlier[key], extras[key])]
            # An entry that names more axes is an exception to the earlier one, and meant to win.
            if changed and len(selector) <= selected[its_place]:
                key = changed[0]
                overwrites.append(
                    Overwrite(key, text_of(earlier[key]), text_of(extras[key]), its_place, place)
                )
                merged.remove((earlier, its_rows, its_place))
        for index in joined:
            rows[index].update(extras)
        merged.append((extras, joined, place))
        selected[place] = len(selector)
    # Where several entries overwrite each other in turn, the last one wins over all of them.
    for index in range(len(overwrites) - 2, -1, -1):
        later = (each for each in overwrites[index + 1 :] if each.key == overwrites[index].key)
        if winner := next((each for each in later if each.lost_at == overwrites[index].by_at), None):
            overwrites[index] = overwrites[index]._replace(by=winner.by, by_at=winner.by_at)
    additions = (
        IncludedKey(key, min(at), place) for keys, at, place in merged if len(at) == 1 for key in keys
    )
    return added, tuple(overwrites), tuple(additions)
