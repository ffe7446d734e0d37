"""Match Java's `native` methods with the libraries that implement them."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from functools import lru_cache

from nativeship.formats.binaries.classfile import CONSTANT_UTF8, NativeMethod, native_methods
from nativeship.formats.binaries.model import Binary
from nativeship.formats.binaries.view import Content, Damaged

# JNA binds native methods to plain C functions. Its own classes use JNI.
_JNA = "com/sun/jna/"
_VISIBLE = range(ord("!"), ord("~") + 1)


def jni_methods(classes: Iterable[bytes]) -> Iterator[NativeMethod]:
    """The native methods that need JNI. A class that cannot be read has none: no JVM loads it either."""
    for content in classes:
        with suppress(Damaged):
            uses_jna = _JNA.encode() in content
            yield from (
                each for each in native_methods(content) if not uses_jna or each.owner.startswith(_JNA)
            )


def jni_symbols(binary: Binary) -> frozenset[str]:
    """A binary's exports for the JVM, without the decoration of 32-bit Windows, as in `_Java_Demo_run@8`."""
    return _jni_symbols(binary.exports)


@lru_cache(maxsize=64)
def _jni_symbols(exports: frozenset[str]) -> frozenset[str]:
    marked = (name for name in exports if name.startswith(("Java_", "_Java_", "JNI_On", "_JNI_On")))
    return frozenset(re.sub(r"^_|@\d+$", "", name) for name in marked)


def registration_strings(binary: Binary, methods: Sequence[NativeMethod]) -> set[str]:
    """The strings that a library must hold if it registers the methods that it has no symbol for."""
    return set(filter(None, _evidence_needed(binary, methods).values()))


def class_names_in(content: Content, binary: Binary, methods: Sequence[NativeMethod]) -> set[str]:
    """The classes that a JNI library may look up, in the packages that have native methods."""
    packages = {re.escape(each.owner.rpartition("/")[0]) for each in methods if "/" in each.owner}
    if not packages or not jni_symbols(binary):
        return set()
    pattern = f"(?:{'|'.join(sorted(packages))})/[A-Z][\\w$]*".encode(errors="replace")
    names, embedded = set(), set()
    for found in re.finditer(pattern, content):
        start, end = found.span()
        # The library can pass a class file that it holds to `DefineClass`.
        if 0 < (length := _constant_length(content, start)) <= end - start:
            embedded.add(found[0][:length])
        # Rust runs its strings together, so only a string with a start of its own has a known end.
        if content[start - 1] not in _VISIBLE and content[end : end + 1] == b"\0":
            names.add(found[0])
    return {name.decode(errors="replace") for name in names - embedded}


def _constant_length(content: Content, start: int) -> int:
    """The length of the text at `start` if it follows the tag of a class file's constant, or else 0."""
    is_constant = start >= 3 and content[start - 3] == CONSTANT_UTF8
    return int.from_bytes(content[start - 2 : start]) if is_constant else 0


def implemented(binary: Binary, strings: Set[str], methods: Sequence[NativeMethod]) -> set[NativeMethod]:
    """The methods that a library implements. `strings` are the `registration_strings` that it holds."""
    return {
        method for method, text in _evidence_needed(binary, methods).items() if not text or text in strings
    }


def _evidence_needed(binary: Binary, methods: Sequence[NativeMethod]) -> dict[NativeMethod, str]:
    """The methods that a library may implement, each with the string that it must then hold, if any.

    `RegisterNatives` takes a class that was looked up by its name, and the names of the methods.
    """
    symbols = jni_symbols(binary) if methods else frozenset()
    if not symbols:
        return {}
    if not any(name.startswith("Java_") for name in symbols):
        return dict.fromkeys(methods, "")
    needed = {method: "" for method in methods if not symbols.isdisjoint(method.symbols)}
    if "JNI_OnLoad" in symbols or any(name.endswith("_registerNatives") for name in symbols):
        exported = {method.owner for method in needed}
        words = {word for name in symbols for word in name.split("_")[:-1]}
        for method in methods:
            if method.owner in exported:
                needed.setdefault(method, f"{method.name}\0")
            # Functions for a class of this name in another package show that the class was moved.
            elif (name := method.owner.rpartition("/")[2]) not in words:
                needed[method] = name
    return needed
