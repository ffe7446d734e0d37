"""Follow direct calls from the entry points to the functions that use a feature.

This reaches deeper than `paths`, but sees only whole functions and not the branches inside them.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from nativeship.audit.scan.addresses import Addresses, function_indexes
from nativeship.audit.scan.model import CPU_TEST_SYMBOLS
from nativeship.audit.scan.paths import Walker
from nativeship.facts.cpu_names import symbol_names_a_cpu

Mask: TypeAlias = NDArray[np.bool_]
"""A set of functions, as one flag for each."""
Chains: TypeAlias = dict[str, tuple[str, ...]]
"""For each feature, the functions on one chain of calls from an entry point to code that uses it."""

_MAX_PADDING = 16
"""A function without unwinding data starts within this many bytes of where the one before it ends."""
_PAGE = 4096
_MAX_DEPTH, _MAX_CHAINS = 32, 200
# What stands in for the target's address in a call of an import.
_IMPORT, _IMPORTED_TEST = -1, -2


class CallGraph:
    """The direct calls in one binary. A function is known by its index in the walker's `bounds`."""

    def __init__(self, walker: Walker, entries: Addresses) -> None:
        self._walker = walker
        self._entries = self._mask(entries)
        self._all = np.ones_like(self._entries)
        found = (self._between_functions(*walker.decoder.calls(chunk)) for chunk in walker.chunks())
        callers, targets = map(np.concatenate, zip(*found, strict=True))
        targets = self._resolve_stubs(targets)
        self._calls_imported_test = self._mask(walker.bounds[callers[targets == _IMPORTED_TEST]])
        callees = self._index(targets)
        is_call = (targets >= 0) & (targets - walker.bounds[callees] < _MAX_PADDING)
        self._callers, self._callees = callers[is_call], callees[is_call]

    def with_callers(self, functions: Addresses) -> Addresses:
        """The functions, and those that call one of them directly."""
        return np.append(functions, self._walker.bounds[self._callers[self._mask(functions)[self._callees]]])

    def chains(self) -> Chains:
        """A chain for each feature that an entry point can reach."""
        return self._search(self._entries, self._all)

    def untested_chains(self, cpu_tests: Addresses) -> Chains:
        """The chains on which no function tests the CPU, reads a variable, or calls one that does either."""
        walker = self._walker
        may_know_result = self._mask(cpu_tests) | self._calls_imported_test
        for sites, targets in map(walker.decoder.data_references, walker.chunks()):
            for each in walker.links.variables:
                may_know_result |= self._mask(sites[(targets > each.start - _PAGE) & (targets < each.stop)])
        may_know_result[self._callers[may_know_result[self._callees]]] = True
        # An entry point that uses a feature itself may be a kernel, which its caller chooses.
        users = self._mask(np.concatenate(list(walker.users.values())))
        return self._search(self._entries & ~may_know_result & ~users, ~may_know_result)

    def start_up_chains(self, start_up: Addresses, cpu_tests: Addresses) -> Chains:
        """The chains of at most one call from a start-up function. None if start-up reaches a CPU test."""
        entries = self._mask(start_up)
        reached = self._parents(entries, self._all, _MAX_DEPTH) >= 0
        if (reached & (self._mask(cpu_tests) | self._calls_imported_test)).any():
            return {}
        return self._search(entries, self._all, depth=1)

    def _search(self, entries: Mask, passable: Mask, depth: int = _MAX_DEPTH) -> Chains:
        """The chains from `entries` through `passable` functions, none of which is named for a CPU."""
        parents, found = self._parents(entries, passable, depth), {}
        for feature, users in self._walker.users.items():
            indexes = self._index(users)
            reached = indexes[parents[indexes] >= 0][:_MAX_CHAINS]
            chains = (self._chain(index, parents) for index in reached.tolist())
            if chain := next((each for each in chains if not any(map(symbol_names_a_cpu, each))), None):
                found[feature] = chain
        return found

    def _parents(self, entries: Mask, passable: Mask, depth: int) -> Addresses:
        """A breadth-first search: each function's caller, itself for an entry, or -1 if it is not reached."""
        parents = np.where(entries, np.arange(len(entries)), -1)
        is_passable = passable[self._callees]
        callers, callees = self._callers[is_passable], self._callees[is_passable]
        for _ in range(depth):
            if not (is_new := (parents[callers] >= 0) & (parents[callees] < 0)).any():
                break
            parents[callees[is_new]] = callers[is_new]
        return parents

    def _chain(self, index: int, parents: Addresses) -> tuple[str, ...]:
        address, parent = int(self._walker.bounds[index]), int(parents[index])
        name = self._walker.code.name_at(address) or f"{address:#x}"
        return (name,) if parent == index else (*self._chain(parent, parents), name)

    def _between_functions(self, sites: Addresses, targets: Addresses) -> tuple[Addresses, Addresses]:
        """The calls and jumps to other functions: the index of each caller, and the target's address."""
        bounds, callers, end = self._walker.bounds, self._index(sites), self._walker.code.end
        caller_ends = np.where(callers + 1 < len(bounds), bounds.take(callers + 1, mode="clip"), end)
        leaves = (targets < bounds[callers]) | (targets >= caller_ends)
        leaves &= (targets >= bounds[0]) & (targets < end)
        return callers[leaves], targets[leaves]

    def _resolve_stubs(self, targets: Addresses) -> Addresses:
        """Replace each PLT stub by the binary's own function that it leads to, or by a mark for an import."""
        walker = self._walker
        distinct, index = np.unique(targets, return_inverse=True)
        resolved = distinct.copy()
        starts_no_function = walker.bounds[self._index(distinct)] != distinct
        for section in walker.code.sections:
            candidates = np.flatnonzero(
                starts_no_function & (distinct >= section.address) & (distinct < section.end)
            )
            for at, address in zip(candidates.tolist(), distinct[candidates].tolist(), strict=True):
                if (slot := walker.decoder.slot_of_stub(section, address)) is not None:
                    is_test = walker.links.imports.get(slot) in CPU_TEST_SYMBOLS["aarch64"]
                    resolved[at] = walker.links.slots.get(slot, _IMPORTED_TEST if is_test else _IMPORT)
        result: Addresses = resolved[index]
        return result

    def _index(self, addresses: Addresses) -> Addresses:
        return function_indexes(addresses, self._walker.bounds)

    def _mask(self, addresses: Addresses) -> Mask:
        mask = np.zeros(len(self._walker.bounds), bool)
        mask[self._index(addresses)] = True
        return mask
