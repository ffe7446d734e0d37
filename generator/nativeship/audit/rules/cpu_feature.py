"""The code holds instructions that the claimed CPU lacks.

On such a CPU the process dies of SIGILL. The usual cause is a project that adds `-march=native` or
`-mavx2` by itself, or a prebuilt static library. Compile for the claimed CPU, or claim a newer `march`.
If the code tests the CPU before it uses a feature, list the feature under `dispatch`.

Without `--march`, `audit` takes the CPU from the label, or else the platform's baseline. The finding is
then only a warning where there is a sign that the code is meant to be chosen at run time: see the
[audit's page](audit.md#the-instruction-scan).
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nativeship.audit.labels import names_a_cpu
from nativeship.audit.library import Library, Shipment
from nativeship.audit.scan.model import Use
from nativeship.core.findings import Finding, counted, listing
from nativeship.facts.cpus import features_of, newest_first
from nativeship.facts.systems import file_name, is_system_library, way_around_runtime

RULE = "cpu-feature"

_LONGEST_NAME = 60


def check(shipment: Shipment) -> Iterator[Finding]:
    for library in shipment.judged:
        if not (scan := library.scan):
            continue
        claim, arch = replace(library.claim, os=library.system), library.binary.arch
        allowed = claim.allowed_features(arch)
        if "sme" in allowed:
            # SME's streaming mode runs SVE instructions on CPUs that have no SVE.
            allowed |= {"sve", "sve2"}
        beyond = newest_first(arch, scan.uses.keys() - allowed)
        if not beyond or (library.tests_cpu and _is_runtime(library)):
            continue
        problem = f"uses {listing(beyond, limit=len(beyond))}, which {claim.cpu(arch)} lacks"
        detail = "\n".join(f"{name}: {_described(scan.uses[name])}" for name in beyond)
        if not claim.dispatch_is_complete and (excuse := _excuse(library, beyond, shipment)):
            advice = "name the guarded features with --dispatch, and give --march to make the others errors"
            yield library.finding(RULE, f"{problem}; {excuse}", advice, detail, "warning")
        else:
            advice = (
                f"compile it for {claim.cpu(arch)}, or claim a newer `march`; "
                "list under `dispatch` what the code tests the CPU for"
            )
            yield library.finding(RULE, problem, advice, detail)


def _excuse(library: Library, beyond: Sequence[str], shipment: Shipment) -> str | None:
    """Why this code may never run on a CPU that lacks the features. A label cannot say what is dispatched."""
    arch, unsure = library.binary.arch, "but the scan cannot tell whether that guards every use"
    others = [
        each
        for each in shipment.judged
        if (each.system, each.binary.arch) == (library.system, arch) and each is not library
    ]
    if others and not library.claim.march and names_a_cpu(library.path, arch):
        return "it is named for a CPU, so whatever loads it may choose it for that"
    # Compilers guard their atomics in helpers, which the scan passes over. Others come from -march.
    if "lse" in beyond and library.system != "windows" and not library.is_go:
        return None
    if library.tests_cpu:
        return f"it tests the CPU, {unsure}"
    needed = set(map(file_name, library.binary.needed))
    # Packages such as NumPy test once, at start-up, for what nearly every x86-64 has.
    is_common = set(beyond) <= features_of(arch, ["x86-64-v2"])
    for other in others:
        if other.tests_cpu and not _is_runtime(other) and (is_common or other.name in needed):
            return f"{other.name} tests the CPU, {unsure}"
    return None


def _is_runtime(library: Library) -> bool:
    """These choose their own code at run time, whatever the variant lists under `dispatch`."""
    return way_around_runtime(library.name) is not None or is_system_library(library.name, library.system)


def _described(use: Use) -> str:
    count = f"{counted(use.instructions, 'instruction')} in {counted(use.functions, 'function')}"
    names = [name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}..." for name in use.named]
    if not names:
        return f"{count}, the first at {use.first_address:#x}"
    return f"{count}{', such as' if use.functions > len(names) else ':'} {', '.join(names)}"
