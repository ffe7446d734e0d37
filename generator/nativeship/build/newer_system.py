"""What to do when this machine's compiler cannot meet a variant's minimum system."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse

from nativeship.audit.rules import system_too_new
from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.facts.machine import in_ci
from nativeship.workspace.workspace import Workspace


def newer_system_advice(workspace: Workspace, findings: Sequence[Finding]) -> Iterator[Finding]:
    """The audit knows the binary, but not where the claim came from or what built it."""
    variant = workspace.variant
    ways = variant.platform.advice_for_newer_system(variant)
    if not ways or workspace.in_container or not any(map(_is_too_new, findings)):
        return
    written = places_of(variant.minimum)
    origin = "" if written else ", the default for a variant in a wheel"
    yield Finding(
        system_too_new.RULE,
        f"{variant.id} claims {variant.floor}{origin}; the compiler here is for a newer one",
        written or (variant.target.place,),
        help="do one of these:" + "".join(f"\n    - {way}" for way in ways),
    )


def excuse_newer_system(workspace: Workspace, findings: Sequence[Finding]) -> tuple[list[Finding], list[str]]:
    """The findings, and the reason why the build may go to `local` only, if there is one.

    A laptop's compiler often needs a newer system than CI's container does. That must not stop a first try.
    """
    advice = list(newer_system_advice(workspace, findings))
    # Without a container to build in, CI would fail in the same way.
    if not advice or in_ci() or not workspace.variant.container:
        return [*findings, *advice], []
    problem = advice[0].message
    warning = replace(
        advice[0], message=f"{problem}, so it can be published to `local` only", severity="warning"
    )
    return [*filterfalse(_is_too_new, findings), warning], [problem]


def _is_too_new(finding: Finding) -> bool:
    return finding.rule == system_too_new.RULE and finding.severity == "error"
