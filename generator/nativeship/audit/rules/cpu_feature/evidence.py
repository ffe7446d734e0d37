"""Decide from a scan whether newer instructions are guarded by a test of the CPU, or are always needed.

The checks run in the order of the table under "CPU features" in docs/audit.md.
"""

from collections.abc import Sequence, Set
from typing import NamedTuple

from nativeship.audit.library import GO_BUILD_INFO, Library
from nativeship.audit.native_methods import jni_symbols
from nativeship.audit.scan.model import Scan
from nativeship.core.findings import Severity, listing
from nativeship.facts.cpus import newest_first
from nativeship.facts.systems import file_name

VECTOR_LEVELS = frozenset({"avx", "avx2", "avx512f"})

# Libraries such as zstd keep a flag for the scalar features in a structure, where the scan cannot follow it.
_VECTOR_FEATURES = VECTOR_LEVELS | {"dotprod", "i8mm", "fp16", "bf16", "sve"}
# This many functions may be written by hand, behind a test that the scan does not recognise.
_MAX_HAND_WRITTEN, _MAX_HAND_WRITTEN_ATOMICS = 20, 2
_MAX_STRAY_ATOMICS = 4
_MAX_NAME_LENGTH = 60


class Verdict(NamedTuple):
    """The features that a binary cannot run without, and the end of the sentence that says why."""

    features: Set[str]
    reason: str
    severity: Severity = "error"


def beyond_claim(library: Library) -> Set[str]:
    """The features in a library's code that the claimed CPU lacks, guarded or not."""
    if not library.scan:
        return set()
    return library.scan.uses.keys() - library.cpu_claim.allowed_features(library.binary.arch)


def shortened(name: str) -> str:
    return name if len(name) <= _MAX_NAME_LENGTH else f"{name[:_MAX_NAME_LENGTH]}..."


def judge_code(library: Library, others: Sequence[Library]) -> Verdict | None:
    """The first sign that a library needs a newer CPU. `others` ship with it for the same platform."""
    scan, beyond = library.scan, beyond_claim(library)
    if not scan or not beyond or (library.tests_cpu and _is_runtime(library)):
        return None
    with_test = [each for each in others if each.tests_cpu and not _is_runtime(each)]
    testing_callers = [each for each in with_test if _is_linked_to(each, library)]
    linked = [library, *testing_callers, *(each for each in with_test if _is_linked_to(library, each))]
    jni_probe = _jni_probe(library, with_test, others)
    if not any(each.tests_cpu for each in linked):
        return _never_tested(library, scan, beyond, bool(jni_probe))
    return (
        _used_before_any_test(library, scan, beyond, scan.exported_test or jni_probe, bool(testing_callers))
        or _avx_without_a_test_for_it(scan, beyond, linked)
        or _avx_in_a_jni_method(library, scan, beyond)
        or _inline_atomics(library, scan, beyond)
        or (None if testing_callers else _called_without_a_test(library, scan, beyond))
    )


def _is_runtime(library: Library) -> bool:
    """Whether it is a compiler's or the system's runtime, whose test of the CPU guards only its own code."""
    return library.facts.way_around_runtime(library.name) is not None or library.facts.supplies(library.name)


def _is_linked_to(library: Library, other: Library) -> bool:
    names = {other.name.lower(), file_name(other.binary.soname).lower()}
    return any(file_name(name).lower() in names for name in library.binary.needed)


def _jni_probe(library: Library, with_test: Sequence[Library], others: Sequence[Library]) -> str:
    """The name of another JNI library that Java can ask first: about AVX, or which build to load."""
    if not jni_symbols(library.binary):
        return ""
    has_alternatives = any(each.module_id == library.module_id for each in others)
    for each in with_test:
        chooses_build = has_alternatives and each.module_id != library.module_id
        if jni_symbols(each.binary) and (each.tests_for_avx or chooses_build):
            return each.name
    return ""


def _severity(library: Library, is_proven: bool) -> Severity:
    """A stated `march` is a promise about all the code, so a suspicion is enough for an error."""
    return library.claim.severity(is_proven or bool(library.claim.march))


def _never_tested(library: Library, scan: Scan, beyond: Set[str], has_jni_probe: bool) -> Verdict | None:
    """The verdict where neither the library nor one that is linked with it tests the CPU."""
    # Projects that turn a dependency's dispatcher off often leave its kernels in.
    if not scan.unguarded and all(scan.uses[name].is_named_for_cpus for name in beyond):
        return Verdict(beyond, "in functions that are named for it and may be unused", "warning")
    if has_jni_probe:
        return Verdict(beyond, "and relies on Java code to test the CPU with another library", "warning")
    if library.is_static_aarch64_program and not scan.unguarded:
        reason = "and static linking hides whether it tests the CPU"
        return _inline_atomics(library, scan, beyond) or Verdict(beyond, reason, "warning")
    widespread = {name for name in beyond if scan.uses[name].functions > _MAX_HAND_WRITTEN}
    proven = widespread | scan.unguarded.keys() | scan.call_chains.keys()
    if _severity(library, bool(proven)) == "error":
        # What the scan could not tie to the flags of MSVC's runtime may still be part of it.
        return Verdict(proven if proven and library.uses_vcruntime else beyond, "and never tests the CPU")
    suspect = beyond - scan.optional_features
    if library.uses_vcruntime:
        # MSVC's library leaves helpers of one instruction, which the table of functions does not list.
        suspect = {name for name in suspect if scan.uses[name].instructions > 1}
    reason = "and never tests the CPU, but only in a few functions that may be unused"
    return Verdict(suspect, reason, "warning") if suspect else None


def _used_before_any_test(
    library: Library, scan: Scan, beyond: Set[str], public_test: str, has_testing_caller: bool
) -> Verdict | None:
    """The verdict on entry points that use a feature before any test of the CPU.

    `public_test` names a function or a library that callers can ask first.
    """
    entries = {}
    for feature, (callbacks, exports) in scan.unguarded.items():
        names = callbacks if has_testing_caller else callbacks + exports
        if names and feature in beyond:
            entries[feature] = names
    if not entries:
        return None
    functions = list(dict.fromkeys(shortened(name) for names in entries.values() for name in names))
    all_callbacks = [name for feature in entries for name in scan.unguarded[feature].callbacks]
    reason = f"before any test of the CPU, as in {listing(functions[:2])}"
    if public_test and all(name.startswith("Java_") for name in all_callbacks):
        return Verdict(
            entries.keys(), f"{reason}, unless callers ask {shortened(public_test)} first", "warning"
        )
    # Nothing calls a module's other exports. A C++ one shows the compiler's flags; a C one may be assembly.
    is_proven = not library.module_id or all_callbacks or any(name.startswith("_Z") for name in functions)
    return Verdict(entries.keys(), reason, "error" if is_proven else "warning")


def _avx_without_a_test_for_it(scan: Scan, beyond: Set[str], linked: Sequence[Library]) -> Verdict | None:
    """The verdict on AVX in many functions, where no test of the CPU asks about AVX."""
    if "avx" not in beyond or any(each.tests_for_avx for each in linked):
        return None
    reason = "and its tests of the CPU do not ask for AVX"
    if len(scan.avx_exports) > _MAX_HAND_WRITTEN:
        return Verdict(beyond, f"as in {listing(map(shortened, scan.avx_exports[:2]))}, {reason}")
    if scan.uses["avx"].functions > _MAX_HAND_WRITTEN and "avx" not in scan.optional_features:
        return Verdict({"avx"}, f"{reason} with xgetbv, so they may be for something else", "warning")
    return None


def _avx_in_a_jni_method(library: Library, scan: Scan, beyond: Set[str]) -> Verdict | None:
    """The verdict on AVX in a JNI method's own code.

    GCC and Clang keep code for a newer CPU in functions of its own, unless the whole file is built for it.
    """
    methods = [name for name in scan.avx_exports if name.startswith("Java_")]
    if "avx" not in beyond or not methods or library.binary.format == "PE":
        return None
    return Verdict({"avx"}, f"in a JNI method itself, as in {shortened(methods[0])}", "warning")


def _inline_atomics(library: Library, scan: Scan, beyond: Set[str]) -> Verdict | None:
    """The verdict on LSE atomics in ordinary functions.

    GCC and Clang guard them in helpers, which the scan leaves out. MSVC and Go guard them in place.
    """
    if "lse" not in beyond:
        return None
    use = scan.uses["lse"]
    guards_in_place = (
        library.binary.format == "PE" or GO_BUILD_INFO in library.strings or _is_runtime(library)
    )
    if guards_in_place or use.functions <= _MAX_HAND_WRITTEN_ATOMICS:
        return None
    severity = _severity(library, use.functions > _MAX_HAND_WRITTEN)
    reason = "as code that is compiled with a newer -march does"
    return Verdict({"lse"}, reason, severity if use.instructions > _MAX_STRAY_ATOMICS else "warning")


def _called_without_a_test(library: Library, scan: Scan, beyond: Set[str]) -> Verdict | None:
    """The verdict on vector code that a chain of calls reaches with no test of the CPU on the way."""
    features = newest_first(library.binary.arch, scan.untested_call_chains.keys() & beyond & _VECTOR_FEATURES)
    if not features:
        return None
    chain = " -> ".join(map(shortened, scan.untested_call_chains[features[0]]))
    return Verdict(set(features), f"and no test of the CPU is seen on the way there: {chain}", "warning")
