"""The code holds instructions that the claimed CPU lacks.

On such a CPU the process dies of SIGILL. The usual cause is a project that adds `-march=native` or
`-mavx2` by itself, or a prebuilt static library. Compile for the claimed CPU, or claim a newer `march`.
If the code tests the CPU before it uses a feature, list the feature under `dispatch`.

Without `--march`, `audit` takes the CPU from the label, or else the platform's baseline. The finding is
then only a warning if the binary, or one shipped with it, visibly tests the CPU.
"""

from collections.abc import Iterator
from dataclasses import replace

from nativeship.audit.library import Library, Shipment
from nativeship.audit.scan.model import Use
from nativeship.core.findings import Finding, counted, listing
from nativeship.facts.cpus import feature_names
from nativeship.facts.systems import is_system_library, way_around_runtime

RULE = "cpu-feature"

_LONGEST_NAME = 60


def check(shipment: Shipment) -> Iterator[Finding]:
    scanned = [(library, library.scan) for library in shipment.judged if library.scan]
    testers = {_platform(each) for each, _ in scanned if each.tests_cpu and not _is_runtime(each)}
    for library, scan in scanned:
        claim, arch = replace(library.claim, os=library.system), library.binary.arch
        allowed = claim.allowed_features(arch)
        if "sme" in allowed:
            # SME's streaming mode runs SVE instructions on CPUs that have no SVE.
            allowed |= {"sve", "sve2"}
        beyond = [name for name in reversed(feature_names(arch)) if name in scan.uses.keys() - allowed]
        if not beyond or (library.tests_cpu and _is_runtime(library)):
            continue
        problem = f"uses {listing(beyond, limit=len(beyond))}, which {claim.cpu(arch)} lacks"
        detail = "\n".join(f"{name}: {_described(scan.uses[name])}" for name in beyond)
        if not claim.dispatch_is_complete and _platform(library) in testers:
            problem += (
                "; the CPU is tested at run time, but the scan cannot tell whether that guards every use"
            )
            advice = "name the guarded features with --dispatch, and give --march to make the others errors"
            yield library.finding(RULE, problem, advice, detail, "warning")
        else:
            advice = (
                f"compile it for {claim.cpu(arch)}, or claim a newer `march`; "
                "list under `dispatch` what the code tests the CPU for"
            )
            yield library.finding(RULE, problem, advice, detail)


def _platform(library: Library) -> tuple[str, str]:
    return library.system, library.binary.arch


def _is_runtime(library: Library) -> bool:
    """These choose their own code at run time, whatever the variant lists under `dispatch`."""
    return way_around_runtime(library.name) is not None or is_system_library(library.name, library.system)


def _described(use: Use) -> str:
    count = f"{counted(use.instructions, 'instruction')} in {counted(use.functions, 'function')}"
    names = [name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}..." for name in use.named]
    if not names:
        return f"{count}, the first at {use.first_address:#x}"
    return f"{count}{', such as' if use.functions > len(names) else ':'} {', '.join(names)}"
