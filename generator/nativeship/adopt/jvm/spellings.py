"""Choose, of the strings that a project's code may build, those that are meant for one platform."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from nativeship.adopt.pipeline.platform import backend_of, named_platform
from nativeship.facts.load import load
from nativeship.facts.platforms import systems
from nativeship.formats.holes import has_hole, without_holes
from nativeship.formats.jvm.methods import RAW
from nativeship.packagetypes.jar import LIBRARY_EXTENSION

_EXTENSION = re.compile(r"(?:^|\.)(so|dylib|jnilib|dll)(?:\.\d+)*$")


class Spellings:
    """The names of one variant's platform. `label` is what the workflow calls its build, if anything."""

    def __init__(self, axes: Mapping[str, str], label: str = "") -> None:
        self.axes = axes
        # In `linux_64`, the number stands for the architecture.
        self.bits = "" if named_platform(label).arch else "".join(re.findall(r"[-_](32|64)$", label))

    def spelled(self, spelling: str, template: str) -> str:
        """A template with `{os}` and `{arch}`, in one of the spellings of `jvm-platforms.yaml`."""
        table, system, arch = load("jvm-platforms")["spellings"][spelling], self.axes["os"], self.axes["arch"]
        arch = table["arch"].get(f"{system} {arch}") or table["arch"].get(arch, arch)
        return template.format(os=table["os"].get(system, system), arch=arch)

    @cached_property
    def given(self) -> dict[str, list[str]]:
        """What Java and its plugins tell code that runs on this platform."""
        values = load("jvm-platforms")["values"]
        found = {name: [RAW + self.spelled(*each)] for name, each in values.items()}
        return found | {"mapLibraryName": [systems()[self.axes["os"]].library]}

    def narrow(self, texts: Sequence[str]) -> list[str]:
        """The texts that say most about this platform and nothing against it.

        Code that spells a name out does so to replace the system's own spelling, so that counts for less.
        """
        if self.bits and self.bits in texts:
            return [self.bits]
        ranks = {
            text: (fit, not has_hole(text), -text.count(RAW)) for text in texts if (fit := self.fit(text))
        }
        best = max(ranks.values(), default=None)
        return [text for text, rank in ranks.items() if rank == best]

    def best(self, texts: Sequence[str]) -> list[str]:
        """Like `narrow`, for finished strings."""
        return list(dict.fromkeys(each.replace(RAW, "") for each in self.narrow(texts)))

    def fit(self, text: str) -> int:
        """0 if the text is for another platform. Otherwise 1, and 1 more for each axis that it names."""
        plain = text.replace(RAW, "").replace("Mac OS X", "macos").replace("mac os x", "macos")
        named, extension = named_platform(plain), _EXTENSION.search(without_holes(plain))
        backend = backend_of([plain], ())
        stated: list[tuple[Sequence[str], str]] = [
            (named.systems, self.axes["os"]),
            (named.architectures, self.axes["arch"]),
            ([named.libc] * bool(named.libc), self.axes.get("libc", "glibc")),
            ([backend] * bool(backend), self.axes["backend"]),
            (load("jvm-platforms")["extensions"][extension[1]] if extension else (), self.axes["os"]),
        ]
        if any(values and ours not in values for values, ours in stated) and not text.startswith(RAW):
            return 0
        return 1 + sum(bool(values) for values, _ in stated)


def bare_name(file: str, system: str) -> str:
    """A library's name without its system's prefix and extension. The whole name if it has others."""
    prefix, _, extension = systems()[system].library.partition("{name}")
    is_usual = file.startswith(prefix) and file.endswith(extension)
    return file[len(prefix) : -len(extension)] if is_usual else file


def is_made_up(file: str) -> bool:
    """Whether a build tool is unlikely to give a library this file name."""
    named = named_platform(file)
    return bool(named.os or named.arch) or "{version}" in file or file.endswith(".jnilib")


def is_library_name(text: str) -> bool:
    return bool(LIBRARY_EXTENSION.search(without_holes(text)))
