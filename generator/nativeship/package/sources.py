"""The user's own files: `from`, `headers` and `extra-files`."""

import glob
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath

from nativeship.checkout.shippable import Shippable
from nativeship.core.findings import Failure, Finding, listing
from nativeship.core.yamlfile import places_of
from nativeship.facts.libraries import is_library_name
from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, copied, copied_folder
from nativeship.package.materials import Materials

_WILDCARD = re.compile(r"[*?[]")


def missing_source(key: str, value: str, problem: str = "does not exist") -> Failure:
    advice = "give its path from the repository's root"
    return Failure.of("missing-source", f"`{key}`: {value} {problem}", *places_of(value), help=advice)


def without_binaries(entries: Iterable[Entry], warnings: list[Finding]) -> list[Entry]:
    """The entries that are not libraries. One among the sources is left from a build, and not audited."""
    kept: list[Entry] = []
    binaries: list[Entry] = []
    for entry in entries:
        (binaries if is_library_name(entry.path) else kept).append(entry)
    if binaries:
        message = f"left out {listing(entry.origin for entry in binaries)}, which no build of the spec made"
        advice = "delete leftovers; name a library that you do mean to ship under `extra-files`"
        warnings.append(Finding("unaudited-binary", message, help=advice, severity="warning"))
    return kept


def extra_files(materials: Materials, file: PackageFile) -> Iterator[Entry]:
    for inside, pattern in file.extra_files.items():
        entries = list(_matches(materials.root, materials.shippable, inside, pattern))
        if not entries:
            raise missing_source("extra-files", pattern, "matches no file that may be shipped")
        yield from entries


def _matches(root: Path, shippable: Shippable, inside: str, pattern: str) -> Iterator[Entry]:
    """`inside` names a file, or else a folder that gets the matches as they lie below the wildcard."""
    folder = "/".join(part for part in inside.split("/") if part not in ("", "."))
    if (root / pattern).is_dir():
        yield from copied_folder(root / pattern, folder, pattern, _filter(shippable, pattern))
        return
    fixed, *wild = _WILDCARD.split(pattern, maxsplit=1)
    base = fixed[: fixed.rfind("/") + 1]
    # Unlike Path.glob, this keeps wildcards from matching hidden files such as .env.
    matches = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207
    admits = _filter(shippable, base) if wild else partial(shippable.admits, named=True)
    found = sorted(match for match in matches if (root / match).is_file() and admits(root / match))
    looks_like_file = (
        not wild or PurePosixPath(folder).suffix or [folder] == [Path(each).name for each in found]
    )
    is_file = folder and not inside.endswith("/") and len(found) == 1 and looks_like_file
    for match in found:
        below = Path(match).relative_to(base).as_posix()
        yield copied(folder if is_file else f"{folder}/{below}".lstrip("/"), root / match, match)


def _filter(shippable: Shippable, folder: str) -> Callable[[Path], bool]:
    """Whoever names a folder that git ignores as a whole means the files in it."""
    checkout = shippable.checkout
    is_named = bool(checkout and folder and checkout.is_ignored(f"{folder.rstrip('/')}/"))
    return partial(shippable.admits, named=is_named)
