"""Dot products of int8 vectors."""

import ctypes
from array import array

from .native_loader import chosen, explain, load

__all__ = ["backend", "chosen", "dot", "explain"]

_library = load("dotq")
_library.dotq_dot.argtypes = [ctypes.c_char_p, ctypes.c_char_p, ctypes.c_size_t]
_library.dotq_dot.restype = ctypes.c_int32
_library.dotq_backend.restype = ctypes.c_char_p


def dot(a, b):
    """The dot product of two sequences of integers from -128 to 127."""
    if len(a) != len(b):
        raise ValueError(f"the vectors have {len(a)} and {len(b)} elements")
    return _library.dotq_dot(array("b", a).tobytes(), array("b", b).tobytes(), len(a))


def backend():
    """What does the work, such as `cpu`, `cpu-avx2` or `opencl`."""
    return _library.dotq_backend().decode()
