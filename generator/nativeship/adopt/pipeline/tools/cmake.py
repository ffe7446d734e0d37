"""Read `cmake` command lines (cmake.org/cmake/help/latest/manual/cmake.1.html)."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile

from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.pipeline.platform import named_platform
from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun, as_setting, known_values, turned_on
from nativeship.adopt.variants import default_axes
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import Glob, glob_of

_OTHER_MODES = {"--build", "--install", "--version", "--open", "--workflow", "-E", "-P"}
_OPTION = re.compile(r"(-[DSBGATCU])(.*)|(--preset|--toolchain|--install-prefix)(?:=(.*))?", re.DOTALL)
_PLATFORM_VARIABLES = (
    *("ANDROID_ABI", "CMAKE_ANDROID_ARCH_ABI", "CMAKE_OSX_ARCHITECTURES", "CMAKE_GENERATOR_PLATFORM"),
    *("CMAKE_SYSTEM_NAME", "CMAKE_SYSTEM_PROCESSOR"),
)
_API_VARIABLES = ("ANDROID_PLATFORM", "ANDROID_NATIVE_API_LEVEL", "CMAKE_ANDROID_API")
_SET_BY_NATIVESHIP = (
    *("CMAKE_*_COMPILER_LAUNCHER", "CMAKE_INSTALL_PREFIX", "CMAKE_CROSSCOMPILING_EMULATOR"),
    *("ANDROID_NDK", "CMAKE_ANDROID_NDK"),
)
_CROSS_COMPILER = re.compile(r"[\w-]+-(linux-gnu\w*|w64-mingw32)-(gcc|g\+\+)")


def runs(job: JobRow) -> Iterator[ToolRun]:
    """One for each platform that the job configures."""
    firsts: dict[tuple[str, ...], ProgramRun] = {}
    calls = list(filter(_is_configure, job.calls))
    # A step that builds only what is not in the repository installs a tool or a dependency.
    own = {each.step for each in calls if job.sources.file((*_folders(each)[0], "CMakeLists.txt"))}
    calls = [each for each in calls if each.step in own] or calls
    for call in calls:
        firsts.setdefault(_platform(call), call)
    for call in firsts.values():
        if not call.script and has_rivals(call, calls):
            job.note(
                call.step, "the job configures several builds for one platform; only this one is imported"
            )
        yield _run(job, call)


def has_rivals(call: ProgramRun, calls: Sequence[ProgramRun]) -> bool:
    """Whether another call configures a different build for the platform. A retry only adds variables."""
    others = (each for each in calls if _is_configure(each) and _platform(each) == _platform(call))
    return _is_configure(call) and any(
        _folders(each) != _folders(call) or not _defines(call).items() <= _defines(each).items()
        for each in others
    )


def _is_configure(call: ProgramRun) -> bool:
    return call.runs("cmake") and not call.has(*_OTHER_MODES)


def _arguments(call: ProgramRun) -> Iterator[tuple[str, str]]:
    """Each option with its value. An operand has no option."""
    words = iter(call.words[1:])
    for word in words:
        if found := _OPTION.fullmatch(word):
            yield found[1] or found[3], (found[2] or found[4] or next(words, "")).removeprefix("=")
        elif not word.startswith("-"):
            yield "", word


def _defines(call: ProgramRun) -> dict[str, str]:
    aliases = {"-A": "CMAKE_GENERATOR_PLATFORM=", "-T": "CMAKE_GENERATOR_TOOLSET="}
    aliases |= {"--toolchain": "CMAKE_TOOLCHAIN_FILE=", "-D": ""}
    given = (aliases[option] + value for option, value in _arguments(call) if option in aliases)
    return {name.partition(":")[0]: value for name, _, value in (each.partition("=") for each in given)}


def _platform(call: ProgramRun) -> tuple[str, ...]:
    return tuple(value for name, value in _defines(call).items() if name in _PLATFORM_VARIABLES)


def _folders(call: ProgramRun) -> tuple[Glob, Glob]:
    """The source folder and the build folder."""
    given = {option: value for option, value in _arguments(call) if not has_hole(value)}
    source = given.get("-S") or given.get("", ".")
    return glob_of(source, call.folder), glob_of(given.get("-B", "."), call.folder)


def _run(job: JobRow, call: ProgramRun) -> ToolRun:
    defines = _defines(call)
    run = ToolRun(
        call.step, call, job.source(_folders(call)[0], "CMakeLists.txt"), switches=turned_on(defines)
    )
    _take_platform(defines, run)
    if defines.get("CMAKE_BUILD_TYPE") == "Release":
        del defines["CMAKE_BUILD_TYPE"]
    options = dict(_arguments(call))
    if (generator := options.get("-G", "Ninja")) not in ("Ninja", "Unix Makefiles"):
        run.settings["generator"] = generator
    for option in options.keys() & {"--preset", "-C"}:
        job.note(
            call.step, f"the variables of `{option} {options[option]}` are not read: add them to `defines`"
        )
    if not call.script and any(
        has_hole(value) or "${" in value for key, value in _arguments(call) if not key
    ):
        job.note(call.step, "some arguments of `cmake` are left out: only a run can tell them")
    own = {
        name: value
        for name, value in defines.items()
        if not any(fnmatchcase(name, glob) for glob in _SET_BY_NATIVESHIP)
    }
    run.hints += own.values()
    run.settings |= {"defines": known_values(own, job, call.step), "cmake-targets": _targets(job)}
    return run


def _take_platform(defines: dict[str, str], run: ToolRun) -> None:
    """Move the variables that choose the platform to the run, since nativeship sets them from the axes."""
    toolchain_file = defines.get("CMAKE_TOOLCHAIN_FILE", "")
    system = named_platform(f"{toolchain_file.rpartition('/')[2]} {defines.get('CMAKE_SYSTEM_NAME', '')}").os
    # nativeship brings the toolchain file of a system that has API levels.
    if "api" in default_axes(system):
        run.hints.append(system)
        defines.pop("CMAKE_TOOLCHAIN_FILE", None)
        if level := defines.pop("CMAKE_SYSTEM_VERSION", None):
            run.axes["api"] = level
    for name in filter(defines.__contains__, _API_VARIABLES):
        run.axes["api"] = defines.pop(name).removeprefix("android-")
    if platform := defines.get("CMAKE_GENERATOR_PLATFORM"):
        run.hints.append(platform.lower().replace("win32", "x86"))
    if ";" in defines.get("CMAKE_OSX_ARCHITECTURES", ""):
        run.axes["arch"] = "universal2"
    run.hints += (defines.pop(name) for name in _PLATFORM_VARIABLES if name in defines)
    for name, setting in (("CMAKE_OSX_DEPLOYMENT_TARGET", "macos"), ("ANDROID_STL", "stl")):
        if name in defines and not has_hole(value := defines.pop(name)):
            run.settings[setting] = value
    for name in ("CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER"):
        if _CROSS_COMPILER.fullmatch(defines.get(name, "")):
            run.hints.append(defines.pop(name))
            run.settings["toolchain"] = "cross"
    run.hints.append(toolchain_file.rpartition("/")[2])


def _targets(job: JobRow) -> list[str]:
    """Those that `cmake --build` names. If one of the calls names none, all are built."""
    named = []
    for call in (call for call in job.calls if call.runs("cmake") and call.has("--build")):
        starts = [index for index, word in enumerate(call.words) if word in ("--target", "-t")]
        words = [
            each for at in starts for each in takewhile(lambda word: word[:1] != "-", call.words[at + 1 :])
        ]
        if not words or not {"install", "all", "all_build"}.isdisjoint(map(str.lower, words)):
            return []
        named += words
    return [] if has_hole("".join(named)) else list(dict.fromkeys(map(as_setting, named)))
