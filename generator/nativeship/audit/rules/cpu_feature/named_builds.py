"""Allow a library that is named for a newer CPU, such as `core_avx2.so`, beside one for the baseline."""

from collections.abc import Set

from nativeship.audit.library import Library
from nativeship.audit.rules.cpu_feature.evidence import VECTOR_LEVELS, Verdict, judge_code
from nativeship.audit.shipment import Shipment
from nativeship.facts.cpu_names import path_names_a_cpu
from nativeship.facts.cpus import dispatched
from nativeship.formats.names import words_in


def judge(library: Library, shipment: Shipment) -> Verdict | None:
    """Why a library needs a newer CPU than its claim and its name allow. None if it does not."""
    others = [each for each in shipment.by_platform.get(library.platform, ()) if each is not library]
    if not (verdict := judge_code(library, others)):
        return None
    baselines = [
        each for each in others if _differs_by_cpu_name(library, each) and not judge_code(each, others)
    ]
    if not baselines:
        return verdict
    if excess := _beyond_its_name(library, verdict.features):
        return Verdict(excess, "though its name promises an older CPU")
    if any(_first_word(each) == _first_word(library) for each in baselines):
        return None
    reason = "and is named for a CPU, but no library for the baseline is named like it"
    return Verdict(verdict.features, reason, "warning")


def _differs_by_cpu_name(library: Library, other: Library) -> bool:
    """Whether the library's file name, or a folder that it does not share with the other, names a CPU."""
    other_folders = other.path.split("/")[:-1]
    return any(path_names_a_cpu(part) for part in library.path.split("/")[-2:] if part not in other_folders)


def _first_word(library: Library) -> list[str]:
    return words_in(library.name.removeprefix("lib"))[:1]


def _beyond_its_name(library: Library, features: Set[str]) -> Set[str]:
    """The AVX levels that are newer than the one in its name, such as AVX-512 in `libfoo_avx2.so`."""
    words = words_in("/".join(library.path.split("/")[-2:]))
    named = [word for word in words if word in VECTOR_LEVELS]
    if not named or "avx512" in "".join(words):
        return set()
    return (features & VECTOR_LEVELS) - dispatched(library.binary.arch, named)
