"""Guess from names which platform an artifact is for, and whether it holds binaries at all."""

import re
from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from string import digits
from typing import NamedTuple

from nativeship.facts.libraries import is_library_name
from nativeship.facts.wiring import listed, mapped
from nativeship.formats.holes import without_holes
from nativeship.formats.names import platform_in, words_in
from nativeship.formats.paths import is_file, shown
from nativeship.formats.workflows.evaluate import scalars_in
from nativeship.formats.workflows.expressions import Operation, parts_of
from nativeship.formats.workflows.model import ArtifactUpload, Effect, Opaque, WorkflowJob, Write
from nativeship.formats.workflows.runners import runner_architecture


class Kind(StrEnum):
    """The kind of files in an artifact. A package is any other file for users, such as a jar or a program."""

    LIBRARY = "library"
    WHEEL = "wheel"
    PACKAGE = "package"


_FLAG = re.compile(r"(?i)(?:arch|abi|target|dockcross)\w*[ =-]\S{1,40}")
_ARCHIVE = (".zip", ".tar", ".gz", ".tgz", ".xz", ".zst", ".7z", ".*")


class Traits(NamedTuple):
    """The words of a name, grouped by meaning. `rest` has the others, which sibling builds share."""

    systems: frozenset[str]
    architectures: frozenset[str]
    backends: frozenset[str]
    libc: str
    rest: frozenset[str]

    @property
    def names_a_build(self) -> bool:
        return bool(self.systems or self.architectures or self.backends)

    @property
    def architecture_only(self) -> "Traits":
        return self._replace(systems=frozenset(), backends=frozenset())

    def contradicts(self, place: "Traits") -> bool:
        """Whether a build of these traits is wrong in that place."""
        systems = self.systems | {mapped("words", "filed-under").get(each, each) for each in self.systems}
        backends = listed("words", "distinct-backends")
        pairs = (
            (systems, place.systems),
            (_families(self.architectures), _families(place.architectures)),
            (self.backends & backends, place.backends & backends),
        )
        return any(ours and theirs and ours.isdisjoint(theirs) for ours, theirs in pairs)


def _families(architectures: frozenset[str]) -> frozenset[str]:
    """The CPU families, `arm` or `x86` for example. People write those for the 64-bit kinds too."""
    return frozenset(name.replace("aarch", "arm")[:3] for name in architectures - {"universal2"})


class BuildTarget(NamedTuple):
    """The platform that an artifact is built for.

    `stated` is false if the system or the architecture is only the runner's.
    """

    system: str
    architecture: str
    stated: bool

    def __str__(self) -> str:
        return f"{self.system} {self.architecture}"


@cache
def words_of(text: str) -> list[str]:
    return words_in(without_holes(text))


@cache
def has_word(text: str, *lists: str) -> bool:
    forms = _word_forms(text)
    return any(not listed("words", name).isdisjoint(forms) for name in lists)


@cache
def _word_forms(text: str) -> set[str]:
    words = words_of(text)
    return {*words, *[word.rstrip(digits) for word in words]}


@cache
def traits_of(text: str) -> Traits:
    named, words = platform_in(without_holes(text)), words_of(text)
    distinct = listed("words", "distinct-architectures").intersection(named.spellings)
    architectures = distinct or frozenset(named.architectures)
    if not architectures:
        hints = mapped("words", "architecture-hints")
        architectures = frozenset(hints[word] for word in words if word in hints)
    stems = {
        word: word.rstrip(digits) for word in named.rest if word not in mapped("words", "architecture-hints")
    }
    backends = {
        "cuda" if stem == "cu" else stem for stem in stems.values() if stem in listed("words", "backends")
    }
    rest = {word for word, stem in stems.items() if stem and not has_word(stem, "backends", "flavours")}
    return Traits(frozenset(named.systems), architectures, frozenset(backends), named.libc, frozenset(rest))


def is_unusual_platform(name: str) -> bool:
    """Whether it names a system or an architecture that PyPI may refuse."""
    named = platform_in(name)
    usual = listed("words", "usual-platforms")
    return not usual.issuperset(named.systems + named.architectures)


@cache
def platform_of(upload: ArtifactUpload) -> BuildTarget | None:
    """An upload's platform, from its name, or else its path, matrix row, job, build flags or runner."""
    leg = upload.leg
    row = [value for value in scalars_in(leg.row) if value != leg.runner]
    flags = _FLAG.findall(" ".join(step.command for step in leg.all(Opaque)))
    texts = (upload.name, " ".join(map("/".join, upload.paths)), " ".join(row), leg.job.id, " ".join(flags))
    stated, runner = [traits_of(text) for text in texts], traits_of(leg.runner)
    systems = _first_non_empty(each.systems for each in stated)
    architectures = _first_non_empty(each.architectures for each in stated)
    is_stated = bool(systems and architectures)
    systems, architectures = systems or runner.systems, architectures or runner_architecture(leg.runner)
    if len(systems) != 1 or len(architectures) != 1:
        return None
    libc = " musl" if next((each.libc for each in stated if each.libc), "") == "musl" else ""
    return BuildTarget(min(systems) + libc, min(architectures), is_stated)


def _first_non_empty(answers: Iterable[frozenset[str]]) -> frozenset[str]:
    return next(filter(None, answers), frozenset())


def is_a_typo(typed: str, meant: str) -> bool:
    """Whether they differ in case, by one letter or by a swap of two, and not in the platform they name."""
    if typed.lower() == meant.lower() or abs(len(typed) - len(meant)) > 1 or len(meant) < 3:
        return typed != meant and typed.lower() == meant.lower()
    ours, theirs = typed, meant
    while ours and ours[:1] == theirs[:1]:
        ours, theirs = ours[1:], theirs[1:]
    while ours and ours[-1:] == theirs[-1:]:
        ours, theirs = ours[:-1], theirs[:-1]
    is_a_sibling = traits_of(typed).rest == traits_of(meant).rest and traits_of(typed) != traits_of(meant)
    is_small = max(len(ours), len(theirs)) == 1 or (len(ours) == 2 and ours == theirs[::-1])
    return is_small and not re.search(r"\d", ours + theirs) and not is_a_sibling


def is_named_for_publishing(job: WorkflowJob) -> bool:
    """Whether a job's name says that it publishes. A called job's own name can overrule its caller's."""
    own = job.title.rpartition("/")[2] if job.caller else job.title
    if has_word(own, "follow-ups") or (has_word(own, "inspections") and not has_word(own, "publishing")):
        return False
    return has_word(job.title, "publishing")


def is_library(name: str) -> bool:
    """Whether a name or a glob is that of a shared or a static library."""
    return is_library_name(re.sub(r"(?<=\.so)[.*\d]*\*$", "", name)) or name.endswith((".a", ".lib"))


def systems_of_library(name: str) -> list[str]:
    """The systems whose shared libraries have the name's extension."""
    return mapped("words", "library-systems").get(name.rpartition(".")[2], "").split()


def _makes_wheels(effect: Effect) -> bool:
    if isinstance(effect, Write):
        return effect.built and is_file(effect.path)
    return isinstance(effect, Opaque) and has_word(" ".join(effect.command.split(maxsplit=3)[:3]), "wheels")


@cache
def is_diagnostic(upload: ArtifactUpload) -> bool:
    """Whether an upload holds logs, tests or symbols: by its name, or by its paths if that is unknown."""
    text = upload.name if words_of(upload.name) else " ".join(map(shown, upload.paths))
    return has_word(text, "diagnostics")


@cache
def kind_of(upload: ArtifactUpload) -> Kind | None:
    """The kind of files in an upload. None for logs, reports, symbols and whatever gives no sign."""
    if is_diagnostic(upload) or Operation("failure") in parts_of(upload.step.condition):
        return None
    files = [path[-1].lower() for path in upload.paths if is_file(path)]
    if any(name.endswith(".whl") for name in files):
        return Kind.WHEEL
    if any(map(is_library, files)):
        return Kind.LIBRARY
    if any(name.rpartition(".")[2] in listed("words", "package-extensions") for name in files):
        return Kind.PACKAGE
    if len(files) == len(upload.paths) and not any(name.endswith(_ARCHIVE) for name in files):
        return None
    return _kind_by_words(upload)


def _kind_by_words(upload: ArtifactUpload) -> Kind | None:
    text = " ".join([upload.name, *map("/".join, upload.paths)])
    if has_word(text, "wheels"):
        return Kind.WHEEL
    if has_word(upload.name, "libraries") and not has_word(upload.name, "packages"):
        return Kind.LIBRARY
    makes_wheels = has_word(upload.job.id, "wheels") or any(map(_makes_wheels, upload.leg.effects))
    if makes_wheels and has_word(text, "outputs"):
        return Kind.WHEEL
    if has_word(upload.name, "packages"):
        return Kind.PACKAGE
    if has_word(text, "libraries"):
        return Kind.LIBRARY
    if not traits_of(upload.name).names_a_build or has_word(text, "diagnostics"):
        return None
    return Kind.LIBRARY if has_word(f"{text} {upload.job.id}", "outputs") else Kind.PACKAGE


@cache
def is_for_one_platform(upload: ArtifactUpload) -> bool:
    """Whether an upload holds native code, unlike a plain jar or a source archive."""
    if has_word(upload.name, "may-be-empty"):
        return False
    files = [path[-1] for path in upload.paths if path]
    has_libraries = any(map(is_library, files)) or has_word(upload.name, "libraries")
    is_portable = (
        all(shown(path).endswith(".jar") for path in upload.paths) and kind_of(upload) == Kind.PACKAGE
    )
    is_per_runner = len({leg.runner for leg in upload.job.legs}) > 1 and kind_of(upload) != Kind.PACKAGE
    # A plain jar may be named for the system that tested it.
    traits = traits_of(upload.name)
    is_named_so = bool(traits.architectures) if is_portable else traits.names_a_build
    return has_libraries or is_per_runner or is_named_so
