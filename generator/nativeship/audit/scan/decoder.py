"""The `Decoder` protocol, which the modules `aarch64` and `x86` follow."""

from collections.abc import Iterator
from typing import Protocol

from nativeship.audit.scan.addresses import Addresses
from nativeship.audit.scan.counting import Matches
from nativeship.audit.scan.model import Instruction
from nativeship.formats.binaries.model import Section


class Decoder(Protocol):
    """A module that decodes one architecture's instructions."""

    CHUNK_SIZE: int
    """How many bytes of code to decode at once."""

    def decode(self, chunk: Section, bounds: Addresses, data: Addresses) -> Matches:
        """Find every instruction that needs a feature. `data` has a row of start and end for known data."""

    def instruction_at(self, section: Section, address: int) -> Instruction:
        """Decode one instruction."""

    def slot_of_stub(self, section: Section, address: int) -> int | None:
        """The address of the pointer that a PLT stub jumps through. None if no stub is at `address`."""

    def calls(self, chunk: Section) -> tuple[Addresses, Addresses]:
        """The address of each direct call or jump, and its target."""

    def data_references(self, chunk: Section) -> tuple[Addresses, Addresses]:
        """The address of each instruction that may refer to memory, and roughly the address it refers to."""

    def references(self, chunk: Section) -> Iterator[Addresses]:
        """The addresses that the code may call, jump to or load into a register."""
