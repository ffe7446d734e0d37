"""Tell whether a file, a build target or a function is named for a CPU or one of its features."""

import re
from functools import cache

from nativeship.facts.load import load


@cache
def _pattern(*kinds: str) -> str:
    return "|".join(word for kind in kinds for word in load("cpu-names")[kind])


def path_names_a_cpu(path: str) -> bool:
    """As `fuzz_avx2.so` and `haswell/libfuzz.so` do, and `fuzz_noavx.so` does not."""
    text = re.sub(r"no[-_]?avx\d*", "", path.lower())
    return bool(re.search(rf"(?<![a-z0-9])m?({_pattern('anywhere', 'words')})(?![a-z])|avx", text))


def symbol_names_a_cpu(name: str) -> bool:
    """Symbols run their words together, as in `_Z8gemmAvx2Pf`."""
    return bool(re.search(_pattern("anywhere"), name.lower())) or path_names_a_cpu(name)
