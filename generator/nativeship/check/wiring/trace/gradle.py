"""The folders that a Gradle build packs, as far as its layout and plain strings in its build files show."""

import re

from nativeship.formats.paths import Glob, covers, glob_of, relative_to
from nativeship.formats.sources import Sources

# https://docs.gradle.org/current/userguide/java_plugin.html#sec:java_project_layout
_USUAL_FOLDERS = ("resources", "jniLibs", "assets")
_STRING = re.compile(r"""["']([\w./-]+)["']""")
_NAMES_FOLDERS = re.compile(r"\b(?:srcDirs?|setSrcDirs|from)\b.*")


def resource_folder(path: Glob) -> Glob | None:
    """The folder such as `lib/src/main/resources` that holds the path."""
    for index, part in enumerate(path):
        if part in _USUAL_FOLDERS and path[max(index - 2, 0)] == "src" and index >= 2:
            return None if "test" in path[index - 1].lower() else path[: index + 1]
    return None


def is_module(folder: Glob, sources: Sources) -> bool:
    """With no build file at all, these may be a project's workflows without the project."""
    return bool(sources.locate(folder)) or not any(sources.texts("build"))


def packed_folder(path: Glob, sources: Sources, checkout: Glob) -> tuple[Glob, Glob] | None:
    """The module that packs the path, and the folder that it takes it from."""
    usual = resource_folder(path)
    if usual and is_module(relative_to(checkout, usual[:-3]), sources):
        return usual[:-3], usual
    for depth in range(len(path) - 1, -1, -1):
        module = path[:depth]
        for name in ("build.gradle", "build.gradle.kts"):
            file = sources.file(relative_to(checkout, (*module, name)))
            lines = _NAMES_FOLDERS.findall(sources.text(file)) if file else []
            for text in _STRING.findall(" ".join(lines)):
                if (folder := glob_of(text, module)) and covers(folder, path):
                    return module, folder
    return None
