"""The index that tells a loader which files a variant has, and in which order to load them.

Each line has a kind, a name, a path in the package and a SHA-256 digest, separated by tabs. The kinds:

    probe      a library that a JVM can load only if the driver has a device
    system     an `external` library that Android must be able to load
    try-first  a library that needs an `external` one
    library    a library, after those that it needs
    file       any other file
    jni        a library that implements `native` methods, which a JVM looks for in all that it has loaded

A loaded library cannot be unloaded, and the next variant would bind to it. So the lines that are likely to
fail come first, while nothing is loaded.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from nativeship.build.manifest import BuiltFile
from nativeship.facts.libraries import is_named
from nativeship.formats.binaries import read_binaries
from nativeship.formats.binaries.view import mapped
from nativeship.model.files import Member
from nativeship.package.materials import Materials


def loader_index(member: Member, materials: Materials) -> str:
    libraries = _libraries(member, materials)
    lines: list[str] = []
    for path, external in _with_external_needs(list(libraries), member.variant.settings.external):
        if member.variant.abi:
            lines += (f"system\t{name}\t{name}\t-\n" for name in external)
        elif _can_load_first(path, list(libraries)):
            lines.append(_line("try-first", member, libraries[path]))
    lines += (
        _line("library" if each.library else "file", member, each) for each in materials.built_files(member)
    )
    return "".join(lines)


def java_loader_index(member: Member, materials: Materials, probes: Sequence[BuiltFile]) -> str:
    # A failure cannot leave the last library behind.
    earlier = list(_libraries(member, materials).items())[:-1]
    lines = [_line("probe", member, probe) for probe in probes]
    lines += (_line("jni", member, file) for path, file in earlier if _contains(path, b"Java_"))
    return "".join(lines) + loader_index(member, materials)


def built_path(member: Member, file: BuiltFile, materials: Materials) -> Path:
    path = materials.built(member, file, file.path).content
    assert isinstance(path, Path)
    return path


def _libraries(member: Member, materials: Materials) -> dict[Path, BuiltFile]:
    return {
        built_path(member, each, materials): each for each in materials.built_files(member) if each.library
    }


def _line(kind: str, member: Member, file: BuiltFile) -> str:
    return f"{kind}\t{file.path}\t{member.path_of(file.path, file.library)}\t{file.sha256}\n"


def _with_external_needs(libraries: list[Path], patterns: Sequence[str]) -> Iterator[tuple[Path, list[str]]]:
    """Dependants come first: the system loads a library with all that it needs, or nothing."""
    for path in reversed(libraries) if patterns else ():
        needed = sorted(_needed_by(path))
        if external := [
            name for name in needed if any(is_named(name.lower(), each.lower()) for each in patterns)
        ]:
            yield path, external


def _can_load_first(library: Path, libraries: list[Path]) -> bool:
    """Whether it finds the libraries that it needs by itself, and no earlier one has to initialise first."""
    earlier = libraries[: libraries.index(library)]
    needs_siblings = bool(
        {name.lower() for name in _needed_by(library)} & {each.name.lower() for each in earlier}
    )
    has_search_path = any(binary.rpaths for binary in read_binaries(library))
    return (has_search_path or not needs_siblings) and not any(
        _contains(each, b"JNI_OnLoad\0") for each in earlier
    )


def _needed_by(library: Path) -> set[str]:
    return {PurePosixPath(name).name for binary in read_binaries(library) for name in binary.needed}


def _contains(library: Path, text: bytes) -> bool:
    return mapped(library).find(text) >= 0
