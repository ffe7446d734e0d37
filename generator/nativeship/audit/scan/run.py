"""Scan one binary. Importing this module loads numpy, which takes longer than an audit without the scan."""

from collections.abc import Set

import numpy as np

from nativeship.audit.scan import aarch64, entry_points, ndk, windows, x86
from nativeship.audit.scan.addresses import Addresses, chunks, function_bounds
from nativeship.audit.scan.calls import CallGraph
from nativeship.audit.scan.counting import Counts, Matches, count_by_function, summarise
from nativeship.audit.scan.decoder import Decoder
from nativeship.audit.scan.model import AVX_TEST, CPU_TEST, Scan
from nativeship.audit.scan.paths import Walker
from nativeship.formats.binaries.model import Binary, Code, Image, Section
from nativeship.formats.binaries.view import require

_DECODERS: dict[str, Decoder] = {"aarch64": aarch64, "x86_64": x86}
_ADDRESS_LIMIT = 1 << 62


def scan(image: Image, binary: Binary, file_size: int, allowed: Set[str]) -> Scan:
    """Count the instructions of every feature, and look for what guards those that are not `allowed`."""
    code = image.code()
    _require_sane_layout(code, file_size)
    bounds = function_bounds(code)
    counts, doubtful = _count_features(image, binary, code, bounds)
    cpu_tests = counts.pop(CPU_TEST).functions if CPU_TEST in counts else bounds[:0]
    avx_tests = counts.pop(AVX_TEST).functions if AVX_TEST in counts else bounds[:0]
    result = Scan(
        uses={feature: summarise(code, each) for feature, each in counts.items()},
        doubtful=doubtful,
        cpu_tests=code.resolvers + len(cpu_tests),
        avx_tests=code.resolvers + len(avx_tests),
    )
    if users := {feature: each.functions for feature, each in counts.items() if feature not in allowed}:
        walker = Walker(_DECODERS[binary.arch], code, image.links(), bounds, users)
        return _with_guards(result, walker, binary, cpu_tests)
    return result


def _require_sane_layout(code: Code, file_size: int) -> None:
    """Reject a damaged file that would overflow numpy's integers, or make the scan take very long."""
    addresses = [each.address for each in code.sections] + [end for each in code.data for end in each]
    addresses += code.bounds if isinstance(code.bounds, list) else []
    require(max(map(abs, addresses), default=0) < _ADDRESS_LIMIT, "its code has addresses that cannot be")
    require(sum(len(section.content) for section in code.sections) <= file_size, "its sections overlap")


def _count_features(
    image: Image, binary: Binary, code: Code, bounds: Addresses
) -> tuple[dict[str, Counts], int]:
    """The counts of each feature that occurs, and the number of matches that lie near data."""
    decoder, data = _DECODERS[binary.arch], np.array(code.data, np.int64).reshape(-1, 2)
    may_be_msvc = binary.format == "PE" and decoder is x86

    def decode(chunk: Section) -> Matches:
        matches = decoder.decode(chunk, bounds, data[(data[:, 1] > chunk.address) & (data[:, 0] < chunk.end)])
        return windows.mark_jump_tables(chunk, matches) if may_be_msvc else matches

    counts, doubtful = count_by_function(map(decode, chunks(code, bounds, decoder.CHUNK_SIZE)), bounds)
    if may_be_msvc:
        counts = windows.without_guarded_code(code, image, bounds, counts)
    return {feature: each for feature, each in counts.items() if len(each.functions)}, doubtful


def _with_guards(result: Scan, walker: Walker, binary: Binary, cpu_tests: Addresses) -> Scan:
    """Add how the entry points reach each feature. `cpu_tests` are the functions that test the CPU."""
    has_only_ndk_test = walker.decoder is aarch64 and ndk.only_helpers_call_getauxval(walker)
    graph = CallGraph(walker, entry_points.all_entry_points(walker, binary.weak_exports))
    start_up = entry_points.start_up_functions(walker)
    untested = {}
    # Only ELF files give the names of the imports that are called.
    if binary.format == "ELF":
        untested = graph.start_up_chains(np.fromiter(start_up, np.int64), cpu_tests)
        untested |= graph.untested_chains(cpu_tests)
    tests_and_callers = graph.with_callers(cpu_tests)
    return result._replace(
        unguarded=entry_points.unguarded_features(walker, start_up, cpu_tests, tests_and_callers),
        call_chains=graph.chains(),
        untested_call_chains=untested,
        avx_exports=entry_points.exports_using(walker, "avx"),
        optional_features=entry_points.optional_features(walker),
        exported_test=entry_points.exported_test(walker, tests_and_callers),
        unrelated_imports=("getauxval",) if has_only_ndk_test else (),
    )
