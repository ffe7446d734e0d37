"""What to do when this machine's compiler cannot meet a variant's minimum system."""

from collections.abc import Iterable, Iterator

from nativeship.audit.rules import system_too_new
from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.workspace.workspace import Workspace


def newer_system_advice(workspace: Workspace, findings: Iterable[Finding]) -> Iterator[Finding]:
    """The audit knows the binary, but not where the claim came from or what built it."""
    variant = workspace.variant
    ways = variant.platform.advice_for_newer_system(variant)
    if not ways or workspace.in_container or all(each.rule != system_too_new.RULE for each in findings):
        return
    written = places_of(variant.minimum)
    origin = "" if written else ", the default for a variant in a wheel"
    yield Finding(
        system_too_new.RULE,
        f"{variant.id} claims {variant.floor}{origin}; the compiler here is for a newer one",
        written or (variant.target.place,),
        help="do one of these:" + "".join(f"\n    - {way}" for way in ways),
    )
