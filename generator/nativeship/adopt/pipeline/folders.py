"""Where a build's files lie: inside its artifact, and then inside a jar."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from nativeship.adopt.draft import Note
from nativeship.adopt.pipeline.builds import may_hold
from nativeship.adopt.pipeline.model import Build
from nativeship.adopt.pipeline.platform import named_platform
from nativeship.adopt.repository import Repository
from nativeship.check.wiring.naming import is_library
from nativeship.core.findings import Place
from nativeship.core.git import git
from nativeship.formats.paths import ANYTHING, Glob, fixed_part, is_file, is_known

_SEGMENT = r"(\$\{[A-Za-z_]+\}|[A-Za-z0-9_+-])+"
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_MAX_MENTIONS = 2000


def folder_of(path: Glob) -> Glob:
    return fixed_part(path[:-1] if is_file(path) else path)


def below_resources(path: Glob) -> Glob | None:
    """The part of a path that Maven and Gradle would make a path inside the jar."""
    marks = [at for at, part in enumerate(path) if part.startswith("resources")]
    return path[marks[-1] + 1 :] if marks else None


def committed_libraries(repository: Repository) -> dict[str, str]:
    """The path inside the jar of each library among the repository's resources."""
    inside = {
        file: below_resources(tuple(file.split("/"))) for file in filter(is_library, repository.own_files)
    }
    return {file: "/".join(path) for file, path in inside.items() if path}


def best_folder(paths: Iterable[Glob], build: Build) -> str | None:
    """Of the places where a build's files may be, the folder that fits its platform and says most."""
    folders = [_completed(path, build) for path in paths if is_known(folder_of(path))]
    fitting = (each for each in folders if may_hold(each, build.variant))
    return min(fitting, key=lambda each: (-sum(map(bool, _traits(each))), len(each)), default=None)


def _completed(path: Glob, build: Build) -> str:
    """Where the analysis does not know what lies in a folder, the build's own folder may."""
    folder = "/".join(folder_of(path))
    is_open = path[-1:] == (ANYTHING,) and not folder.endswith(build.folder) and not all(_traits(folder)[:2])
    return f"{folder}/{build.folder}".lstrip("/") if is_open else folder


def _traits(text: str) -> tuple[str, str, bool]:
    named = named_platform(text)
    return named.os, named.arch, named.libc == "musl"


def names_a_platform(text: str) -> bool:
    return any(_traits(text))


def folder_in_artifact(build: Build, root: Glob, repository: Repository, notes: list[Note]) -> str:
    """The platform's folder below an uploaded one, which the workflow itself seldom shows.

    The build files name it with variables that the job defines, or some file of the repository spells it out.
    """
    start = "/".join((below_resources(root) or root)[-3:])
    if not start or not is_known(root) or names_a_platform(start):
        return ""
    candidates = [
        (not named_platform(folder).arch, doubt, folder, place)
        for place, written in _mentions(repository, start)
        for folder, doubt in _readings(written, build, repository)
        if _is_folder_for(folder, build)
    ]
    if not candidates:
        return ""
    _, doubt, folder, place = min(candidates)
    if doubt:
        notes.append(Note(f"this suggests that `{build.job}` fills `{start}/{folder}`", place))
    return folder


def _readings(written: str, build: Build, repository: Repository) -> list[tuple[str, int]]:
    """The folders that a mention may stand for, each with a rank: 0 if the job's variables decide it."""
    settings = build.variant.settings
    values = {**settings.get("env", {}), **settings.get("defines", {}), **build.passed}
    unknown = [name for name in _VARIABLE.findall(written) if name not in values]
    values |= {name: _likely_value(name, build, repository) for name in unknown}
    filled = _VARIABLE.sub(lambda used: values[used[1]], written)
    doubt = 2 if unknown else int(filled == written)
    return [(filled, doubt), (filled.partition("/")[0], doubt)]


def _is_folder_for(folder: str, build: Build) -> bool:
    named, axes = named_platform(folder), build.variant.axes
    has_its_libc = (named.libc == "musl") == (axes.get("libc") == "musl")
    is_plain = not named.rest and "$" not in folder and folder[-1:].isalnum()
    return is_plain and named.os == axes["os"] and has_its_libc and may_hold(folder, build.variant)


def _likely_value(variable: str, build: Build, repository: Repository) -> str:
    """For a variable that the build works out itself. A loader's `return "Mac"` shows a system's spelling."""
    if "ARCH" in variable.upper():
        return build.variant.axes["arch"]
    returned = git(repository.root, "grep", "-IohE", 'return "[A-Za-z-]+"', "--", "*.java", "*.kt") or ""
    words = (named for named in re.findall(r'"(.+)"', returned) if not named_platform(named).rest)
    fitting = (word for word in words if named_platform(word).systems == (build.variant.axes["os"],))
    return next(fitting, "$") if re.search("OS|SYSTEM", variable.upper()) else "$"


@cache
def _mentions(repository: Repository, start: str) -> Sequence[tuple[Place, str]]:
    """What follows a folder, wherever a tracked file names it."""
    literal = re.sub(r"[^\w/-]", ".", start)
    pattern = f"{literal}/{_SEGMENT}(/{_SEGMENT})?"
    lines = (
        git(repository.root, "grep", "-InozE", "-e", pattern, "--", ".", ":!matrix.yaml", ":!packaging") or ""
    )
    rows = (line.split("\0") for line in lines.splitlines()[:_MAX_MENTIONS])
    return [(Place(row[0], int(row[1])), row[2][len(start) + 1 :]) for row in rows if len(row) == 3]
