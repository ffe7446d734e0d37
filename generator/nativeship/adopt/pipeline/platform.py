"""Work out a build's system, architecture and backend from the texts around it."""

import re
from collections.abc import Collection, Iterable, Sequence

from nativeship.facts.load import load
from nativeship.facts.platforms import systems
from nativeship.facts.wiring import listed
from nativeship.formats.holes import without_holes
from nativeship.formats.names import NamedPlatform, platform_in, words_in

_WIDER = {"arm": "aarch64", "ppc": "ppc64le"}


def named_platform(text: str) -> NamedPlatform:
    """Like `platform_in`, for target triples too."""
    for spelling, usual in load("importing")["triple-spellings"].items():
        text = text.replace(spelling, usual)
    return platform_in(without_holes(text))


def runner_platform(labels: str) -> tuple[str, str]:
    """The system and architecture of a runner, by the labels of actions/runner-images."""
    is_intel_mac = re.search(r"macos-1[0-3]|intel|-large", labels, re.IGNORECASE)
    is_arm = not is_intel_mac and re.search(r"macos|arm|aarch64", labels, re.IGNORECASE)
    return platform_in(labels).os or "linux", "aarch64" if is_arm else "x86_64"


def ports_of(system: str) -> Collection[str]:
    """Its architectures. Empty for a system that is not built in."""
    return systems()[system].ports if system in systems() else ()


def platform_axes(hints: Sequence[str], runner: str) -> dict[str, str]:
    """`os`, `arch` and `libc`, each from the first hint that names just one, or else from the runner."""
    named = [named_platform(hint) for hint in hints]
    system, arch = runner_platform(runner)
    stated = [each.os for each in named if len(each.systems) == 1]
    system = [*stated, system][0]
    # A later hint may be more exact, as `android` is than `linux`.
    system = next(
        (each for each in stated if platform_in(f"{system} {each}").systems == (each,) != (system,)), system
    )
    arches = [each.arch for each in named if len(each.architectures) == 1]
    ports = ports_of(system)
    # People write `arm` and `ppc` for the 64-bit kinds too.
    arch = [*arches, arch][0]
    arch = arch if arch in ports or _WIDER.get(arch) not in ports else _WIDER[arch]
    return {"os": system, "arch": arch, "libc": next((each.libc for each in named if each.libc), "glibc")}


def backend_of(names: Iterable[str], switches: Iterable[str]) -> str:
    """The backend that a name gives, or that a switch such as `USE_CUDA` turns on. Empty for none."""
    turned_on = [words_in(name)[-1:] for name in switches]
    for words in (*(words_in(without_holes(name)) for name in names), *turned_on):
        for before, word in zip(["", *words], words, strict=False):
            stem = word.rstrip("0123456789")
            backend = load("importing")["backend-spellings"].get(stem, stem)
            if stem in listed("words", "backends") and backend and before not in ("no", "without"):
                return str(backend)
    return ""


def glibc_of(image: str) -> str:
    """For an image that a pipeline uses for the sake of its glibc. Empty for any other."""
    return manylinux_glibc(image) or str(load("importing")["image-glibc"].get(image.rpartition("/")[2], ""))


def manylinux_glibc(name: str) -> str:
    """The glibc of the manylinux policy that an image or a tag is named for."""
    found = re.search(r"manylinux(?:_(2)_(\d+)|(\d+))", name)
    return (
        "" if not found else f"2.{found[2]}" if found[1] else load("importing")["manylinux"].get(found[3], "")
    )
