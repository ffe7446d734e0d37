"""Follow the code from an entry point, up to where a test of the CPU may decide which way it goes.

The result of a test can reach a branch from the test itself, from a variable, from a call, or in an argument.
So a path ends at the first branch after it has read a variable or made a call that may test. After any other
branch, calls are no longer followed, since compilers keep guarded code in functions of its own.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from nativeship.audit.scan.addresses import Addresses, chunks
from nativeship.audit.scan.decoder import Decoder
from nativeship.audit.scan.model import CPU_TEST, ControlFlow, Instruction
from nativeship.formats.binaries.model import Code, Links, Section

_MAX_CALL_DEPTH = 6
_MAX_STEPS_IN_A_FUNCTION = 400
_MAX_STEPS = 60_000


class _Summary(NamedTuple):
    """What a function does: the `features` that it uses before any test, and whether it `may_test`."""

    features: frozenset[str]
    may_test: bool


class _Path(NamedTuple):
    """A place in the code, and what happened on the way there."""

    address: int
    may_have_tested: bool
    has_branched: bool


_NO_CALL = _Summary(frozenset(), may_test=False)
_UNKNOWN_CALL = _Summary(frozenset(), may_test=True)


@dataclass
class Walker:
    """One binary's code, and a search along the paths through it."""

    decoder: Decoder
    code: Code
    links: Links
    bounds: Addresses
    users: Mapping[str, Addresses]
    """For each feature that the claimed CPU lacks, the sorted addresses of the functions that use it."""
    _steps_left: int = _MAX_STEPS
    _summaries: dict[tuple[int, bool, bool], _Summary] = field(default_factory=dict)

    def chunks(self) -> Iterator[Section]:
        return chunks(self.code, self.bounds, self.decoder.CHUNK_SIZE)

    def section_of(self, address: int) -> Section | None:
        return next((each for each in self.code.sections if each.address <= address < each.end), None)

    def function_range(self, section: Section, address: int) -> range:
        """The addresses of the function that holds `address`."""
        index = int(self.bounds.searchsorted(address, side="right"))
        return range(
            int(self.bounds[index - 1]), min([section.end, *self.bounds[index : index + 1].tolist()])
        )

    def slot_at(self, address: int) -> int:
        """The address of the pointer that a PLT stub jumps through, or -1 if no stub is at `address`."""
        section = self.section_of(address)
        return (section and self.decoder.slot_of_stub(section, address)) or -1

    def uses(self, function: int, feature: str) -> bool:
        """Whether the scan saw the feature in this function, and did not take it for data."""
        if (functions := self.users.get(feature)) is None:
            return False
        return bool(functions.take(functions.searchsorted(function), mode="clip") == function)

    def calls_before(self, function: int, callees: Addresses, feature: str) -> bool:
        """Whether a call of one of `callees` lies before the function's first use of the feature."""
        section, address = self.section_of(function), function
        assert section
        for _ in range(_MAX_STEPS_IN_A_FUNCTION):
            instruction = self.decoder.instruction_at(section, address)
            if instruction.feature == feature:
                break
            target = instruction.target if instruction.flow is ControlFlow.CALL else None
            if target and self.links.slots.get(self.slot_at(target), target) in callees:
                return True
            address += instruction.size
        return False

    def features_before_any_test(self, entry: int) -> frozenset[str]:
        """The features that an entry point uses before a test of the CPU can have guarded them."""
        # Past a branch only the entry point's own instructions count, so without any the walk stops there.
        passes_branches = any(self.uses(entry, feature) for feature in self.users)
        return self._summary(entry, passes_branches, may_have_tested=False, depth=0).features

    def _summary(self, address: int, passes_branches: bool, may_have_tested: bool, depth: int) -> _Summary:
        """The summary of the function at `address`, or of the one that a PLT stub there leads to."""
        section = self.section_of(address)
        if section is None or depth > _MAX_CALL_DEPTH:
            return _UNKNOWN_CALL
        if (slot := self.decoder.slot_of_stub(section, address)) is not None:
            return self._summary(self.links.slots.get(slot, -1), False, may_have_tested, depth + 1)
        key = (address, passes_branches, may_have_tested)
        if key not in self._summaries:
            # A recursive call gets this value.
            self._summaries[key] = _UNKNOWN_CALL
            start = _Path(address, may_have_tested, has_branched=False)
            self._summaries[key] = self._walk(section, start, passes_branches, depth)
        return self._summaries[key]

    def _walk(self, section: Section, start: _Path, passes_branches: bool, depth: int) -> _Summary:
        """Follow the paths through one function.

        Only an entry point `passes_branches`: any other function may get a test's result as an argument.
        """
        function = self.function_range(section, start.address)
        features: set[str] = set()
        pending, seen, may_test = [start], set[_Path](), False
        while pending and len(seen) < _MAX_STEPS_IN_A_FUNCTION and self._steps_left:
            if (path := pending.pop()) in seen or path.address not in function:
                continue
            seen.add(path)
            self._steps_left -= 1
            instruction = self.decoder.instruction_at(section, path.address)
            if instruction.feature and self.uses(function.start, instruction.feature):
                features.add(instruction.feature)
            callee = self._callee(instruction, function, path, depth)
            features |= callee.features
            tested = path.may_have_tested or callee.may_test or self._may_test(instruction)
            is_branch = instruction.flow is ControlFlow.BRANCH
            if is_branch and (tested or not passes_branches):
                may_test = True
                continue
            may_test |= tested
            for address in _successors(instruction, path.address):
                pending.append(_Path(address, tested, path.has_branched or is_branch))
        return _Summary(frozenset(features), may_test or bool(pending))

    def _callee(self, instruction: Instruction, function: range, path: _Path, depth: int) -> _Summary:
        """The summary of the function that an instruction calls or jumps to, if any."""
        target = instruction.target
        if instruction.flow not in (ControlFlow.CALL, ControlFlow.JUMP):
            return _NO_CALL
        if target is None:
            # A call through the JNIEnv or another argument tests nothing. One through a variable may.
            return _UNKNOWN_CALL if instruction.memory else _NO_CALL
        if instruction.flow is ControlFlow.JUMP and target in function:
            return _NO_CALL
        if path.has_branched:
            return _UNKNOWN_CALL
        return self._summary(target, False, path.may_have_tested, depth + 1)

    def _may_test(self, instruction: Instruction) -> bool:
        """Whether an instruction tests the CPU, or reads a variable that may hold a test's result."""
        read = instruction.memory
        reads_variable = read and any(
            read.start < each.stop and each.start < read.stop for each in self.links.variables
        )
        return instruction.feature == CPU_TEST or bool(reads_variable)


def _successors(instruction: Instruction, address: int) -> Iterator[int]:
    """The addresses at which execution may go on after an instruction. A call is taken to return."""
    if instruction.flow in (ControlFlow.BRANCH, ControlFlow.JUMP) and instruction.target is not None:
        yield instruction.target
    if instruction.flow in (ControlFlow.NEXT, ControlFlow.BRANCH, ControlFlow.CALL):
        yield address + instruction.size
