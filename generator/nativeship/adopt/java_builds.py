"""Find a repository's Java builds."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from nativeship.adopt.bindings import Bindings
from nativeship.adopt.draft import Note
from nativeship.adopt.jvm.gradle_modules import gradle_build
from nativeship.adopt.jvm.maven_modules import maven_build
from nativeship.adopt.jvm.modules import (
    UNKNOWN_GROUP,
    BuildFiles,
    JavaModule,
    ModuleKind,
    scan_sources,
)
from nativeship.adopt.repository import Repository
from nativeship.core.findings import Place
from nativeship.core.git import git
from nativeship.formats import gradle


def builds_in(repository: Repository) -> Iterator[BuildFiles]:
    """Each build once, the nearest to the root first."""
    seen: set[str] = set()
    for file in repository.files_named("pom.xml", *gradle.BUILD_FILES, *gradle.SETTINGS_FILES):
        if file not in seen and "buildSrc/" not in file:
            build = read_build(repository, file)
            seen.update(build.files)
            yield build


def unmanaged_builds(repository: Repository) -> Iterator[BuildFiles]:
    """For Java code that neither Maven nor Gradle builds. A script or a template may still hold its POM."""
    sources = (each for each in repository.own_files if each.endswith(".java") and "src/main/java/" in each)
    if not (file := next(sources, "")):
        return
    folder = PurePosixPath(file.partition("src/main/java/")[0])
    if not (code := scan_sources(repository, folder))[0]:
        return
    found = git(repository.root, "grep", "-IhA1", "-m1", "<groupId>") or ""
    stated = re.search(r"<groupId>([\w.-]+)</groupId>\s*<artifactId>([\w.-]+)<", found)
    group, artifact = stated.groups() if stated else (UNKNOWN_GROUP, "library")
    module = JavaModule(group, artifact, ModuleKind.LIBRARY, str(folder / "src/main/java"), *code)
    note = Note(
        "neither Maven nor Gradle builds this code: check the package's `coordinates`", Place(module.source)
    )
    yield BuildFiles([module], Bindings(notes=[note]), [], [])


def read_build(repository: Repository, file: str) -> BuildFiles:
    return maven_build(repository, file) if file.endswith(".xml") else gradle_build(repository, file)
