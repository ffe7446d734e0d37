"""Read Java class files (chapter 4 of the JVM specification)."""

import re
import struct
from typing import NamedTuple

from nativeship.formats.binaries.view import Damaged

MAGIC = b"\xca\xfe\xba\xbe"

CONSTANT_UTF8, CONSTANT_LONG, CONSTANT_DOUBLE, CONSTANT_STRING, ACC_NATIVE = 1, 5, 6, 8, 0x100

_MAJOR_OF_JAVA_0 = 44
_CONSTANT_SIZES = {
    **dict.fromkeys((7, 8, 16, 19, 20), 3),
    15: 4,
    **dict.fromkeys((3, 4, 9, 10, 11, 12, 17, 18), 5),
    **dict.fromkeys((CONSTANT_LONG, CONSTANT_DOUBLE), 9),
}
_ESCAPES = {"/": "_", "_": "_1", ";": "_2", "[": "_3"}


class NativeMethod(NamedTuple):
    """A method that is declared `native`. `owner` is its class, as in `org/example/Demo`."""

    owner: str
    name: str
    descriptor: str

    @property
    def class_prefix(self) -> str:
        """What the symbols of all its class's methods start with."""
        return f"Java_{_mangled(self.owner)}_"

    @property
    def symbols(self) -> tuple[str, str]:
        """The short and the long name that the JVM looks for (JNI specification, chapter 2)."""
        short = self.class_prefix + _mangled(self.name)
        return short, f"{short}__{_mangled(self.descriptor[1:].partition(')')[0])}"

    def __str__(self) -> str:
        return f"{self.owner.replace('/', '.')}.{self.name}"


def _mangled(text: str) -> str:
    def escape(found: re.Match[str]) -> str:
        units = found[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
        return _ESCAPES.get(found[0]) or "".join(f"_0{unit}" for unit in units)

    return re.sub(r"[^A-Za-z0-9]", escape, text)


def native_methods(content: bytes) -> list[NativeMethod]:
    try:
        constants, offset = _constant_offsets(content)
        this, interfaces = struct.unpack_from(">2xH2xH", content, offset)
        _, offset = _members(content, offset + 8 + 2 * interfaces)
        methods, _ = _members(content, offset)
        (owner,) = struct.unpack_from(">xH", content, constants[this])
        return [
            NativeMethod(*(_text(content, constants[index]) for index in (owner, name, descriptor)))
            for flags, name, descriptor in methods
            if flags & ACC_NATIVE
        ]
    except (struct.error, LookupError, UnicodeDecodeError):
        raise Damaged("it is not a valid class file") from None


def java_version(content: bytes) -> int:
    """The oldest Java that loads the class, such as 17."""
    return int.from_bytes(content[6:8]) - _MAJOR_OF_JAVA_0


def string_literals(content: bytes) -> list[str]:
    try:
        constants, _ = _constant_offsets(content)
        literals = (offset for offset in constants[1:] if content[offset] == CONSTANT_STRING)
        indexes = (struct.unpack_from(">xH", content, offset)[0] for offset in literals)
        return [_text(content, constants[index], "replace") for index in indexes]
    except (struct.error, LookupError):
        raise Damaged("it is not a valid class file") from None


def _constant_offsets(content: bytes) -> tuple[list[int], int]:
    """Where each constant starts, and where the pool ends."""
    (count,), offsets, offset = struct.unpack_from(">H", content, 8), [0], 10
    while len(offsets) < count:
        tag = content[offset]
        offsets.append(offset)
        if tag == CONSTANT_UTF8:
            offset += 3 + (content[offset + 1] << 8 | content[offset + 2])
            continue
        if tag in (CONSTANT_LONG, CONSTANT_DOUBLE):
            offsets.append(offset)
        offset += _CONSTANT_SIZES[tag]
    return offsets, offset


def _members(content: bytes, offset: int) -> tuple[list[tuple[int, int, int]], int]:
    """The flags, name and descriptor of each field or method, and where they end."""
    (count,), members = struct.unpack_from(">H", content, offset), []
    offset += 2
    for _ in range(count):
        flags, name, descriptor, attributes = struct.unpack_from(">4H", content, offset)
        members.append((flags, name, descriptor))
        offset += 8
        for _ in range(attributes):
            offset += 6 + struct.unpack_from(">2xI", content, offset)[0]
    return members, offset


def _text(content: bytes, offset: int, errors: str = "surrogatepass") -> str:
    (size,) = struct.unpack_from(">xH", content, offset)
    return content[offset + 3 : offset + 3 + size].decode(errors=errors)
