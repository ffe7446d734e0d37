"""What a shell command does to the files in the workspace."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from nativeship.facts.wiring import listed
from nativeship.formats.holes import HOLE, is_literal
from nativeship.formats.paths import ANYTHING, Glob, covers, glob_of
from nativeship.formats.shell import Command
from nativeship.formats.workflows.model import (
    Copy,
    Effect,
    MavenCommand,
    Opaque,
    PackageCommand,
    PublishStep,
    Remove,
    Step,
    Write,
)

_RUNNERS = (
    ("python", "-m"),
    ("python3", "-m"),
    ("py", "-m"),
    ("pipx", "run"),
    ("uv", "run"),
    ("poetry", "run"),
)


class Invocation(NamedTuple):
    """A command without the wrappers before it."""

    step: Step
    name: str
    arguments: list[str]
    command: Command

    def path(self, text: str) -> Glob:
        return glob_of(text, self.command.folder)

    def option(self, *names: str) -> str | None:
        for word, following in pairwise([*self.arguments, ""]):
            name, equals, value = word.partition("=")
            if name.lower() in names:
                return value if equals else following
        return None

    def operands(self, *valued: str) -> list[str]:
        """The arguments that are neither options nor the values of the `valued` ones."""
        pairs = pairwise(["", *self.arguments])
        return [word for before, word in pairs if word[:1] != "-" and before.lower() not in valued]

    def opaque(self, *, may_download: bool = False) -> Opaque:
        return Opaque(self.step, " ".join(self.command.words), may_download=may_download)


def effects_of_command(step: Step, command: Command) -> list[Effect]:
    name, arguments = _program(command.words)
    if not name:
        return []
    return list(_READERS.get(name, _unknown)(Invocation(step, name, arguments, command)))


@cache
def _program(command: tuple[str, ...]) -> tuple[str, list[str]]:
    """Its name and arguments. A harmless one has no name."""
    path, *arguments = unwrapped(command) or command[:1]
    name = path.rpartition("/")[2].lower().removesuffix(".exe").removesuffix(".cmd").removesuffix(".bat")
    is_harmless = name in listed("commands", "harmless")
    return "" if is_harmless or arguments in (["--version"], ["-version"]) else name, arguments


def unwrapped(words: tuple[str, ...]) -> tuple[str, ...]:
    start = 0
    for index, word in enumerate(words):
        if words[index : index + 2] in _RUNNERS:
            start = index + 2
        elif word in listed("commands", "wrappers") or word[:1] == "-" or "=" in word:
            start = index + 1
        elif index >= start:
            break
    return words[start:]


def _unknown(call: Invocation) -> Iterator[Effect]:
    yield call.opaque()


def _remove(call: Invocation) -> Iterator[Effect]:
    return _removals(call, call.operands())


def _removals(call: Invocation, paths: list[str]) -> Iterator[Effect]:
    if call.command.certain and call.step.condition is True:
        yield from (Remove(call.step, call.path(path)) for path in paths)


def _copy(call: Invocation) -> Iterator[Effect]:
    operands = call.operands(*listed("valued-options", "copy"))
    if call.name == "xcopy":
        operands = operands[:2]
    named_target = call.option("-t", "--target-directory", "-destination")
    *sources, target = [*operands, named_target] if named_target else operands or [""]
    if any(source.startswith(HOLE) for source in sources):
        yield call.opaque()
    for source in sources:
        whole = (
            source.endswith("/.")
            or call.name in ("xcopy", "ditto")
            or (call.name == "rsync" and source.endswith("/"))
        )
        yield Copy(call.step, call.path(source), call.path(target), "contents" if whole else "as-cp")
    if call.name in listed("commands", "move") and is_literal(target):
        # What is moved to a folder inside itself is still there.
        gone = (
            each for each in sources if is_literal(each) and not covers(call.path(each), call.path(target))
        )
        yield from _removals(call, list(gone))


def _find(call: Invocation) -> Iterator[Effect]:
    starts = [index for index, word in enumerate(call.arguments) if word in ("-exec", "-execdir")]
    if not starts or "find" in call.arguments[starts[0] :]:
        return
    names = [word for before, word in pairwise(call.arguments) if before == "-name"]
    simple = len(names) == 1 and not {"!", "-not"} & set(call.arguments)
    found = f"{call.arguments[0]}/{ANYTHING}/{names[0] if simple else '*'}"
    words = [
        found if word == "{}" else word for word in call.arguments[starts[0] + 1 :] if word not in (";", "+")
    ]
    yield from effects_of_command(call.step, call.command._replace(words=tuple(words), certain=False))


def _tar(call: Invocation) -> Iterator[Effect]:
    mode = call.arguments[0] if call.arguments else ""
    operands = [word for word in call.operands("--directory", "--exclude") if word != mode]
    folder = call.arguments[call.arguments.index("-C") + 1 :][:1] if "-C" in call.arguments else []
    operands = [word for word in operands if word not in folder] or [HOLE]
    base = call.path(folder[0] if folder else call.option("--directory") or ".")
    if mode.startswith("--") or not {"x", "c", "t"} & set(mode):
        yield call.opaque()
    elif "x" in mode:
        yield Copy(call.step, call.path(operands[0]), base, "unpack")
    elif "c" in mode:
        for member in operands[1:] or ["."]:
            yield Copy(call.step, glob_of(member, base), call.path(operands[0]), "pack")


def _unzip(call: Invocation) -> Iterator[Effect]:
    if "-l" not in call.arguments:
        for archive in call.operands("-d")[:1]:
            yield Copy(call.step, call.path(archive), call.path(call.option("-d") or "."), "unpack")


def _maven(call: Invocation) -> Iterator[Effect]:
    arguments = [*call.arguments, *call.command.env.get("MAVEN_ARGS", "").split()]
    yield MavenCommand(call.step, arguments, call.command.folder, call.step.leg.checkout)


def _gradle(call: Invocation) -> Iterator[Effect]:
    yield call.opaque()
    if any("publish" in task.lower() and "local" not in task.lower() for task in call.operands()):
        yield PublishStep(call.step, "Maven")


def _to_pypi(verb: str, call: Invocation) -> Iterator[Effect]:
    operands = call.operands(*listed("valued-options", "pypi"))
    if operands[:1] == [verb]:
        yield PublishStep(call.step, "PyPI", [call.path(path) for path in operands[1:] or ["dist/*"]])
    elif operands[:1] not in (["check"], ["pip"], ["venv"]):
        yield call.opaque()


def _github(call: Invocation) -> Iterator[Effect]:
    operands = call.operands(*listed("valued-options", "gh"))
    if operands[:2] in (["release", "upload"], ["release", "create"]) and operands[3:]:
        yield PublishStep(
            call.step, "GitHub Releases", [call.path(path.split("#")[0]) for path in operands[3:]]
        )
    elif "download" in operands[:2] or any("artifacts" in word for word in operands):
        yield call.opaque(may_download=True)


def _pip(call: Invocation) -> Iterator[Effect]:
    if call.operands()[:1] in (["wheel"], ["download"]):
        yield call.opaque()


def _git(call: Invocation) -> Iterator[Effect]:
    if {"add", "clone", "commit", "mv", "submodule"} & set(call.arguments):
        yield call.opaque()


def _cibuildwheel(call: Invocation) -> Iterator[Effect]:
    if "--print-build-identifiers" not in call.arguments:
        yield Write(call.step, (*call.path(call.option("--output-dir") or "wheelhouse"), "*.whl"), built=True)


def _python_build(call: Invocation) -> Iterator[Effect]:
    """pypa/build, as `python -m build`. A script that is only called `build` is unknown."""
    if call.command.words[0] not in ("python", "python3", "py", "pipx", "pyproject-build"):
        yield call.opaque()
        return
    project = call.operands("-o", "--outdir", "-c", "--config-setting", "--installer")[:1] or ["."]
    folder = call.path(call.option("-o", "--outdir") or f"{project[0]}/dist")
    kinds = {"*.tar.gz": ("--sdist", "-s"), "*.whl": ("--wheel", "-w")}
    asked = [name for name, options in kinds.items() if any(each in call.arguments for each in options)]
    yield from (Write(call.step, (*folder, name), built=True) for name in asked or kinds)


def _nativeship(call: Invocation) -> Iterator[Effect]:
    operands = call.operands("-c")
    verb = operands[:1]
    if operands[:2] == ["ci", "build"] and operands[2:]:
        yield Remove(call.step, call.path("dist/variants"))
        yield Write(call.step, call.path(f"dist/variants/{operands[2]}/{ANYTHING}"), built=True)
    elif verb == ["build"]:
        variant = call.option("--only") or "*"
        yield Write(call.step, call.path(f"dist/variants/{variant}/{ANYTHING}"), built=True)
    elif verb == ["package"]:
        yield PackageCommand(call.step, call.command.folder, whole=not call.option("--only", "--without"))
    elif verb == ["publish"] and "--dry-run" not in call.arguments:
        yield PublishStep(call.step, "its registries", [call.path("dist/packages")])
    elif verb not in (["check"], ["plan"], ["audit"]):
        yield call.opaque()


_READERS: dict[str, Callable[[Invocation], Iterator[Effect]]] = {
    **dict.fromkeys(listed("commands", "copy") | listed("commands", "move"), _copy),
    **dict.fromkeys(listed("commands", "remove"), _remove),
    "build": _python_build,
    "cibuildwheel": _cibuildwheel,
    "find": _find,
    "gh": _github,
    "git": _git,
    "gradle": _gradle,
    "gradlew": _gradle,
    "mvn": _maven,
    "mvnw": _maven,
    "nativeship": _nativeship,
    "pip": _pip,
    "pip3": _pip,
    "pyproject-build": _python_build,
    "tar": _tar,
    "twine": partial(_to_pypi, "upload"),
    "unzip": _unzip,
    "uv": partial(_to_pypi, "publish"),
}
