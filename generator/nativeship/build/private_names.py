"""Names for a variant's private libraries that no other package or variant has.

A process loads one library of each name. Two packages that both brought a `libggml.so` would share the first.
"""

import hashlib
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from nativeship.core.files import sha256_of
from nativeship.formats.binaries import read_binaries
from nativeship.workspace.outputs import Output
from nativeship.workspace.workspace import Workspace

# Android requires that an app has one copy: https://developer.android.com/ndk/guides/cpp-support
_SHARED_BY_ALL = ("libc++_shared.so",)


def private_names(workspace: Workspace, outputs: Sequence[Output]) -> dict[str, str]:
    """The new file name of each library that only the others need, by its old one in lower case."""
    files = [workspace.out / output.name for output in outputs if output.is_binary]
    references = (name for file in files for binary in read_binaries(file) for name in binary.needed)
    # macOS finds such a library by its path, never by its name.
    by_name = {
        PurePosixPath(name).name.lower() for name in references if not name.startswith("@loader_path/")
    }
    names = [PurePosixPath(each.name).name for each in outputs if each.is_library and not each.is_public]
    if not (private := [name for name in names if name.lower() in by_name and name not in _SHARED_BY_ALL]):
        return {}
    identity = [workspace.variant.placeholders["name"], workspace.variant.id, *sorted(map(sha256_of, files))]
    mark = hashlib.sha256(" ".join(identity).encode()).hexdigest()[:8]
    return {name.lower(): re.sub(r"(?=\.)|$", f"-{mark}", name, count=1) for name in private}
