"""Read a claim from a wheel's tag, a classifier or a path."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import takewhile
from pathlib import PurePath

from nativeship.audit.claim import Claim
from nativeship.facts.backends import CPU, builtin_backends
from nativeship.facts.cpus import feature_names
from nativeship.facts.load import load, numbers
from nativeship.facts.platforms import architecture_named, system_named

_LEGACY_MANYLINUX = {"manylinux1": "2_5", "manylinux2010": "2_12", "manylinux2014": "2_17"}
_LONGEST_SPELLING = 3
_CPU_WORDS = ("aesni", "amx", "avx512", "clmul", "mavx", "mavx2", "sse4", "sse41", "sse42", "vnni")


def wheel_claim(name: str) -> Claim:
    """Of several tags, the one that promises most counts."""
    claims = [_tag_claim(tag) for tag in name.removesuffix(".whl").rpartition("-")[2].split(".")]
    oldest = min(claims, key=lambda claim: (claim.api, numbers(claim.glibc or claim.macos or "0")))
    if {claim.arch for claim in claims if claim.os == "macos"} >= {"aarch64", "x86_64"}:
        oldest = replace(oldest, arch="universal2")
    agreed = {key: "" for key in ("os", "libc") if len({getattr(claim, key) for claim in claims}) > 1}
    return Claim() if "os" in agreed else replace(oldest, libc=agreed.get("libc", oldest.libc))


def _tag_claim(tag: str) -> Claim:
    family, _, rest = tag.partition("_")
    if family in _LEGACY_MANYLINUX:
        family, rest = "manylinux", f"{_LEGACY_MANYLINUX[family]}_{rest}"
    parts = re.fullmatch(r"(?:(\d{1,4})_(?:(\d{1,4})_)?)?(.*)", rest, re.DOTALL | re.ASCII)
    assert parts
    major, minor, arch = parts[1] or "0", parts[2] or "0", architecture_named(parts[3] or family)
    claims = {
        "manylinux": Claim(os="linux", libc="glibc", glibc=f"{major}.{minor}"),
        "musllinux": Claim(os="linux", libc="musl"),
        "macosx": Claim(os="macos", macos=f"{major}.{minor}"),
        "android": Claim(os="android", api=int(major)),
    }
    return replace(claims.get(family) or _words_claim(family), arch=arch.name if arch else "")


def archive_claim(name: str) -> Claim:
    """The classifier follows the version. Before it, only a backend or a whole platform counts."""
    artifact, *rest = re.split(r"-v?\d+\.\d", name, maxsplit=1)
    named = _words_claim(artifact)
    if not (named.os and named.arch):
        # `mylib-metal` is a build for Metal, and `metal-detector` need not be.
        named = Claim(backend=_words_claim("-".join(_words(artifact)[1:])).backend)
    if name.endswith(".whl"):
        return wheel_claim(name).over(Claim(backend=named.backend, march=_words_claim(artifact).march))
    claim = _words_claim("".join(rest)).over(named)
    return replace(claim, os="android") if name.endswith(".aar") else claim


def member_claim(path: str) -> Claim:
    """The claim of a path inside an archive. Inner folders count before outer ones."""
    *folders, name = path.split("/")
    return _combined(name, reversed(folders))


def loose_claim(path: PurePath) -> Claim:
    """Only the nearest folders count, while they are named for a platform, as `arm-dev` is not."""
    claim = _combined(path.name, takewhile(_is_label, reversed(path.parent.parts)))
    return claim if claim.arch else Claim()


def names_a_cpu(path: str, arch: str) -> bool:
    """Whether a file is set apart by a CPU, as `fuzz_avx2.so` and `avx2/libfuzz.so` are."""
    file = PurePath(path.rpartition("!/")[2])
    words = [*_words(file.parent.name), *_words(file.name)[1:]]
    return bool(_march(words)) or not {*feature_names(arch), *_CPU_WORDS}.isdisjoint(words)


def _combined(name: str, folders: Iterable[str]) -> Claim:
    claim = _words_claim(name.removeprefix("lib"))
    if not (claim.os and claim.arch):
        claim = Claim()
    for folder in folders:
        outer = _words_claim(folder)
        claim = claim.over(outer)
        if (outer.os, claim.os) == ("android", "linux"):
            claim = replace(claim, os="android")
    architecture = architecture_named(claim.arch)
    # `macos-arm` means arm64 to some, so an architecture that the system lacks claims nothing.
    is_possible = not architecture or not system_named(claim.os) or claim.os in architecture.platforms
    return claim if is_possible else replace(claim, arch="")


def _is_label(folder: str) -> bool:
    claim = _words_claim(folder)
    leads = system_named(_words(folder)[0]) or _words(folder)[0] in builtin_backends()
    return bool(architecture_named(folder) or system_named(folder) or (leads and claim.os and claim.arch))


def _words(text: str) -> list[str]:
    return re.split(r"[-_.+ ]", text.lower())


@cache
def _words_claim(text: str) -> Claim:
    words = _words(text)
    systems = [system for word in words if (system := _system(word))]
    spelling = _architecture_spelling(words)
    architecture = architecture_named(spelling)
    if spelling in ("arm64-v8a", "armeabi-v7a"):
        systems.append("android")
    if systems == ["macos"] and "universal" in words:
        architecture = architecture or architecture_named("universal")
    api = re.search(r"(?<![a-z])api(\d\d)(?!\d)", text.lower())
    return Claim(
        os="android" if "android" in systems else next(iter(systems), ""),
        arch=architecture.name if architecture else "",
        libc="musl" if {"musl", "alpine"} & set(words) else "glibc" if {"glibc", "gnu"} & set(words) else "",
        api=int(api[1]) if api else 0,
        march=_march(words),
        backend=next((name for word in words if (name := word.rstrip("0123456789")) in _gpu_backends()), ""),
    )


def _gpu_backends() -> set[str]:
    return set(builtin_backends()) - {CPU}


def _system(word: str) -> str | None:
    bare = word.removesuffix("32").removesuffix("64")
    return bare if bare in load("systems")["other-systems"] else system_named(bare)


def _architecture_spelling(words: list[str]) -> str:
    """The longest run of words that spells one. `win32` is a system here, and `armv8` may have 32 bits."""
    for length in range(_LONGEST_SPELLING, 0, -1):
        for start in range(len(words) - length + 1):
            spelling = "-".join(words[start : start + length]).replace("aarch-64", "aarch64")
            if spelling not in ("win32", "universal", "armv8") and architecture_named(spelling):
                return spelling
    return ""


def _march(words: list[str]) -> str:
    """As it stands in a variant's id: `x86-64-v3`, or `armv8_2-a-dotprod-fp16`."""
    text = f"-{'-'.join(words)}-"
    for arch in ("aarch64", "x86_64"):
        levels = [level for level in load("cpus")[arch]["levels"] if not architecture_named(level)]
        for level in sorted(levels, key=len, reverse=True):
            _, found, rest = text.partition(f"-{level.replace('.', '-')}-")
            if found:
                return "+".join([level, *takewhile(feature_names(arch).__contains__, rest.split("-"))])
    return ""
