"""Read ELF, Mach-O, PE and WebAssembly files."""

from pathlib import Path

from nativeship.formats.binaries import elf, macho, wasm
from nativeship.formats.binaries.model import Binary, Image
from nativeship.formats.binaries.view import Content, mapped, reporting_damage

HEAD_SIZE = 64
_PE_MAGIC = b"MZ"


def is_binary(head: bytes) -> bool:
    """Whether a file that starts with these `HEAD_SIZE` bytes is in one of the formats."""
    is_pe = head.startswith(_PE_MAGIC) and b"\0" in head
    return is_pe or head.startswith((elf.MAGIC, wasm.MAGIC)) or macho.starts(head)


def open_images(content: Content) -> list[Image]:
    """An image for each architecture in the file; none if it holds no machine code that gets loaded."""
    head = bytes(content[:HEAD_SIZE])
    if not is_binary(head):
        return []
    if head.startswith(_PE_MAGIC):
        from nativeship.formats.binaries import pe

        return pe.open_images(content)
    if head.startswith(wasm.MAGIC):
        return wasm.open_images(content)
    return elf.open_images(content) if head.startswith(elf.MAGIC) else macho.open_images(content)


def read_binaries(path: Path) -> tuple[Binary, ...]:
    with reporting_damage(str(path)):
        return tuple(image.binary() for image in open_images(mapped(path)))
