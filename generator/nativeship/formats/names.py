"""Guess a platform from the name of a file, a folder, a classifier or an artifact."""

import re
from functools import cache
from string import digits
from typing import NamedTuple

from nativeship.facts.load import load
from nativeship.facts.platforms import architectures, system_named

_LONGEST_SYSTEM = len("windows")


class NamedPlatform(NamedTuple):
    """What a name says about a platform, in the order of its words.

    Systems and architectures have nativeship's names, or the word itself if we do not build for them.
    `spellings` has each architecture as the name spells it, and `rest` the words that name no platform.
    """

    systems: tuple[str, ...]
    architectures: tuple[str, ...]
    spellings: tuple[str, ...]
    libc: str
    rest: tuple[str, ...]

    @property
    def os(self) -> str:
        return next(iter(self.systems), "")

    @property
    def arch(self) -> str:
        return next(iter(self.architectures), "")


def words_in(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", name.lower().replace("aarch_64", "aarch64"))


@cache
def platform_in(name: str) -> NamedPlatform:
    """For `libfoo-linux-musl-arm64` that is linux, aarch64 and musl. What it does not name is empty."""
    known = load("names")
    systems, implied, spellings, libc, rest = [], [], {}, "", []
    for word in _joined([part for each in words_in(name) for part in _split(each)]):
        stem = word.rstrip(digits)
        libc = libc or known["libc"].get(stem, "")
        if architecture := _architectures().get(word):
            spellings[word] = architecture
            systems += ["android"] if word in known["android-abis"] else []
        elif system := _system(stem):
            systems.append(system)
        elif stem in known["implied-systems"]:
            implied.append(known["implied-systems"][stem])
        elif stem not in known["libc"]:
            rest.append(word)
    # Android's triples and many folder layouts say `linux` too.
    systems = [each for each in systems or implied if each != "linux" or "android" not in systems]
    if set(systems) == {"macos"} and "universal" in rest and not spellings:
        spellings["universal"] = "universal2"
        rest.remove("universal")
    systems.sort(key=lambda system: system != "android")
    return NamedPlatform(
        tuple(dict.fromkeys(systems)),
        tuple(dict.fromkeys(spellings.values())),
        tuple(spellings),
        libc,
        tuple(rest),
    )


@cache
def _system(word: str) -> str:
    return system_named(word) or (word if word in load("names")["other-systems"] else "")


@cache
def _split(word: str) -> tuple[str, ...]:
    """`linuxarm64` as its system and its architecture."""
    pairs = ((word[:at], word[at:]) for at in range(3, min(len(word), _LONGEST_SYSTEM + 1)))
    return next((each for each in pairs if each[1] in _architectures() and system_named(each[0])), (word,))


def _joined(words: list[str]) -> list[str]:
    """The words, with those that spell one architecture, such as `x86` and `64`, joined by `-`."""
    return _words_and_spellings().findall("-".join(words))


@cache
def _words_and_spellings() -> re.Pattern[str]:
    long = sorted((each for each in _architectures() if "-" in each), key=len, reverse=True)
    return re.compile(rf"(?:{'|'.join(long)})\b|\w+")


@cache
def _architectures() -> dict[str, str]:
    """The name of each architecture, by its spellings."""
    known = load("names")
    found = {name: name for name in known["other-architectures"]}
    for architecture in architectures().values():
        found |= {"-".join(words_in(each)): architecture.name for each in architecture.spellings}
    return {
        spelling: name for spelling, name in found.items() if spelling not in known["ambiguous-architectures"]
    }
