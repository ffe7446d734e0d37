"""Read a claim from a wheel's tag, a classifier or a path."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile
from pathlib import PurePath

from nativeship.audit.claim import Claim
from nativeship.facts.backends import CPU, builtin_backends
from nativeship.facts.cpus import feature_names
from nativeship.facts.load import load, numbers
from nativeship.facts.platforms import SYSTEMS, architecture_named, system_named
from nativeship.facts.systems import family_of, machines_of, system_facts
from nativeship.formats.names import platform_in, words_in

_BACKEND = frozenset({"backend"})


def wheel_claim(name: str) -> Claim:
    """The claim of a wheel's platform tags. Of several, the one for the oldest system counts."""
    claims = [_tag_claim(tag) for tag in name.removesuffix(".whl").rpartition("-")[2].split(".")]
    if len({claim.os for claim in claims}) > 1:
        return Claim()
    oldest = min(claims, key=lambda claim: numbers(claim.minimum or "0"))
    machines = {machine for claim in claims for machine in machines_of(claim.arch)}
    for arch in load("systems")["architectures"]:
        if len(machines_of(arch)) > 1 and machines.issuperset(machines_of(arch)):
            oldest = replace(oldest, arch=arch)
    return oldest if len({claim.libc for claim in claims}) == 1 else replace(oldest, libc="")


def _tag_claim(tag: str) -> Claim:
    family, _, rest = tag.partition("_")
    known = load("systems")["wheel-tags"].get(family, {})
    parts = re.fullmatch(r"((?:[0-9]{1,4}_){0,2})(.*)", rest, re.DOTALL)
    assert parts
    arch = architecture_named(parts[2] or family)
    claim = Claim(os=known.get("os") or platform_in(family).os, libc=known.get("libc", ""))
    has_minimum = system_facts(claim.os, claim.libc).minimum.option
    minimum = known.get("minimum") or parts[1].strip("_").replace("_", ".")
    return replace(
        claim,
        arch=arch.name if arch else "",
        minimum=minimum if has_minimum else "",
        is_strict=bool(claim.libc),
    )


def archive_claim(name: str) -> Claim:
    """The claim of an archive's file name.

    The classifier follows the version. Before the version, only a backend, musl or a whole platform counts.
    """
    artifact, *rest = re.split(r"-v?\d+\.\d", name, maxsplit=1)
    named = _words_claim(artifact)
    if not (named.os and named.arch):
        # `mylib-metal` is a build for Metal, and `metal-detector` need not be.
        suffix = _words_claim("-".join(words_in(artifact)[1:]))
        is_usual_libc = suffix.libc and any(suffix.libc == system_facts(system).libc for system in SYSTEMS)
        named = Claim(backend=suffix.backend, libc="" if is_usual_libc else suffix.libc)
    named = replace(named, guessed=named.guessed | _BACKEND)
    if name.endswith(".whl"):
        project = Claim(backend=named.backend, march=_words_claim(artifact).march, guessed=_BACKEND)
        return wheel_claim(name).over(project)
    by_suffix = Claim(os=load("systems")["archives"].get(name.rpartition(".")[2], ""))
    return by_suffix.over(_words_claim("".join(rest)).over(named))


def member_claim(path: str) -> Claim:
    """The claim of a path inside an archive. Inner folders count before outer ones."""
    *folders, name = path.split("/")
    return _path_claim(name, folders[::-1])


def loose_claim(path: PurePath) -> Claim:
    """The claim of a loose file's path. Folders count from the inside, up to one that names no platform."""
    claim = _path_claim(path.name, list(takewhile(_names_a_platform, reversed(path.parent.parts))))
    return claim if claim.arch else Claim()


def _path_claim(name: str, folders: Sequence[str]) -> Claim:
    """The claim of a file's name and its folders, which are listed from the inside out."""
    # The name of a Python module is no classifier, though a platform follows it.
    claim = _words_claim(re.sub(r".*\.(?=cpython-|cp3|pypy)", "", name).removeprefix("lib"))
    if not (claim.os and claim.arch):
        claim = Claim()
    outer = [_words_claim(folder) for folder in folders]
    for index, each in enumerate(outer):
        # A folder named `cuda` is a variant only beside a platform's. Elsewhere it is a package of code.
        is_beside_platform = any(near.os or near.arch for near in outer[max(0, index - 1) : index + 2])
        claim = claim.over(each if is_beside_platform else replace(each, backend=""))
    # Some layouts name two systems, as `Linux/android-arm` does.
    claim = replace(claim, os=platform_in(" ".join([claim.os, *(each.os for each in outer)])).os)
    architecture = architecture_named(claim.arch)
    # `macos-arm` means arm64 to some, so an architecture that the system lacks claims nothing.
    is_possible = not architecture or not system_named(claim.os) or claim.os in architecture.platforms
    return claim if is_possible else replace(claim, arch="")


def _names_a_platform(folder: str) -> bool:
    """Whether a folder is named for a platform: `arm64` and `cpu-linux-x86_64` are, and `arm-dev` is not."""
    claim, first = _words_claim(folder), "".join(words_in(folder)[:1])
    starts_like_a_variant = system_named(first) or first in builtin_backends()
    return bool(
        architecture_named(folder)
        or system_named(folder)
        or (starts_like_a_variant and claim.os and claim.arch)
    )


@cache
def _words_claim(text: str) -> Claim:
    """The claim that the words of one name make, such as `opencl-android-arm64`."""
    named, words = platform_in(text), words_in(text)
    # In `x86-amd64`, the first word is the family.
    arch = next((each for each in named.architectures[1:] if family_of(each) == named.arch), named.arch)
    api = re.search(r"(?<![a-z])api(\d\d)(?!\d)", text.lower())
    backends = [name for word in words if (name := word.rstrip("0123456789")) in builtin_backends()]
    return Claim(
        os=named.os,
        arch=arch if architecture_named(arch) else "",
        libc=named.libc,
        minimum=api[1] if api and system_facts(named.os).minimum.option == "api" else "",
        march=_march(words),
        backend=next((name for name in backends if name != CPU), ""),
        # A backend is surely a variant's only in one name with a platform.
        guessed=frozenset({"arch"} if named.os and named.arch else {"arch", "backend"}),
    )


def _march(words: list[str]) -> str:
    """The march among the words, spelt as in a variant's id: `x86-64-v3`, or `armv8_2-a-dotprod-fp16`."""
    text = f"-{'-'.join(words)}-"
    for arch in ("aarch64", "x86_64"):
        for level in sorted(load("cpus")[arch]["levels"], key=len, reverse=True):
            _, found, rest = text.partition(f"-{level.replace('.', '-')}-")
            if found and not architecture_named(level):
                return "+".join([level, *takewhile(feature_names(arch).__contains__, rest.split("-"))])
    return ""
