"""Which wheels one run of cibuildwheel builds, as `--print-build-identifiers` would list them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from nativeship.facts.load import load, numbers
from nativeship.formats.python.cibuildwheel import Options, matches
from nativeship.formats.python.project import supports
from nativeship.model.pythons import Python

_OLD_SWITCHES = {"free-threaded-support": "cpython-freethreading", "prerelease-pythons": "cpython-prerelease"}


class Release(NamedTuple):
    """A release of cibuildwheel. A version with fewer than three parts means the last one that starts so."""

    version: str = ""

    @property
    def requirement(self) -> str:
        version = self.version or load("cibuildwheel")["newest"]
        return f"cibuildwheel=={version}{'.*' * (version.count('.') < 2)}"

    @property
    def numbers(self) -> tuple[int, ...]:
        return numbers(f"{self.version or load('cibuildwheel')['newest']}.99.99")

    def pick(self, by_version: Mapping[str, str]) -> str:
        """The value that holds for this release. Empty before the first."""
        return ["", *(value for since, value in by_version.items() if numbers(since) <= self.numbers)][-1]


class Identifier(NamedTuple):
    """One build, such as `cp312-manylinux_x86_64`. `group` is what it needs under `enable`, if anything."""

    python: str
    ending: str
    arch: str
    group: str

    def __str__(self) -> str:
        return f"{self.python}-{self.ending}"


def selected_builds(
    release: Release, options: Options, machine_arch: str, requires_python: str, only: str = ""
) -> list[Identifier]:
    """`only` is the value of `--only`, which replaces all other selection."""
    facts = load("cibuildwheel")["platforms"][options.platform]
    archs = facts["archs"] if only else _archs(release, options, machine_arch, facts)
    existing = (each for arch in archs for each in _builds(release, facts, arch))
    if machine_arch == "x86_64":  # An Intel Mac cross-compiles for CPython only.
        existing = (each for each in existing if not matches(["[pg]p*-macosx_arm64"], str(each)))
    if only:
        return [each for each in existing if str(each) == only]
    enabled = enabled_groups(options)
    return [
        each
        for each in existing
        if options.selects(str(each))
        and (
            not each.group
            or each.group in enabled
            or ("all" in enabled and each.group != "pyodide-prerelease")
        )
        and supports(requires_python, f"3.{Python(each.python).minor}")
    ]


def enabled_groups(options: Options) -> set[str]:
    switches = (group for name, group in _OLD_SWITCHES.items() if options.is_on(name))
    return {*options.all_words("enable"), *switches}


def _builds(release: Release, facts: Mapping[str, Any], arch: str) -> Iterator[Identifier]:
    known = load("cibuildwheel")
    for template in facts["endings"]:
        for python, by_version in facts.get("pythons", known["pythons"]).items():
            state = release.pick(by_version) or "no"
            ending = template.format(arch).replace("win_x86", "win32")
            build = Identifier(python, ending, arch, "" if state == "yes" else state)
            if state != "no" and not matches(known["missing"], str(build)):
                yield build


def _archs(release: Release, options: Options, machine_arch: str, facts: Mapping[str, Any]) -> list[str]:
    known = [
        name for name in facts["archs"] if numbers(facts.get("since", {}).get(name, "0")) <= release.numbers
    ]
    native = [name for name in known if facts["archs"][name] == machine_arch]
    narrow = [name for name in known if facts["archs"][name] == "x86" and machine_arch == "x86_64"]
    auto = native + narrow
    if "only-native-since" in facts and release.numbers >= numbers(facts["only-native-since"]):
        auto = native
        narrow += ["armv7l"] * (machine_arch == "aarch64")
    elif options.platform == "ios":
        # An Arm Mac builds for devices too.
        auto = [name for name in known if name.startswith("arm64") == (machine_arch == "aarch64")]
        native = auto[-1:]
    elif options.platform == "pyodide":
        auto = native = known
    wide = native if narrow else auto
    groups = {"auto": auto, "native": native, "auto64": wide, "auto32": narrow, "all": known}
    words = re.findall(r"\w+", " ".join(options.words("archs")).lower()) or ["auto"]
    return [name for name in known if any(name in groups.get(word, [word]) for word in words)]
