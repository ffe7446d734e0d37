"""What the command lines of build and publishing tools read, write and publish."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from nativeship.facts.wiring import listed, mapped
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import ANYTHING, Glob
from nativeship.formats.workflows.invocation import Invocation
from nativeship.formats.workflows.model import (
    CargoCommand,
    Effect,
    GitCommit,
    GradleCommand,
    JarUpdate,
    MavenCommand,
    Opaque,
    PackageCommand,
    PublishStep,
    ReleaseDownload,
    Remove,
    Write,
)


def other_program(call: Invocation) -> Iterator[Effect]:
    """An unknown program may do anything to files. Some are known to publish, but not which files."""
    yield call.opaque()
    yield from _known_publisher(call)


def _known_publisher(call: Invocation) -> Iterator[Effect]:
    publishers = mapped("commands", "publishers")
    channels = (publishers.get(f"{call.name} {word}") for word in call.operands()[:4])
    if (channel := next(filter(None, channels), None)) and "--dry-run" not in call.arguments:
        yield PublishStep(call.step, channel)


def _maven(call: Invocation) -> Iterator[Effect]:
    arguments = [*call.arguments, *call.command.env.get("MAVEN_ARGS", "").split()]
    yield MavenCommand(call.step, arguments, call.command.folder, call.step.leg.checkout)


def _gradle(call: Invocation) -> Iterator[Effect]:
    tasks = [task.rpartition(":")[2].lower() for task in call.operands(*listed("valued-options", "gradle"))]
    # `-p` names the project's folder, and `-P` a property.
    folders = [word for before, word in pairwise(call.arguments) if before == "-p"]
    project = call.path(call.option("--project-dir") or "".join(folders[:1]) or ".")
    given = (word[2:].partition("=") for word in call.arguments if word.startswith("-P"))
    if "clean" in call.operands() and call.command.certain and call.step.condition is True:
        yield Remove(call.step, (*project, "build"))
    yield GradleCommand(
        call.step,
        " ".join(call.command.words),
        folder=project,
        properties={name: value for name, _, value in given},
    )
    starts, never = (listed("commands", name) for name in ("gradle-publishing", "gradle-not-publishing"))
    if any(task.startswith(tuple(starts)) and not any(word in task for word in never) for task in tasks):
        yield PublishStep(call.step, "Maven")


def _cargo(call: Invocation) -> Iterator[Effect]:
    verb = next((word for word in call.operands() if word[:1] != "+"), "")
    installs_a_tool = verb == "install" and not call.option("--root")
    if verb in ("fetch", "fmt", "login", "metadata", "update") or installs_a_tool:
        return
    folder = call.path(call.option("--manifest-path") or "Cargo.toml")[:-1]
    output = _cargo_output(call) if verb in ("build", "rustc") else ()
    yield CargoCommand(call.step, " ".join(call.command.words), folder=folder, output=output)
    yield from _known_publisher(call)


def _cargo_output(call: Invocation) -> Glob:
    """The folder below `target/` that a build writes to, or empty if that is unknown.

    https://doc.rust-lang.org/cargo/reference/build-cache.html
    """
    env, arguments = call.command.env, call.arguments
    is_elsewhere = call.option("--target-dir", "--config") or "CARGO_TARGET_DIR" in env
    if is_elsewhere or arguments.count("--target") > 1 or any(has_hole(each[:1]) for each in arguments):
        return ()
    triple = call.option("--target") or env.get("CARGO_BUILD_TARGET")
    profile = call.option("--profile") or ("release" if {"-r", "--release"} & set(arguments) else "dev")
    folder = {"dev": "debug", "test": "debug", "bench": "release"}.get(profile, profile)
    return (triple, folder) if triple else (folder,)


def _to_pypi(call: Invocation, paths: list[str]) -> PublishStep:
    repository = call.option("-r", "--repository", "--repository-url", "--index", "--publish-url") or ""
    return PublishStep(call.step, "PyPI", [call.path(path) for path in paths or ["dist/*"]], repository)


def _twine(call: Invocation) -> Iterator[Effect]:
    operands = call.operands(*listed("valued-options", "pypi"))
    if operands[:1] == ["upload"]:
        yield _to_pypi(call, operands[1:])


def _uv(call: Invocation) -> Iterator[Effect]:
    operands = call.operands(*listed("valued-options", "pypi"))
    if operands[:1] == ["publish"]:
        yield _to_pypi(call, operands[1:])
    elif operands[:1] not in (["lock"], ["pip"], ["python"], ["sync"], ["venv"]):
        yield call.opaque()


def _maturin(call: Invocation) -> Iterator[Effect]:
    verb, *paths = call.operands(*listed("valued-options", "pypi")) or [""]
    folder = call.option("-o", "--out")
    if verb == "upload":
        yield _to_pypi(call, paths)
    elif verb in ("build", "sdist") and folder and not has_hole(folder):
        yield Write(call.step, (*call.path(folder), "*.whl" if verb == "build" else "*.tar.gz"), built=True)
        if "--sdist" in call.arguments:
            yield Write(call.step, (*call.path(folder), "*.tar.gz"), built=True)
    else:
        # Without `--out`, Cargo's workspace and settings decide where the wheels go.
        yield from other_program(call)


def _cibuildwheel(call: Invocation) -> Iterator[Effect]:
    folder = call.option("--output-dir") or call.command.env.get("CIBW_OUTPUT_DIR", "wheelhouse")
    if "--print-build-identifiers" not in call.arguments:
        yield Write(call.step, (*call.path(folder), "*.whl"), built=True)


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


def _pip(call: Invocation) -> Iterator[Effect]:
    if call.operands()[:1] in (["wheel"], ["download"]):
        yield call.opaque()


def _github(call: Invocation) -> Iterator[Effect]:
    operands = call.operands(*listed("valued-options", "gh"))
    if operands[:2] in (["release", "upload"], ["release", "create"]) and operands[3:]:
        paths = [call.path(path.split("#")[0]) for path in operands[3:]]
        yield PublishStep(call.step, "GitHub Releases", paths)
    elif operands[:2] == ["release", "download"]:
        repository = call.option("-r", "--repo") or ""
        is_ours = all(not each or has_hole(each) for each in (repository, *operands[2:3]))
        yield (ReleaseDownload if is_ours else Opaque)(
            call.step, " ".join(call.command.words), may_download=True
        )
    elif "download" in operands[:2] or any("artifacts" in word for word in operands):
        yield call.opaque(may_download=True)


def _git(call: Invocation) -> Iterator[Effect]:
    if {"archive", "clone", "mv", "submodule", "worktree"} & set(call.arguments):
        yield call.opaque()
    elif {"add", "commit"} & set(call.arguments):
        yield GitCommit(call.step, " ".join(call.command.words))


def _jar(call: Invocation) -> Iterator[Effect]:
    match call.arguments:
        case [mode, _, *files] if "u" in mode[:2] and "-C" not in files and not call.command.folder:
            yield JarUpdate(call.step, " ".join(call.command.words), entries=tuple(map(call.path, files)))
        case _:
            yield call.opaque()


def _nativeship(call: Invocation) -> Iterator[Effect]:
    operands = call.operands("-c")
    verb = operands[:1]
    if operands[:2] == ["ci", "build"] and operands[2:]:
        yield Remove(call.step, call.path("dist/variants"))
        yield Write(call.step, call.path(f"dist/variants/{operands[2]}/{ANYTHING}"), built=True)
    elif verb == ["build"]:
        variant = call.option("--only") or "*"
        yield Write(call.step, call.path(f"dist/variants/{variant}/{ANYTHING}"), built=True)
    elif verb == ["package"] and call.option("--add"):
        yield call.opaque()
    elif verb == ["package"]:
        yield PackageCommand(call.step, call.command.folder, whole=not call.option("--only", "--without"))
    elif verb == ["publish"] and "--dry-run" not in call.arguments:
        yield PublishStep(call.step, "its registries", [call.path("dist/packages")])
    elif verb not in (["check"], ["plan"], ["audit"]) and operands[:2] != ["ci", "setup"]:
        yield call.opaque()


TOOLS: dict[str, Callable[[Invocation], Iterator[Effect]]] = {
    "build": _python_build,
    "cargo": _cargo,
    "cross": _cargo,
    "cibuildwheel": _cibuildwheel,
    "gh": _github,
    "git": _git,
    "gradle": _gradle,
    "gradlew": _gradle,
    "jar": _jar,
    "maturin": _maturin,
    "mvn": _maven,
    "mvnw": _maven,
    "nativeship": _nativeship,
    "pip": _pip,
    "pip3": _pip,
    "pyproject-build": _python_build,
    "twine": _twine,
    "uv": _uv,
}
