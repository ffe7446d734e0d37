"""Compare a release with an earlier one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from nativeship.audit.library import Library
from nativeship.audit.native_methods import implemented, jni_symbols
from nativeship.audit.release import (
    REPAIR_HASH,
    ReleasedLibrary,
    data_files,
    java_version,
    released_libraries,
    stable_name,
)
from nativeship.audit.rules import with_others
from nativeship.audit.rules.missing_library import is_supplied
from nativeship.audit.run import Audit
from nativeship.core.findings import Finding, Place, Severity, counted, listing
from nativeship.facts.cpus import newest_first
from nativeship.facts.load import numbers

_LINKER_SYMBOLS = re.compile(
    r"_init|_fini|_+(end|edata|etext|bss_start|bss_end|data_start|exidx_start|exidx_end)_*"
)


def compare(new: Audit, old: Audit) -> Iterator[Finding]:
    """Errors for what `new` has lost, and warnings for what it now requires."""
    if not old.libraries:
        yield from old.findings
    if not new.libraries and (not new.shipments or any(each.severity == "error" for each in new.findings)):
        return
    path = new.libraries[0].path if new.libraries else new.shipments[0].metadata.path
    place = Place(path.partition("!/")[0])
    yield from _compare_libraries(new, old, place)
    if lost_files := sorted(data_files(old) - data_files(new)):
        message = f"{listing(lost_files)} lay beside a library, and the new release has no such file"
        yield Finding("lost-file", message, (place,), "put it back, unless nothing reads it", "warning")
    if 0 < (then := java_version(old)) < (now := java_version(new)):
        message = f"the classes now need Java {now}; before, Java {then} was enough"
        advice = f"compile them with --release {then}, or tell users"
        yield Finding("raised-floor", message, (place,), advice, "warning")


def _compare_libraries(new: Audit, old: Audit, place: Place) -> Iterator[Finding]:
    # Two single files are each other's counterpart, whatever their names.
    by_name = any(len({library.path for library in audit.libraries}) > 1 for audit in (new, old))
    new_platforms = released_libraries(new, by_name)
    changes: list[tuple[Library, Finding]] = []
    for platform, before in released_libraries(old, by_name).items():
        if not (after := new_platforms.get(platform)):
            names = listing(each.library.name for each in before.values())
            message = f"{platform} is gone: the old release has {names}"
            advice = "build it again, or tell users that the platform is dropped"
            yield Finding("lost-platform", message, (place,), advice)
            continue
        added = [each for name, each in after.items() if name not in before]
        lost = {}
        for name, library in before.items():
            if successor := after.get(name) or _renamed(library, added):
                changes += ((successor.library, each) for each in _changes(successor, library))
            else:
                lost[name] = library
        yield from _lost_libraries(platform, lost, after.values(), place)
    yield from _merged(changes)


def _renamed(old: ReleasedLibrary, added: Sequence[ReleasedLibrary]) -> ReleasedLibrary | None:
    """The added library that has most of the old one's exports.

    Only a Java package can rename a library without harm, since its loader comes with it.
    """
    candidates = (each for each in added if each.metadata.is_java)
    best = max(candidates, key=lambda each: len(old.exports & each.exports), default=None)
    return best if best and 2 * len(old.exports & best.exports) > len(old.exports) else None


def _lost_libraries(
    platform: str, lost: Mapping[str, ReleasedLibrary], remaining: Iterable[ReleasedLibrary], place: Place
) -> Iterator[Finding]:
    """An error for the lost libraries, and a warning for the private ones that nothing needs any more."""
    needs = ((name, each.library) for each in remaining for name in each.dependencies.values())
    still_needed = {stable_name(name) for name, library in needs if not is_supplied(name, library)}
    by_severity: dict[Severity, list[str]] = defaultdict(list)
    for name, each in lost.items():
        is_unused = each.is_private and name not in still_needed
        by_severity["warning" if is_unused else "error"].append(each.library.name)
    for severity, files in by_severity.items():
        message = f"{platform} no longer has {listing(files, limit=12)}"
        advice = "put each back, unless nothing outside the package loads it"
        yield Finding("lost-library", message, (place,), advice, severity)


def _changes(new: ReleasedLibrary, old: ReleasedLibrary) -> Iterator[Finding]:
    yield from _lost_symbols(new, old)
    if old.metadata.is_java and new.metadata.is_java:
        yield from _lost_paths(new, old)
    yield from _new_requirements(new, old)


def _lost_symbols(new: ReleasedLibrary, old: ReleasedLibrary) -> Iterator[Finding]:
    library = new.library
    # Weak symbols are C++ templates and inline functions, which every user compiles for itself.
    lost = old.exports - new.exports - old.library.binary.weak_exports
    if lost := {name for name in lost if not _LINKER_SYMBOLS.fullmatch(name)}:
        names = listing(sorted(lost), limit=4)
        problem = f"no longer exports {counted(len(lost), 'symbol')} on {library.platform}: {names}"
        advice = "export them again, or release this as an incompatible version"
        detail = listing(sorted(lost), limit=100) if len(lost) > 4 else ""
        severity: Severity = "error" if _may_be_in_use(lost, new, old) else "warning"
        yield library.finding("lost-symbol", problem, advice, detail, severity)


def _lost_paths(new: ReleasedLibrary, old: ReleasedLibrary) -> Iterator[Finding]:
    """A library that has moved in a Java package, or has fewer copies. Versions in the paths do not count."""
    before, after = ({re.sub(r"[\d._-]{3,}", "", path): path for path in each.paths} for each in (old, new))
    if before.keys().isdisjoint(after):
        problem = f"has moved from {min(old.paths)} to {min(new.paths)}"
        advice = "check that the loader, and whatever repacks the library, looks there"
        yield new.library.finding("moved-library", problem, advice, severity="warning")
    elif len(after) < len(before):
        gone = sorted(before[key] for key in before.keys() - after.keys())
        problem = f"is no longer also at {listing(gone)}"
        advice = "put it back, unless no loader looks there"
        yield new.library.finding("lost-library", problem, advice, severity="warning")


def _may_be_in_use(lost: Set[str], new: ReleasedLibrary, old: ReleasedLibrary) -> bool:
    """Whether code outside the package may use one of the lost symbols.

    Nothing outside uses a library that wheel repair copied in. Of a module, Python and the JVM call only the
    entry points.
    """
    library = new.library
    if new.is_private and re.search(rf"\.(dy)?libs/|{REPAIR_HASH}", library.path.rpartition("!/")[2]):
        return False
    if not old.library.module_id:
        return True
    gone = jni_symbols(old.library.binary) - jni_symbols(library.binary)
    # A function may go with its method, and a library may begin to register its methods.
    if methods := new.metadata.native_methods:
        kept = implemented(library.binary, library.strings, methods)
        used = {symbol for method in methods if method not in kept for symbol in method.symbols}
        gone &= used if jni_symbols(library.binary) else gone
    module = library.name.partition(".")[0]
    return bool(gone) or (f"PyInit_{module}" in lost and f"PyModExport_{module}" not in new.exports)


def _new_requirements(new: ReleasedLibrary, old: ReleasedLibrary) -> Iterator[Finding]:
    library = new.library

    def needs(rule: str, what: str, advice: str) -> Finding:
        return library.finding(rule, f"now needs {what}", advice, severity="warning")

    if numbers(new.floor) > numbers(old.floor):
        title = library.facts.minimum.title
        before = f"{title} {old.floor} was enough" if old.floor != "0" else "it needed no particular version"
        advice = "build it for the older system, or tell users"
        yield needs("raised-floor", f"{title} {new.floor}; before, {before}", advice)
    features = list(newest_first(library.binary.arch, new.features - old.features))
    if 0 < old.library.binary.arm_version < library.binary.arm_version:
        features.append(f"Armv{library.binary.arm_version}")
    if features:
        advice = "build it for the older CPU, or tell users"
        yield needs("raised-floor", f"a CPU with {listing(features)}", advice)
    if added := sorted(name for key, name in new.dependencies.items() if key not in old.dependencies):
        advice = "make sure that every user's system has it, or that the package ships and loads it"
        yield needs("new-dependency", f"{listing(added)}, which the old release did not", advice)


def _merged(changes: Iterable[tuple[Library, Finding]]) -> Iterator[Finding]:
    """One finding for a new need that libraries share, and one for a library's loss on all platforms."""
    groups = defaultdict(list)
    for library, finding in changes:
        subject = finding.message.partition(" now needs ")[2] or library.base_name
        groups[finding.rule, finding.severity, subject].append((library, finding))
    for (_, first), *rest in groups.values():
        others = [f"{each.name} ({each.platform})" for each, _ in rest]
        yield with_others(first, others) if rest else first
