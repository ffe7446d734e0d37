"""Find a short selector for a set of variants."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from nativeship.adopt.draft import Entry
from nativeship.adopt.edit import as_typed

Ids = frozenset[str]

_AXES = ("backend", "os", "arch", "libc", "march", "id")
_COST_OF_AN_ID = 20


def selector_for(chosen: Collection[str], variants: Sequence[Mapping[str, str]]) -> Any:
    """The shortest selector found for exactly the `chosen` ids. Each variant is its axes, with `id`."""
    search, wanted = _Search(variants), frozenset(chosen)
    if wanted == search.all:
        backends = search.having["backend"]
        return {"backend": min(backends)} if len(backends) == 1 else {"id": "*"}
    candidates = [
        search.union(wanted, search.all),
        {"exclude": search.union(search.all - wanted, search.all)},
    ]
    for picked, clause in search.clauses([wanted]).items():
        if picked != wanted:
            candidates.append({**clause, "exclude": search.union(picked - wanted, picked)})
    return min(candidates, key=_cost)


class _Search:
    """A search for the shortest selector that picks some of these variants."""

    def __init__(self, variants: Sequence[Mapping[str, str]]) -> None:
        self.order = [axes["id"] for axes in variants]
        self.all = frozenset(self.order)
        self.having: dict[str, dict[str, Ids]] = {axis: {} for axis in _AXES}
        for axes in variants:
            for axis, value in _values(axes).items():
                self.having[axis][value] = self.having[axis].get(value, frozenset()) | {axes["id"]}

    def union(self, wanted: Ids, among: Ids) -> Any:
        """Clauses that together pick just these of some variants, the widest first, and ids for the rest."""
        groups = [wanted, *(frozenset([id]) for id in self.order if id in wanted)]
        for values in self.having.values():
            groups += (ids & wanted for ids in values.values())
            groups.append(
                wanted & frozenset().union(*(ids for ids in values.values() if ids & among <= wanted))
            )
        exact = {
            picked: clause for picked, clause in self.clauses(groups).items() if picked & among <= wanted
        }
        found, left = [], wanted
        while useful := [picked for picked in exact if picked & left]:
            widest = min(useful, key=lambda picked: (-len(picked & left), _cost(exact[picked])))
            found.append(exact[widest])
            left -= widest
        found += [self._by_id(left)] if left else []
        return min(found if found[1:] else found[0], self._by_id(wanted), key=_cost)

    def clauses(self, groups: Sequence[Ids]) -> dict[Ids, Entry]:
        """Clauses that each pick at least one of the groups, by all that they pick. The shortest stays."""
        found: dict[Ids, Entry] = {}
        for group in dict.fromkeys(filter(None, groups)):
            for picked, clause in self._covering(group):
                found.setdefault(picked, clause)
        return found

    def _covering(self, group: Ids) -> Iterator[tuple[Ids, Entry]]:
        values = {axis: [value for value, ids in self.having[axis].items() if ids & group] for axis in _AXES}
        picks = {axis: frozenset().union(*map(self.having[axis].__getitem__, values[axis])) for axis in _AXES}
        telling = [axis for axis in _AXES if group <= picks[axis] != self.all]
        for size in range(1, len(telling) + 1):
            for axes in combinations(telling, size):
                yield (
                    self.all.intersection(*map(picks.__getitem__, axes)),
                    as_typed({a: values[a] for a in axes}),
                )

    def _by_id(self, ids: Ids) -> Entry:
        return as_typed({"id": [id for id in self.order if id in ids]})


def _values(axes: Mapping[str, str]) -> dict[str, str]:
    """What clauses can match. An id counts by a word of its own at its end, as the glob `*-pypy`."""
    values = {axis: axes[axis] for axis in _AXES if axis in axes and axis != "id"}
    ending = axes["id"].rpartition("-")[2]
    is_own_word = "-" in axes["id"] and ending.isalpha() and ending not in values.values()
    return values | ({"id": f"*-{ending}"} if is_own_word else {})


def _cost(selector: object) -> int:
    """Its length. Ids cost more, since a selector by axes also fits the variants that are added later."""
    text = str(selector)
    return len(text) + _COST_OF_AN_ID * len(re.findall(r"'\w+-[\w-]+'", text))
