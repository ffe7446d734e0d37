"""A copy of the repository for Maven or Gradle to build in.

It has no output of earlier builds and no file that git ignores, so neither can end up in a jar.
"""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from nativeship.checkout.state import Checkout, is_new_checkout
from nativeship.facts.libraries import is_library_name
from nativeship.package.entries import Entry
from nativeship.package.materials import Materials
from nativeship.workspace.project_copy import copy_project

_OUTPUT_FOLDERS = {"target", "build", ".gradle", "dist"}
_SOURCE_FOLDERS = {"src", "resources", "buildSrc", "gradle", ".mvn"}
_BUILD_FILES = ("pom.xml", ".gradle", ".gradle.kts", "gradle.properties")


@contextmanager
def clean_copy(materials: Materials, project: PurePosixPath) -> Iterator[Path]:
    """Yields the copy of the spec's folder. `project` is the folder of the Java build."""
    root, checkout = materials.root.resolve(), materials.shippable.checkout
    names = _names(checkout, materials, project) if checkout else _names_without_git(root)
    present = (name for name in names if (root / name).is_file() or (root / name).is_symlink())
    with tempfile.TemporaryDirectory() as scratch:
        # The same name, since Gradle names a project after its folder.
        yield copy_project(root, present, Path(scratch).resolve() / (checkout.top if checkout else root).name)


def shaded_libraries(entries: Sequence[Entry], copy: Path) -> frozenset[str]:
    """The native libraries in a jar that are no file of the project, and so came from its dependencies."""
    libraries = [each.path for each in entries if is_library_name(each.path)]
    own = {path.name for path in copy.rglob("*")} if libraries else set()
    return frozenset(path for path in libraries if PurePosixPath(path).name not in own)


def _names(checkout: Checkout, materials: Materials, project: PurePosixPath) -> Iterator[str]:
    """The tracked files, what jobs and steps made, and the project's new sources."""
    artifacts = [job.restores_at for job in materials.plan.jobs if job.restores_at]
    for name in (*checkout.committed_or_staged, *checkout.others()):
        path = PurePosixPath(name)
        is_inside = path.is_relative_to(project) and ".." not in path.relative_to(project).parts
        if is_inside and (_is_source(path.relative_to(project)) or name in checkout.uncommitted):
            if materials.shippable.admits(materials.root / name):
                yield name
        elif (
            name in checkout.committed_or_staged
            or any(map(path.is_relative_to, artifacts))
            or (is_new_checkout() and not _is_output(path))
        ):
            yield name


def _names_without_git(root: Path) -> Iterator[str]:
    paths = (PurePosixPath(path.relative_to(root).as_posix()) for path in root.rglob("*"))
    return (str(path) for path in paths if not _is_output(path))


def _is_source(path: PurePosixPath) -> bool:
    is_in_sources = not _SOURCE_FOLDERS.isdisjoint(path.parts[:-1]) and "/src/test/" not in f"/{path}"
    return (is_in_sources or path.name.endswith(_BUILD_FILES)) and not _is_output(path)


def _is_output(path: PurePosixPath) -> bool:
    """Below `src`, a folder named `build` is a Java package."""
    known = (part for part in path.parts[:-1] if part == "src" or part in _OUTPUT_FOLDERS)
    return next(known, "src") != "src"
