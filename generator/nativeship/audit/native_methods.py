"""Match Java's `native` methods with the libraries that implement them."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress

from nativeship.formats.binaries.classfile import NativeMethod, native_methods
from nativeship.formats.binaries.model import Binary
from nativeship.formats.binaries.view import Damaged

# JNA binds the native methods of a class that calls `Native.register` to plain C functions.
_JNA = b"com/sun/jna/Native"


def jni_methods(classes: Iterable[bytes]) -> Iterator[NativeMethod]:
    """The native methods that need JNI. A class that cannot be read has none: no JVM loads it either."""
    for content in classes:
        with suppress(Damaged):
            is_direct = _JNA in content and b"\0\x08register" in content
            yield from (
                each for each in native_methods(content) if not is_direct or each.owner.encode() == _JNA
            )


def jni_symbols(binary: Binary) -> set[str]:
    """Its exports for the JVM, without the decoration of 32-bit Windows, as in `_Java_Demo_run@8`."""
    marked = (name for name in binary.exports if name.startswith(("Java_", "_Java_", "JNI_On", "_JNI_On")))
    return {re.sub(r"^_|@\d+$", "", name) for name in marked}


def registration_texts(binary: Binary, methods: Sequence[NativeMethod]) -> Iterator[str]:
    """What a library must hold to register the methods that it has no symbol for."""
    if methods and (symbols := jni_symbols(binary)):
        yield from (f"{method.name}\0" for method in methods if symbols.isdisjoint(method.symbols))


def is_implemented(method: NativeMethod, symbols: Set[str], texts: Set[str]) -> bool:
    """By its symbol, or by `RegisterNatives`, which takes its name as a string."""
    if not symbols.isdisjoint(method.symbols):
        return True
    registers = "JNI_OnLoad" in symbols or any(name.endswith("_registerNatives") for name in symbols)
    return registers and f"{method.name}\0" in texts
