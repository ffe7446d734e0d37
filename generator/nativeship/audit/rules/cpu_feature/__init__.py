"""A binary needs a newer CPU than it claims.

On the claimed CPU the process dies of SIGILL. The usual cause is a project that adds `-march=native` or
`-mavx2` by itself, or a prebuilt static library. Code that runs only after a test of the CPU passes;
[Audit](audit.md#cpu-features) says how that is decided. If callers test the CPU for the library, list the
features under `dispatch`.
"""

import re
from collections.abc import Iterator, Sequence, Set

from nativeship.audit.library import Library
from nativeship.audit.rules.cpu_feature.evidence import Verdict, beyond_claim, shortened
from nativeship.audit.rules.cpu_feature.named_builds import judge
from nativeship.audit.scan.model import Use
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, counted, listing
from nativeship.facts.cpus import dispatched, features_of, newest_first
from nativeship.facts.systems import newest_arm_version

__all__ = ["RULE", "beyond_claim", "check", "required_features"]

RULE = "cpu-feature"


def check(shipment: Shipment) -> Iterator[Finding]:
    need_v2 = []
    for library in shipment.checked:
        yield from _check_arm_version(library, shipment)
        if not (verdict := judge(library, shipment)):
            continue
        if _may_need_v2_on_purpose(library, verdict.features, shipment):
            need_v2.append((library, verdict.features))
        else:
            yield _finding(library, verdict)
    if need_v2:
        yield _v2_warning(need_v2)


def required_features(library: Library, shipment: Shipment) -> set[str]:
    """The features in a library's code that it cannot run without, or that its stated `march` has."""
    verdict = judge(library, shipment)
    required = set(verdict.features if verdict else ())
    if library.scan and library.claim.march:
        claimed = library.scan.uses.keys() - beyond_claim(library)
        required |= claimed - dispatched(library.binary.arch, library.claim.dispatch)
    return required


def _finding(library: Library, verdict: Verdict) -> Finding:
    assert library.scan
    names = newest_first(library.binary.arch, verdict.features)
    cpu = library.cpu_claim.cpu(library.binary.arch)
    problem = f"uses {listing(names, limit=len(names))}, which {cpu} lacks, {verdict.reason}"
    detail = "\n".join(f"{name}: {_described(library.scan.uses[name])}" for name in names)
    advice = f"compile it for {cpu}, or claim a newer `march`; "
    advice += "list under `dispatch` what its callers test the CPU for"
    return library.finding(RULE, problem, advice, detail, verdict.severity)


def _described(use: Use) -> str:
    count = f"{counted(use.instructions, 'instruction')} in {counted(use.functions, 'function')}"
    if not use.top_functions:
        return f"{count}, the first at {use.first_function:#x}"
    names = ", ".join(map(shortened, use.top_functions))
    return f"{count}{', such as' if use.functions > len(use.top_functions) else ':'} {names}"


def _may_need_v2_on_purpose(library: Library, features: Set[str], shipment: Shipment) -> bool:
    """Whether it needs at most x86-64-v2, in a package that may test for that at start-up, as NumPy does."""
    is_tested = any(each.tests_cpu for each in shipment.by_platform[library.platform])
    is_within_v2 = features <= features_of(library.binary.arch, ["x86-64-v2"])
    return is_tested and is_within_v2 and not library.claim.march


def _v2_warning(needs: Sequence[tuple[Library, Set[str]]]) -> Finding:
    names = listing(dict.fromkeys(library.name for library, _ in needs), limit=3)
    features = listing(newest_first("x86_64", {name for _, features in needs for name in features}))
    message = f"x86-64 CPUs from before about 2009 cannot run {names}: they lack {features}"
    advice = "say that x86-64-v2 is needed, and pass that as --march"
    return Finding(RULE, message, (Place(needs[0][0].path),), advice, "warning")


def _check_arm_version(library: Library, shipment: Shipment) -> Iterator[Finding]:
    """32-bit Arm code is not scanned, but the file records the version that it was built for."""
    claim, version = library.claim, library.binary.arm_version
    if 0 < newest_arm_version(claim.arch) < version and not claim.dispatch:
        problem = f"holds code for Armv{version}, which {claim.arch} lacks"
        advice = f"build it, and all that it links statically, with a toolchain for {claim.arch}"
        yield library.finding(RULE, problem, advice, severity="error" if claim.is_strict else "warning")
    elif 0 < int(library.facts.oldest_arm) < version and _is_for_every_arm(library, shipment):
        problem = f"holds code for Armv{version}, which the Raspberry Pi 1 and Zero lack"
        advice = f"build it for Armv6, or put armv{version} in its label"
        yield library.finding(RULE, problem, advice, severity="warning")


def _is_for_every_arm(library: Library, shipment: Shipment) -> bool:
    """Whether every 32-bit Arm Linux gets it: its label names no version, and no other build is older."""
    is_labelled = library.claim.arch == "arm" and not re.search(r"(arm|v)[78]", library.path.lower())
    has_older = any(0 < each.binary.arm_version <= int(each.facts.oldest_arm) for each in shipment.checked)
    return shipment.metadata.is_jar and is_labelled and not has_older
