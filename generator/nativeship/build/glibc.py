"""What to do when this machine's compiler cannot meet a variant's glibc."""

from collections.abc import Iterable, Iterator

from nativeship.audit.rules import system_too_new
from nativeship.build.workspace import Workspace
from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of


def glibc_advice(workspace: Workspace, findings: Iterable[Finding]) -> Iterator[Finding]:
    """The audit knows the binary, but not where the claim came from or what built it."""
    variant = workspace.variant
    if not variant.glibc or workspace.in_container or variant.toolchain == "zig":
        return
    if not any(finding.rule == system_too_new.RULE for finding in findings):
        return
    origin = "" if variant.settings.glibc else ", the default for a variant in a wheel"
    ways = []
    if variant.container:
        ways.append(f"start Docker and run `CI=true nativeship build --only {variant.id}`, as CI does")
    ways.append("set `toolchain: zig` on this target, and run `pip install ziglang` beside nativeship")
    ways.append("set `glibc` on this target to the version that it needs, and give up older systems")
    yield Finding(
        system_too_new.RULE,
        f"{variant.id} claims glibc {variant.glibc}{origin}; the compiler here is for a newer one",
        places_of(variant.settings.glibc) or (variant.target.place,),
        help="do one of these:" + "".join(f"\n    - {way}" for way in ways),
    )
