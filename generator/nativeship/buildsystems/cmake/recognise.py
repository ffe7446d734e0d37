"""What a project's CMake files say, as far as it can be read without running them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path, PurePosixPath

from nativeship.facts.backends import CPU, builtin_backends
from nativeship.model.build_system import DetectedProject

Command = tuple[str, list[str]]
"""A CMake command's name, in lower case, and its arguments."""

_LISTS = "CMakeLists.txt"
_COMMENT_OR_STRING = re.compile(r'("(?:\\.|[^"\\])*")|#\[(=*)\[.*?\]\2\]|#[^\n]*', re.DOTALL)
_CALL = re.compile(r'^[ \t]*(\w+)[ \t]*\(((?:"(?:\\.|[^"\\])*"|[^")])*)\)', re.MULTILINE)
_ARGUMENT = re.compile(r'"((?:\\.|[^"\\])*)"|(\S+)')
_BUILDS_EXTRAS = re.compile(
    r"(^|_)(TESTS?|TESTING|EXAMPLES?|SAMPLES?|BENCHMARKS?|FUZZERS?|DEMOS?|DOCS?|PROGRAMS|TOOLS|SERVER|APP)$"
)
_NEGATED = re.compile(r"(^|_)(NO|DISABLE|SKIP|WITHOUT|OVERRIDE)_")
_NEVER_SHARED = frozenset({"STATIC", "OBJECT", "INTERFACE", "ALIAS", "IMPORTED"})


def recognise(root: Path, files: Sequence[str]) -> DetectedProject | None:
    lists = [path for path in map(PurePosixPath, files) if path.name == _LISTS]
    if not lists:
        return None
    source = lists[0].parent
    own = [path for path in lists if path.is_relative_to(source)]
    texts = [(root / path).read_text("utf-8-sig", "replace") for path in own]
    calls = [call for text in texts for call in _calls(text)]
    project = next((arguments for command, arguments in calls if command == "project"), [root.name])
    keywords = dict(pairwise(project))
    variables = {arguments[0].upper(): arguments[-1] for command, arguments in calls if command == "set"}
    version = variables.get("PROJECT_VERSION") or variables.get(f"{project[0].upper()}_VERSION", "")
    options = dict(_options(calls))
    recipe = _recipe(project[0], texts, files)
    targets = list(_libraries(calls))
    settings = {
        "source": source.parts and str(source),
        "recipe": recipe,
        "libraries": _main_library(project[0], targets),
        "defines": _defines(options, targets, recipe),
    }
    switches = {} if recipe else _backend_options(options)
    return DetectedProject(
        name=project[0],
        version=keywords.get("VERSION", version),
        description=keywords.get("DESCRIPTION", ""),
        url=keywords.get("HOMEPAGE_URL", ""),
        settings={key: value for key, value in settings.items() if value},
        backends={backend: {"defines": {option: "ON"}} for backend, option in switches.items()},
        default_backend="opencl" if recipe == "clblast" else CPU,
    )


def _calls(text: str) -> Iterator[Command]:
    """Each command and its arguments, with the variables that plain `set` calls gave filled in."""
    variables: dict[str, str] = {}
    for call in _CALL.finditer(_COMMENT_OR_STRING.sub(lambda found: found[1] or "", text)):
        written = re.sub(r"\$\{(\w+)\}", lambda used: variables.get(used[1], used[0])[:200], call[2])
        if arguments := [quoted or bare for quoted, bare in _ARGUMENT.findall(written)]:
            command = call[1].lower()
            if command == "project":
                variables["PROJECT_NAME"] = variables["CMAKE_PROJECT_NAME"] = arguments[0]
            elif command == "set" and len(arguments) == 2:
                variables.setdefault(*arguments)
            yield command, arguments


def _options(calls: list[Command]) -> Iterator[tuple[str, str]]:
    """Each option with its default."""
    for command, arguments in calls:
        if command in ("option", "cmake_dependent_option"):
            yield arguments[0], [*arguments[2:3], "OFF"][0]
        elif (command, arguments[0]) == ("include", "CTest"):
            yield "BUILD_TESTING", "ON"


def _libraries(calls: list[Command]) -> Iterator[list[str]]:
    """The arguments of each `add_library`, also of those that the project's own functions call."""
    wrappers: dict[str, list[str]] = {}
    function, parameter = "", ""
    for command, (first, *rest) in calls:
        if command in ("function", "macro") and rest:
            function, parameter = first.lower(), f"${{{rest[0]}}}"
        elif command == "add_library" and first == parameter:
            wrappers[function] = rest
        elif command == "add_library" or command in wrappers:
            yield [first, *wrappers.get(command, rest)]


def _recipe(name: str, texts: list[str], files: Sequence[str]) -> str | None:
    if name.lower() == "clblast":
        return "clblast"
    uses_ggml = any(re.search(r"\bggml\b|GGML_|(llama|whisper)\.cpp", text) for text in texts)
    return "ggml" if uses_ggml or any(file.endswith("/ggml.h") for file in files) else None


def _main_library(project: str, targets: list[list[str]]) -> str | None:
    """The target that is named after the project, or the only one that can be shared."""
    names = {name: kind for name, *kind in targets if _NEVER_SHARED.isdisjoint(kind[:2]) and "$" not in name}
    stem = project.lower().removesuffix(".cpp").removeprefix("lib")
    namesakes = [
        name for name in names if re.fullmatch(rf"(lib)?{re.escape(stem)}([-_]shared)?", name.lower())
    ]
    shared = [name for name, kind in names.items() if kind[:1] == ["SHARED"]]
    return next((found[0] for found in (namesakes, shared, list(names)) if len(found) == 1), None)


def _defines(options: dict[str, str], targets: list[list[str]], recipe: str | None) -> dict[str, str]:
    defines = {}
    if not any(target[1:2] == ["SHARED"] for target in targets) or "BUILD_SHARED_LIBS" in options:
        defines["BUILD_SHARED_LIBS"] = "ON"
    for name, default in options.items():
        if not re.fullmatch(r"\w+", name) or _NEGATED.search(name) or (recipe and name.startswith("GGML_")):
            continue
        if re.search(r"(^|_)(BUILD|ENABLE)_SHARED(_LIBS?)?$", name) and default != "ON":
            defines[name] = "ON"
        elif _BUILDS_EXTRAS.search(name) and default != "OFF":
            defines[name] = "OFF"
    return defines


def _backend_options(options: dict[str, str]) -> dict[str, str]:
    switches = [name for name in options if re.fullmatch(r"\w+", name) and not _NEGATED.search(name)]
    return {
        backend: name
        for backend in builtin_backends()
        for name in sorted(switches, key=len, reverse=True)
        if backend != CPU and name.upper().endswith(backend.upper())
    }
