"""Source files were compiled for a newer CPU than their variant claims.

A project's own build files often add `-march=native`, `-mavx2` or `/arch:AVX2` after the variant's flags.
Even where the compiler made no use of that this time, the next change may. Turn off the project's option
that adds the flag, or claim a newer `march`.

It is an error when the flag is `native`, when every file of a library has it, or when nothing that ships
tests the CPU. The first two are reported before compiling. A flag on some files of a library that tests the
CPU is a warning, unless the files are named for their CPU or `dispatch` lists the features.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from nativeship.audit.claim import Claim
from nativeship.audit.compile_commands import CompileCommand
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, Severity, counted, listing
from nativeship.facts.cpu_names import path_names_a_cpu
from nativeship.facts.cpus import MSVC_LEVELS, NATIVE, UnknownMarch, features_of, newest_first, parse_march

RULE = "march-flag"

_FIX = "turn off the project's option that adds it, or claim a newer `march`"


def check(shipment: Shipment) -> Iterator[Finding]:
    if not (commands := shipment.commands):
        return
    is_untested = all(each.scan and not each.tests_cpu for each in shipment.checked)
    builds = {
        (each.claim, each.claim.arch if len(each.slices) == 1 else each.binary.arch)
        for each in shipment.checked
    }
    for claim, arch in sorted(builds, key=lambda build: build[1]):
        whole = _whole_libraries(commands, claim, arch)
        rest = [each for each in _without_cpu_libraries(commands) if each not in whole]
        yield from _findings(list(whole), claim, arch, _FIX, "error")
        if is_untested:
            yield from _findings(rest, claim, arch, f"nothing tests the CPU first, so {_FIX}", "error")
        else:
            unnamed = [each for each in rest if not _is_named_for_a_cpu(each)]
            advice = (
                f"if they run only after a test of the CPU, list the features under `dispatch`; else {_FIX}"
            )
            yield from _findings(unnamed, claim, arch, advice, "warning")


def check_whole_libraries(commands: Sequence[CompileCommand], claim: Claim, arch: str) -> Iterator[Finding]:
    """The errors that the compile commands prove, before any binary exists."""
    return _findings(list(_whole_libraries(commands, claim, arch)), claim, arch, _FIX, "error")


def _whole_libraries(
    commands: Sequence[CompileCommand], claim: Claim, arch: str
) -> dict[CompileCommand, None]:
    """The commands that no test of the CPU can make safe, as an ordered set.

    They have a `native` flag, or belong to a library in which every file is compiled for a newer CPU.
    """
    raised = {flags for flags in {each.flags for each in commands} if _problem(claim, arch, flags)}
    native = {flags for flags in raised if _native_flags(flags)}
    considered = _without_cpu_libraries(commands)
    with_baseline_code = {each.target for each in considered if each.flags not in raised}
    whole = [
        each
        for each in considered
        if not with_baseline_code or (each.is_for_shared_library and each.target not in with_baseline_code)
    ]
    return dict.fromkeys([*whole, *(each for each in commands if each.flags in native)])


def _without_cpu_libraries(commands: Sequence[CompileCommand]) -> Sequence[CompileCommand]:
    """The commands, without those for libraries that are named for a CPU, such as `ggml-cpu-haswell`.

    Those are chosen at run time, provided that there is also a library with another name.
    """
    targets = {each.target for each in commands if each.is_for_shared_library}
    named = set(filter(path_names_a_cpu, targets))
    return [each for each in commands if each.target not in named] if targets - named else commands


def _is_named_for_a_cpu(command: CompileCommand) -> bool:
    return path_names_a_cpu("/".join([command.target, *command.source.replace("\\", "/").split("/")[-2:]]))


def _findings(
    commands: Sequence[CompileCommand], claim: Claim, arch: str, advice: str, severity: Severity
) -> Iterator[Finding]:
    sources = defaultdict(list)
    for command in commands:
        sources[command.database, command.flags].append(command.source)
    for (database, flags), files in sources.items():
        if problem := _problem(claim, arch, flags):
            message = f"{counted(len(files), 'file')} got {problem}"
            yield Finding(RULE, message, (Place(database),), advice, severity, listing(files, limit=4))


def _native_flags(flags: Sequence[str]) -> list[str]:
    return [
        flag for flag in _in_effect(flags) if _value(flag).partition("+")[0] in (NATIVE, "xhost", "qxhost")
    ]


def _problem(claim: Claim, arch: str, flags: Sequence[str]) -> str | None:
    """What the flags allow beyond the claim, in words. None if they allow nothing more."""
    if claim.march.startswith(NATIVE):
        return None
    if native := _native_flags(flags):
        return f"{native[0]}, which is the CPU of whichever machine builds them"
    in_effect = _in_effect(flags)
    turned_off = {flag.removeprefix("-mno-") for flag in flags}
    allowed = claim.allowed_features(arch)
    excess = {
        flag: {name for name in _features(arch, flag) - allowed if not features_of(arch, [name]) & turned_off}
        for flag in in_effect
    }
    beyond = newest_first(arch, {name for each in excess.values() for name in each})
    culprits = " ".join(flag for flag in in_effect if excess[flag])
    return f"{culprits}, which allows {listing(beyond)}; the claim is {claim.cpu(arch)}" if beyond else None


def _in_effect(flags: Sequence[str]) -> list[str]:
    """The flags that choose instructions. Of several `-march`, `-mcpu` or `/arch`, the last counts."""
    last = {flag.replace(":", "=").partition("=")[0].lstrip("-/"): flag for flag in flags}
    return [
        flag for name, flag in last.items() if name in ("march", "mcpu", "mfpu", "arch") or "=" not in flag
    ]


def _value(flag: str) -> str:
    """`avx2` for `-mavx2` or `/arch:AVX2`, and `native` for `-march=native`."""
    return flag.replace(":", "=").rpartition("=")[2].removeprefix("-m").lstrip("-/").lower()


def _features(arch: str, flag: str) -> frozenset[str]:
    """The features that a flag allows. An unknown name, such as `cortex-a76`, is left to the scan."""
    level, *extensions = _value(flag).split("+")
    if "arch:" in flag:
        level = MSVC_LEVELS.get(level, level)
    known = [name for name in extensions if features_of(arch, [name.removeprefix("no")])]
    with suppress(UnknownMarch):
        return parse_march(arch, "+".join([level, *known])).features
    return features_of(arch, [level, *known])
