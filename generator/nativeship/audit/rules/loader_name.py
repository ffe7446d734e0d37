"""A Java package has a library under a name that its loader does not seem to ask for.

The library is sound, and loading it throws `UnsatisfiedLinkError`. The audit compares the libraries' paths
with each other, and with the strings in the jar's classes. In an AAR, an app gets only `jni/<abi>/lib*.so`.
This is a warning, since a loader can compute any name.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set

from nativeship.audit.library import Library
from nativeship.audit.native_methods import jni_symbols
from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, listing
from nativeship.facts.libraries import is_library_name
from nativeship.facts.platforms import architecture_named, architectures
from nativeship.facts.systems import machines_of
from nativeship.formats.names import platform_in, words_in

RULE = "loader-name"


def check(shipment: Shipment) -> Iterator[Finding]:
    metadata, libraries = shipment.metadata, [each for each in shipment.checked if each.binary.is_library]
    if metadata.is_jar and libraries:
        yield from _absent_paths(shipment)
        yield from _odd_file_names([each for each in libraries if jni_symbols(each.binary)])
        yield from _odd_spellings(libraries, metadata.loader_literals)
    elif metadata.is_aar:
        yield from _not_installed(libraries)


def _absent_paths(shipment: Shipment) -> Iterator[Finding]:
    """Paths of libraries that the classes name and the jar lacks, under a top folder that has libraries."""
    metadata, tops = shipment.metadata, {each.member.partition("/")[0] for each in shipment.libraries}
    paths = {
        text.lstrip("/") for text in metadata.loader_literals if re.fullmatch(r"/?[\w.-]+(/\w[\w.-]*)+", text)
    }
    absent = (path for path in paths - metadata.members if path.partition("/")[0] in tops)
    # A jar for one platform may have the classes for all.
    if len(shipment.by_platform) > 1 and (libraries := sorted(filter(is_library_name, absent))):
        message = f"the classes name {listing(libraries, limit=4)}, which the jar lacks"
        yield Finding(RULE, message, (Place(metadata.path),), "pack it there, or correct the path", "warning")


def _odd_file_names(libraries: Sequence[Library]) -> Iterator[Finding]:
    """Libraries that are named unlike those for the system's other architectures: `libfoo.so` and `foo.dll`.

    `System.mapLibraryName` gives the same name on all architectures.
    """
    by_folder = {each.path.rpartition("/")[0]: each for each in libraries}.values()
    for library in by_folder:
        ports = [
            each for each in by_folder if (each.system, each.module_id) == (library.system, library.module_id)
        ]
        counts = Counter(_prefix_and_suffix(each.name) for each in ports)
        usual = max(ports, key=lambda each: counts[_prefix_and_suffix(each.name)])
        if counts[_prefix_and_suffix(library.name)] == 1 and max(counts.values()) > 1:
            problem = f"is named unlike {usual.name}, which other {library.system} architectures have"
            yield library.finding(RULE, problem, "give it the same prefix and suffix", severity="warning")


def _prefix_and_suffix(name: str) -> tuple[bool, str]:
    return name.startswith("lib"), name.rpartition(".")[2].replace("jnilib", "dylib")


def _odd_spellings(libraries: Sequence[Library], literals: Set[str]) -> Iterator[Finding]:
    """Libraries whose path spells the architecture unlike the classes: `x86` where they say `x86_32`.

    This applies only if the classes read `os.arch`, and spell some other library's path as the jar does.
    """
    arch_words = {"-".join(words_in(text)) for text in literals if architecture_named(text.lower())}
    words = {f"-{'-'.join(words_in(text))}-" for text in literals if "(" not in text and "|" not in text}

    def is_named(library: Library) -> bool:
        """Whether the classes hold the library's folder, or its path's word for the architecture."""
        spellings = platform_in(library.member).spellings
        return library.member.rpartition("/")[0] in literals - {""} or any(
            each in platform_in(text).spellings for each in spellings for text in words if each in text
        )

    if "os.arch" not in literals or not any(map(is_named, libraries)):
        return
    for library in libraries:
        arch, path = library.binary.arch, f"-{'-'.join(words_in(library.member))}-"
        spellings = sorted(each for each in arch_words if arch in machines_of(platform_in(each).arch))
        is_labelled = library.claim.arch or any(f"-{each}" in path for each in spellings)
        has_named_copy = any(
            is_named(each) for each in libraries if (each.system, each.binary.arch) == (library.system, arch)
        )
        if spellings and is_labelled and len(library.slices) == 1 and not has_named_copy:
            spelled = listing((each.replace("-", "_") for each in spellings), conjunction="or")
            problem = f"is under a name that the classes lack: their word for its architecture is {spelled}"
            yield library.finding(RULE, problem, "spell it as the loader does", severity="warning")


def _not_installed(libraries: Sequence[Library]) -> Iterator[Finding]:
    """An AAR's libraries that are outside `jni/<abi>/`, and are not among its assets or resources."""
    abis = "|".join(
        [*(each.abi for each in architectures().values() if each.abi), "armeabi", "mips", "mips64"]
    )
    installed = {
        (each.name, each.binary.arch)
        for each in libraries
        if re.fullmatch(rf"jni/({abis})/lib[^/]*", each.member)
    }
    for library in libraries:
        is_data = library.member.startswith(("assets/", "res/", "prefab/")) or "!/" in library.member
        if not is_data and (library.name, library.binary.arch) not in installed:
            problem = "is not at jni/<abi>/lib*.so, so no app gets it"
            yield library.finding(RULE, problem, "move or rename it", severity="warning")
