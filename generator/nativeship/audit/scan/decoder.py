"""The `Decoder` protocol, which each scanned architecture's module follows."""

from collections.abc import Iterator
from typing import Protocol

from nativeship.audit.scan.model import Instruction
from nativeship.audit.scan.tally import Addresses, Sightings
from nativeship.formats.binaries.model import Section


class Decoder(Protocol):
    """The module that decodes one architecture's instructions."""

    PIECE_SIZE: int
    """How many bytes of code to decode at once."""

    def decode(self, piece: Section, bounds: Addresses, data: Addresses) -> Sightings: ...

    def instruction_at(self, section: Section, address: int) -> Instruction: ...

    def slot_of_stub(self, section: Section, address: int) -> int | None: ...

    def calls(self, piece: Section) -> tuple[Addresses, Addresses]: ...

    def data_references(self, piece: Section) -> tuple[Addresses, Addresses]: ...

    def references(self, piece: Section) -> Iterator[Addresses]: ...
