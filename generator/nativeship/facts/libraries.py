"""The file names of shared libraries."""

import re
from fnmatch import fnmatchcase

# A version follows `.so`, and comes before `.dylib`. Java also loads `.jnilib`, and Python `.pyd`.
_SUFFIX = re.compile(r"\.so(\.\d+)*$|(\.\d+)*\.(dylib|jnilib)$|\.(dll|pyd)$", re.IGNORECASE)


def is_library_name(path: str) -> bool:
    return bool(_SUFFIX.search(path))


def split_library_name(path: str) -> tuple[str, str]:
    """The stem and the suffix with its version: `libz.so.1` gives `libz` and `.so.1`."""
    suffix = _SUFFIX.search(path)
    return (path[: suffix.start()], suffix[0]) if suffix else (path, "")


def without_version(path: str) -> str:
    """`libz.so.1` gives `libz.so`, and `libz.1.dylib` gives `libz.dylib`."""
    stem, suffix = split_library_name(path)
    return stem + re.sub(r"\.\d+", "", suffix)


def is_named(path: str, pattern: str) -> bool:
    """`ggml`, `libggml`, `libggml.so` and `ggml*` all name libggml.so.0."""
    file = path.rpartition("/")[2]
    stem = split_library_name(file)[0]
    spellings = (file, stem, stem.removeprefix("lib"), without_version(file))
    return any(fnmatchcase(spelling, pattern) for spelling in spellings)
