"""Search later steps and build files for a folder's name. A folder that nothing mentions is not read."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from nativeship.check.wiring.trace.gradle import JVM_BUILD_FILES, is_module, resource_folder
from nativeship.formats.names import platform_in
from nativeship.formats.paths import Glob, is_known
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import Effect, GradleCommand, MavenCommand, Opaque, Step, Write

_ROOTS = ("", "..", "~", "tmp", "temp")
_BUILD_FOLDERS = ("build", "target")
_READ_BY_DEFAULT = ("classes", "dist", "lib", "libs", "resources")
_MODULE_FILES = (*JVM_BUILD_FILES, "pyproject.toml", "Cargo.toml")
_SEARCHES_EVERYWHERE = (
    r"""\b(?:find|git add)\s+(?:\.|/workspace|-A|--all)/?\s|(?<![\w/}*-])(?<!-path .)(?:\./)?\*\*?/"""
)
_WORD_START, _WORD_END = re.compile(r"(?<![\w-])\Z"), re.compile(r"(?![\w-])")
_VALUE_START, _VALUE_END = re.compile("""[*${%"'«]"""), re.compile(r"""(?:[*}"'»]|\$\w+)\Z""")
_PATH_END = re.compile(r"(?![\w-]|[/\\][\w-]+(?![\w-]*[*${]))")
_MAX_NAME = 40
_SCRIPTS = (".sh", ".py", ".js", ".cjs", ".mjs", ".rb")


def runs_a_program(effect: Effect) -> bool:
    return isinstance(effect, Opaque | MavenCommand) or (isinstance(effect, Write) and effect.built)


def later_texts(earlier: Effect) -> Iterator[tuple[Step, str]]:
    """The text of each later step that runs a program, with that of the script that it runs."""
    for effect in filter(runs_a_program, earlier.later):
        yield effect.step, f"{effect.step.text}\n{effect.text if isinstance(effect, Opaque) else ''}"


def is_mentioned(filler: Effect, filled: Glob, sources: Sources) -> bool:
    """Whether a later step, or any script or build file, may name the folder that a step fills."""
    folder = filler.leg.in_repository(filled)
    texts = [text for _, text in later_texts(filler)]
    if not texts:
        return False
    misses_a_script = any(isinstance(each, Opaque) and each.runs_a_missing_script for each in filler.later)
    if misses_a_script or sources.findings:
        return True  # A file that cannot be read may mention it.
    if not is_known(folder) or any(re.search(_SEARCHES_EVERYWHERE, text) for text in texts):
        return True
    if (usual := resource_folder(folder)) and is_module(usual[:-3], sources):
        return True

    programs = filter(runs_a_program, filler.later)
    is_jvm_only = all(isinstance(each, GradleCommand | MavenCommand) for each in programs)
    return _Readers("\n".join(texts), is_jvm_only, sources).may_take(folder)


class _Readers(NamedTuple):
    """The text of a job's later steps, and the repository's files that they may run."""

    steps: str
    is_jvm_only: bool
    sources: Sources

    def may_take(self, folder: Glob) -> bool:
        """Whether they may read the folder, by its own name or a parent's. Committed folders are skipped."""
        for at, name in enumerate(folder):
            parent = folder[:at]
            if name in _ROOTS or self.sources.locate((*parent, name)):
                continue
            is_read_by_default = name.startswith(".") or name in _READ_BY_DEFAULT
            if is_read_by_default or self.sources.file((*parent, "__init__.py")):
                return True
            if name in _BUILD_FOLDERS or (parent and not platform_in(name).rest):
                continue
            if all(mentions(self.steps, each) for each in folder[at:]):
                return True  # The usual case, for which no file need be read.
            if self._mentions(name, *_parent_name(parent, self.sources), whole=True):
                return True
            if not self._mentions(name):
                return False
        return True

    def _mentions(self, *names: str, whole: bool = False) -> bool:
        files = (file for name in names for file in _files_with(name, "build", self.sources, whole))
        return mentions(self.steps, *names, whole=whole) or any(map(self._may_run, files))

    def _may_run(self, file: str) -> bool:
        """Whether the job may run a script or build file. A shell script must be named by a step or a file.

        Where only Maven and Gradle run, any other script counts only if their own files name it.
        """
        is_shell = file.endswith(".sh")
        if not is_shell and not (self.is_jvm_only and file.endswith(_SCRIPTS)):
            return True
        name = file.rpartition("/")[2].removesuffix(".sh")
        texts = self.sources.texts("build" if is_shell else "jvm-build")
        return name in self.steps or any(name in text for each, text in texts if each != file)


def _parent_name(parent: Glob, sources: Sources) -> list[str]:
    """The parent's name, if a tool that is given it takes all below it. A module or `src` does not count."""
    is_a_module = any(sources.file((*parent, name)) for name in _MODULE_FILES)
    is_general = not parent or "src" in parent[-2:] or parent[-1] in _ROOTS + _BUILD_FOLDERS
    return [] if is_a_module or is_general else [parent[-1]]


def mentions(text: str, *names: str, whole: bool = False) -> bool:
    """Whether the text has one of the names, or builds it from a part, as `natives-$os` and `*-libs` do.

    With `whole`, a path that only leads through the folder to a fixed name does not count.
    """
    return any(_mentions_name(text, name, whole) for name in names)


def _mentions_name(text: str, name: str, whole: bool) -> bool:
    for part, before, after in _search_patterns(name, whole):
        at = text.find(part)
        while at >= 0:
            if after.match(text, at + len(part)) and before.search(text, max(at - _MAX_NAME, 0), at):
                return True
            at = text.find(part, at + 1)
    return False


def is_in_a_file(name: str, kind: str, sources: Sources) -> bool:
    """Whether a file of that kind in `facts/data/wiring.yaml` mentions the name."""
    return bool(_files_with(name, kind, sources, False))


@cache
def _files_with(name: str, kind: str, sources: Sources, whole: bool) -> list[str]:
    """The files that mention the name, up to the first that is not a script."""
    # Whatever mentions it has its shortest start or end.
    parts = [part for part, _, _ in _search_patterns(name, whole)]
    start, end = (min(filter(test, parts), key=len) for test in (name.startswith, name.endswith))
    files = []
    for file, text in sources.texts(kind):
        if (start in text or (end != start and end in text)) and _mentions_name(text, name, whole):
            files.append(file)
            if not file.endswith(_SCRIPTS):
                break
    return files


@cache
def _search_patterns(name: str, whole: bool) -> list[tuple[str, re.Pattern[str], re.Pattern[str]]]:
    """The name and its parts, each with the patterns that must match before and after it."""
    found = [(name, _WORD_START, _PATH_END if whole else _WORD_END)]
    for cut in (each.start() for each in re.finditer("[-_]", name)):
        start, end = name[: cut + 1], name[cut:]
        found += [(start, _WORD_START, _VALUE_START)] if start[3:] else []
        found += [(end, _VALUE_END, _WORD_END)] if end[3:] else []
    return found
