"""The built-in axes, and the one spelling that each of their values is given."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from string import ascii_lowercase
from typing import NamedTuple

from nativeship.core.findings import nearest, suggest
from nativeship.core.yamlfile import Text
from nativeship.facts.cpus import BASELINE, canonical_march
from nativeship.facts.platforms import SYSTEMS, architecture_named, architectures, system_named
from nativeship.facts.registries import builtin_registries
from nativeship.registry import PLATFORMS
from nativeship.spec.shapes import Invalid, Scalar, matching

_ABIS = [architecture.abi for architecture in architectures().values() if architecture.abi]
_SPELLINGS = [spelling for architecture in architectures().values() for spelling in architecture.spellings]


def _suggest(text: str, known: Collection[str], otherwise: str) -> str:
    """Always lists the supported values: many names here differ by one letter and mean different things."""
    close = nearest(text, known)
    return f"{f'did you mean `{close}`? ' * bool(close)}use one of: {', '.join(known)}; or {otherwise}"


def _system(text: Text) -> str:
    if system := system_named(text):
        return system
    raise Invalid(f"`{text}` is no known system", _suggest(text, SYSTEMS, "declare it under `platforms`"))


def _arch(text: Text) -> str:
    if architecture := architecture_named(text):
        return architecture.name
    advice = _suggest(text, architectures(), "list it under a declared platform's `architectures`")
    raise Invalid(f"`{text}` is no known architecture", advice)


def _abi(text: Text) -> str:
    architecture = architecture_named(text)
    if architecture and architecture.abi:
        return architecture.abi
    raise Invalid(f"`{text}` is no Android ABI", suggest(text, _ABIS))


def _api(text: Text) -> str:
    if level := re.fullmatch(r"(?:android|api)?[- ]?([1-9][0-9]?)", text, re.IGNORECASE):
        return level[1]
    raise Invalid(f"`{text}` is no Android API level", "write its number, such as `28` for Android 9")


def _backend(text: Text) -> str:
    if not re.fullmatch(r"[a-z][\w.-]*", text, re.ASCII | re.IGNORECASE):
        raise Invalid(f"`{text}` cannot name a backend", "use letters, digits and `-`, with a letter first")
    return text.lower()


def _march(text: Text) -> str:
    if not re.fullmatch(r"[a-z0-9][\w.+-]*", march := canonical_march(text), re.ASCII):
        raise Invalid(
            f"`{text}` is not a march", "write one value, like `armv8.2-a+dotprod`; several as a list"
        )
    return march


def _registry(text: Text) -> str:
    return text.lower() if text.lower() in builtin_registries() else text


def _in_any_case(words: Iterable[str]) -> str:
    """A pattern that matches these words in any case. JSON Schema has no flag for that."""
    either = {
        "-": "[_-]",
        "_": "[_-]",
        **{letter: f"[{letter}{letter.upper()}]" for letter in ascii_lowercase},
    }
    return f"^(?:{'|'.join(words).translate(str.maketrans(either))})$"


# The schema cannot restrict these two, since `platforms` adds to their values.
OS = Scalar("a system", _system, examples=list(SYSTEMS))
ARCH = Scalar("an architecture", _arch, examples=list(architectures()))
ABI = Scalar("an ABI", _abi, pattern=_in_any_case(_SPELLINGS), examples=_ABIS)
API = Scalar("an API level", _api, examples=[24, 28])
MARCH = Scalar("a march", _march, examples=[BASELINE, "armv8.2-a+dotprod", "x86-64-v3"])
BACKEND = Scalar("a backend's name", _backend, examples=["cpu", "opencl", "vulkan", "cuda", "metal"])
FREE_VALUE = matching("an axis value", r"\w[\w.+-]*", "3.10")
NAME = matching("a name", r"[A-Za-z_][\w-]*", "my-name")
REGISTRY = Scalar("a registry", _registry, examples=["central", "pypi", "github"])


class PlatformAxis(NamedTuple):
    """An axis that only some systems have, such as Android's `api`."""

    shape: Scalar
    doc: str
    default: str


@cache
def platform_axes() -> Mapping[str, PlatformAxis]:
    return {name: axis for platform in PLATFORMS.values() for name, axis in platform.axes.items()}


@cache
def builtin_axes() -> Mapping[str, Scalar]:
    of_platforms = {name: axis.shape for name, axis in platform_axes().items()}
    return {"os": OS, "arch": ARCH, "abi": ABI, **of_platforms, "march": MARCH, "backend": BACKEND}
