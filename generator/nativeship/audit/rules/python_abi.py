"""A CPython extension module does not fit its wheel's Python and ABI tags, or the NumPy that it allows.

pip installs the wheel, and the import then fails or crashes. The audit compares the tags with the module's
suffix, its `python3X.dll` and its symbols: an `abi3` wheel may use only the stable ABI of its oldest Python,
and a free-threaded Python counts references differently. A `py3-none` wheel can hold no extension module.
Without a spec, it is a warning if the import may still work, or the module may be unused beside others that
fit. A module that was built for NumPy 1 needs `numpy<2`; that is a warning too.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nativeship.audit.library import NUMPY_1, NUMPY_2, NUMPY_API, Library
from nativeship.audit.python_modules import is_extension_module
from nativeship.audit.rules.wheel_not_pure import TEST_FOLDER
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, listing
from nativeship.facts.platforms import architecture_named
from nativeship.formats.names import platform_in

RULE = "python-abi"

_IN_WHEEL = re.compile(r".*-([^-/]+)-([^-/]+)-([^-/]+)\.whl!/(.*)", re.DOTALL)
# Sources: PEP 3149, PEP 703, PEP 803, and Python/dynload_win.c for Windows.
_SUFFIX = re.compile(
    r"\.(?:(?:cpython-|cp)3(?P<minor>\d+)(?P<t>t?)[a-z]*(?:-(?P<platform>[^.]+))?|(?P<abi3>abi3t?))"
    r"\.(?:so|pyd)$"
)
_DEBUG_SUFFIX = re.compile(r"\.cpython-3\d+t?d")
_PYTHON_LIBRARY = re.compile(r"(?:lib)?python3\.?(?P<minor>\d+)(?P<t>t?)\.(?:dll|so)", re.IGNORECASE)
_FREE_THREADED_SYMBOLS = {"_Py_DecRefShared", "_Py_MergeZeroLocalRefcount"}
_FIRST_WITH_NUMPY_2, _FIRST_WITH_MUSL_SUFFIX = 9, 11
_BELOW_2 = re.compile(r"<=? *(1|2(\.0)*(?![.\d]))|[=~]= *1")


class _Tags(NamedTuple):
    """A wheel's tags. `minors` has 12 for `cp312`."""

    text: str
    minors: set[int]
    abis: set[str]

    @property
    def is_stable(self) -> bool:
        return any(abi.startswith("abi3") for abi in self.abis)

    @property
    def threading(self) -> set[bool]:
        """The kinds of Python that the tags allow: True for free-threaded, and False for one with the GIL."""
        return {abi.endswith("t") for abi in self.abis - {"none"}}


class _Problem(NamedTuple):
    """A way in which a module does not fit its tags. `is_fatal` says that the import is sure to fail."""

    text: str
    is_fatal: bool = True


def check(shipment: Shipment) -> Iterator[Finding]:
    modules = _builds_by_module(shipment)
    # A wheel may hold one module for several Pythons. One of them has to fit.
    unfit = [builds for builds in modules if all(any(_problems(*each)) for each in builds)]
    for builds in unfit:
        library, tags = builds[0]
        problem = next(_problems(library, tags))
        is_needed = len(unfit) == len(modules) or _is_imported_first(library, shipment)
        is_for_several_pythons = len(builds) > 1 and (not tags.minors or tags.is_stable)
        severity = (
            "warning" if is_for_several_pythons else library.claim.severity(is_needed and problem.is_fatal)
        )
        advice = "build the module for the Python that the tag names, or correct the tag"
        yield library.finding(
            RULE, f"{problem.text}, but the wheel's tag is {tags.text}", advice, severity=severity
        )
    yield from _old_numpy([each for builds in modules for each in builds], shipment)


def _builds_by_module(shipment: Shipment) -> list[list[tuple[Library, _Tags]]]:
    """For each extension module in a platform wheel, its files with that wheel's tags."""
    modules = defaultdict(list)
    for library in shipment.checked:
        if not (found := _IN_WHEEL.fullmatch(library.path)):
            continue
        python, abi, platform, member = found.groups()
        if platform != "any" and python.startswith(("cp", "py")) and not TEST_FOLDER.search(member):
            minors = {int(minor) for minor in re.findall(r"cp3(\d{1,3})", python)}
            tags = _Tags(f"{python}-{abi}", minors, set(abi.split(".")))
            if is_extension_module(library.binary) or (minors and _SUFFIX.search(library.name)):
                modules[_SUFFIX.sub("", library.path), library.binary.arch].append((library, tags))
    return list(modules.values())


def _is_imported_first(library: Library, shipment: Shipment) -> bool:
    imports = shipment.metadata.wheel.imports if shipment.metadata.wheel else ()
    return any(library.member in each.files for each in imports)


def _old_numpy(modules: Sequence[tuple[Library, _Tags]], shipment: Shipment) -> Iterator[Finding]:
    """One warning if a module was built for NumPy 1, and the wheel's requirements allow NumPy 2."""
    requirements = shipment.metadata.wheel.requirements if shipment.metadata.wheel else []
    required = [each for each in requirements if re.match(r"numpy(?![\w-])", each, re.I)]
    if not required or any(_BELOW_2.search(each.partition(";")[0]) for each in required):
        return
    for library, tags in modules:
        has_numpy_2 = tags.is_stable or max(tags.minors, default=0) >= _FIRST_WITH_NUMPY_2
        if has_numpy_2 and library.strings >= {NUMPY_API, NUMPY_1} and NUMPY_2 not in library.strings:
            problem = f"was built for NumPy 1, but `{required[0]}` installs NumPy 2"
            advice = "build it with NumPy 2 or pybind11 2.12, which serve both, or require numpy<2"
            yield library.finding(RULE, problem, advice, severity="warning")
            return


def _problems(library: Library, tags: _Tags) -> Iterator[_Problem]:
    if problem := _suffix_problem(library, tags):
        yield _Problem(problem)
    for needed in filter(None, map(_PYTHON_LIBRARY.match, library.binary.needed)):
        if not _fits(needed, tags):
            yield _Problem(f"needs {needed.string}")
    symbols = {symbol.name for symbol in library.binary.imports if symbol.name.startswith(("Py", "_Py"))}
    if symbols & _FREE_THREADED_SYMBOLS and False in tags.threading:
        yield _Problem("was compiled for a free-threaded Python")
    if "_Py_Dealloc" in symbols and not symbols & _FREE_THREADED_SYMBOLS and True in tags.threading:
        yield _Problem("was compiled for a Python with the GIL")
    if tags.is_stable and tags.minors:
        # python3.dll has only the stable ABI. Elsewhere the module loads as long as Python has the symbol.
        is_fatal = any(name.lower() == "python3.dll" for name in library.binary.needed)
        yield from (_Problem(text, is_fatal) for text in _outside_stable_abi(symbols, min(tags.minors)))
    if not tags.minors:
        # A library that ctypes loads may have a module in it too, and a stable one runs on any CPython.
        yield _Problem("is a CPython extension module", is_fatal=False)


def _suffix_problem(library: Library, tags: _Tags) -> str | None:
    """Why the Python that the tags name does not import a file with this suffix. None if it does."""
    if not (suffix := _SUFFIX.search(library.name)):
        return None
    if suffix["abi3"] == "abi3" and True in tags.threading:
        return "has the suffix of the stable ABI, which a free-threaded Python does not support"
    if not suffix["abi3"] and not _fits(suffix, tags):
        return f"has a suffix that only Python 3.{suffix['minor']}{suffix['t']} imports"
    if _DEBUG_SUFFIX.search(library.name) and not any("d" in abi for abi in tags.abis):
        return "has a suffix that only a debug build of Python imports"
    if suffix["platform"] and not _is_for_platform(suffix["platform"], int(suffix["minor"]), library):
        return f"has the suffix of another platform, {suffix['platform']}"
    return None


def _fits(version: re.Match[str], tags: _Tags) -> bool:
    """Whether the Python version in a suffix or a library's name is the one that the tags name."""
    return (
        not tags.is_stable and int(version["minor"]) in tags.minors and tags.threading <= {bool(version["t"])}
    )


def _is_for_platform(triple: str, minor: int, library: Library) -> bool:
    named = platform_in(triple)
    is_other_arch = architecture_named(named.arch) and named.arch not in library.slices
    is_other_libc = (
        named.libc and library.claim.libc not in ("", named.libc) and minor >= _FIRST_WITH_MUSL_SUFFIX
    )
    return not is_other_arch and not is_other_libc


def _outside_stable_abi(symbols: set[str], minor: int) -> Iterator[str]:
    import abi3info  # type: ignore[import-untyped]

    added = {symbol.name: entry.added.minor for symbol, entry in abi3info.FUNCTIONS.items()}
    added |= {symbol.name: entry.added.minor for symbol, entry in abi3info.DATAS.items()}
    if outside := sorted(name for name in symbols if name not in added and not name.startswith("PyInit_")):
        yield f"uses {listing(outside, limit=4)}, which the stable ABI lacks"
    if later := sorted(name for name in symbols if added.get(name, 0) > minor):
        newest = max(added[name] for name in later)
        yield f"uses {listing(later, limit=4)}, from the stable ABI of Python 3.{newest}"
