"""The spec's `platforms`: systems that nativeship does not know, such as AIX."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from nativeship.core.yamlfile import Items, Node, Table, Text
from nativeship.facts.platforms import architecture_named, system_named
from nativeship.spec.shapes import EMPTY, TEXT, Invalid, ListOf, MapOf, Record, Scalar, key, matching

_NAME = r"[a-z][a-z0-9_]*"


def _system(text: Text) -> str:
    if known := system_named(text):
        raise Invalid(f"{known} is built in", f"remove it here, and write `os: {known}` in a target")
    if not re.fullmatch(_NAME, text):
        raise Invalid(f"`{text}` cannot name a system", "use lower-case letters and digits, as in `aix`")
    return text


def _architecture(text: Text) -> str:
    if known := architecture_named(text):
        return known.name
    if not re.fullmatch(_NAME, text):
        raise Invalid(f"`{text}` cannot name an architecture", "use lower-case letters and digits")
    return text


_ARCHITECTURE = Scalar("an architecture", _architecture, examples=["sparcv9"])


@dataclass(frozen=True, kw_only=True)
class DeclaredPlatform:
    """A system that a `command` builds for, on a `runner` of your choice."""

    library: str = key(
        matching("a file name with `{name}`", r"[\w.-]*\{name\}[\w.-]*", "lib{name}.so"),
        "The file name of a shared library. Default: `lib{name}.so`.",
        "lib{name}.so",
    )
    spellings: tuple[str, ...] = key(
        ListOf(TEXT), "How Java's `os.name` and Python's `sys.platform` start, if not with its name.", ()
    )
    architectures: tuple[str, ...] = key(
        ListOf(_ARCHITECTURE), "Its architectures that nativeship does not know, such as `sparcv9`.", ()
    )
    wheel_tags: Mapping[str, str] = key(
        MapOf(matching("a wheel's platform tag", _NAME, "ios_13_0_arm64_iphoneos"), _ARCHITECTURE),
        "The platform tag of its wheels, by architecture. Without one it gets no wheel.",
        EMPTY,
    )


DECLARED_PLATFORMS = MapOf(Record(DeclaredPlatform), Scalar("a system's name", _system), nullable=True)


def declared_values(document: Node) -> dict[str, Collection[str]]:
    """The further values that `os` and `arch` may take. They are needed before the spec is read."""
    platforms = document.get("platforms") if isinstance(document, Table) else None
    if not isinstance(platforms, Table):
        return {}
    listed = [each.get("architectures") for each in platforms.values() if isinstance(each, Table)]
    arches = [arch for each in listed for arch in (each if isinstance(each, Items) else [each])]
    return {
        "os": [name for name in platforms if not system_named(name)],
        "arch": [arch for arch in arches if isinstance(arch, Text) and not architecture_named(arch)],
    }
