"""The variables that CMake and the NDK's toolchain file know."""

import re
from functools import cache
from itertools import product

from nativeship.core.findings import nearest
from nativeship.facts.load import DATA

_STANDS_FOR = {
    "<LANG>": ("C", "CXX", "CUDA", "HIP", "ASM", "OBJC", "OBJCXX", "RC", "Fortran"),
    "<CONFIG>": ("DEBUG", "RELEASE", "RELWITHDEBINFO", "MINSIZEREL"),
}
_RESERVED = re.compile(r"CM|AND|BUILD_[ST]|.{3,6}_(?:ANDROID|BUILD|C|CXX|OSX)_", re.IGNORECASE)


@cache
def _documented() -> list[str]:
    lines = (DATA / "cmake-variables.txt").read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


@cache
def _spelled_out() -> frozenset[str]:
    pieces = (
        [_STANDS_FOR.get(part, (part,)) for part in re.split("(<.*?>)", name)] for name in _documented()
    )
    return frozenset("".join(parts) for each in pieces for parts in product(*each))


@cache
def meant_variable(name: str) -> str | None:
    """The known variable that `name` is probably a misspelling of."""
    if not _RESERVED.match(name) or name in _documented() or name in _spelled_out():
        return None
    open_ended = (
        re.sub("<.*?>", r"[^_]+" if "<LANG>" in each else ".+", each) for each in _documented() if "<" in each
    )
    if any(re.fullmatch(pattern, name) for pattern in open_ended):
        return None
    similar_length = (known for known in _spelled_out() if abs(len(known) - len(name)) <= 2)
    return nearest(name, similar_length, cutoff=max(0.9, 1 - 2 / len(name)))
