"""Bring the generated files on disk in line with the spec, touching no file that is not ours."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from nativeship.core.files import write_atomically
from nativeship.core.findings import Finding, Place, fail_on_errors
from nativeship.core.layout import DESCRIPTORS_DIRS
from nativeship.model.generated import MARK, MARKED_WITHIN, is_generated
from nativeship.model.packages import ecosystems_in
from nativeship.model.plan import Plan
from nativeship.model.version import UNRESOLVED
from nativeship.plan.generated import Location, descriptors_dir
from nativeship.plan.make import make_plan
from nativeship.registry import PACKAGE_TYPES
from nativeship.render.descriptors import descriptor_files
from nativeship.render.schema import SCHEMA_FILE, schema_files
from nativeship.render.templating import NOTICE
from nativeship.render.workflows import WORKFLOW, workflow_files
from nativeship.spec.model import Spec

_MAY_GO_STALE = (
    "CMakePresets.json",
    "keep_flags.cmake",
    "VARIANTS.md",
    SCHEMA_FILE,
    "requirements/build.txt",
    "requirements/publish.txt",
)
"""Below the descriptors' folder. Any other file with our mark is a copy that the user made."""


class Change(NamedTuple):
    """`old` is None for a new file, and `new` for one that is no longer needed."""

    path: str
    old: str | None
    new: str | None

    @property
    def is_foreign(self) -> bool:
        return self.old is not None and MARK not in self.old[:MARKED_WITHIN]


def render_all(spec: Spec, root: Path, with_schema: bool = True) -> dict[str, str]:
    plan, folder = make_plan(spec, UNRESOLVED), descriptors_dir(root)
    return {
        **workflow_files(plan, root),
        **descriptor_files(plan, root),
        **_build_system_files(plan, folder),
        **(schema_files(folder) if with_schema else {}),
    }


def _build_system_files(plan: Plan, folder: str) -> dict[str, str]:
    files: dict[str, str] = {}
    for system in dict.fromkeys(variant.build_system for variant in plan.variants):
        files |= system.generated_files(
            [each for each in plan.variants if each.build_system is system], NOTICE, folder
        )
    return files


def pending_changes(spec: Spec, root: Path, with_schema: bool = True) -> list[Change]:
    wanted = render_all(spec, root, with_schema)
    marked = (
        path for path in _marked_files(spec, root, wanted) if with_schema or not path.endswith(SCHEMA_FILE)
    )
    changes = (Change(path, _read(root / path), wanted.get(path)) for path in sorted({*wanted, *marked}))
    return [change for change in changes if change.old != change.new]


def foreign_file(change: Change) -> Finding:
    message = f"{change.path} is in the way, and nativeship did not write it"
    return Finding("foreign-file", message, (Place(change.path),), "rename or delete it, then generate again")


def generate(spec: Spec, root: Path) -> list[Change]:
    """Writes nothing if any file is in the way."""
    changes = pending_changes(spec, root)
    fail_on_errors(foreign_file(change) for change in changes if change.is_foreign)
    # Removals go first: where names ignore case, a stale file and a new one may be the same file.
    for change in changes:
        if change.new is None:
            _remove(root / change.path, root)
    for change in changes:
        if change.new is not None:
            write_atomically(root / change.path, change.new)
    return changes


def _read(path: Path) -> str | None:
    """With universal newlines, since git may check our files out with CRLF. A link or folder is not ours."""
    if path.is_symlink() or path.is_dir():
        return ""
    return path.read_text("utf-8-sig", "replace") if path.exists() else None


def _marked_files(spec: Spec, root: Path, wanted: Iterable[str]) -> Iterator[str]:
    folders = [root / name for name in DESCRIPTORS_DIRS if (root / name).is_dir()]
    in_use = {root.joinpath(*path.split("/")[:2]) for path in wanted}
    # Each ecosystem has folders of its own, so most runs need not load those that the spec does not use.
    has_others = any(each not in in_use for folder in folders for each in folder.glob("*/"))
    ecosystems = [each.ecosystem for each in PACKAGE_TYPES.values()] if has_others else ecosystems_in(spec)
    globs = {*_MAY_GO_STALE, *(glob for each in ecosystems for glob in each.descriptor_globs)}
    paths = (path for folder in folders for glob in globs for path in folder.glob(glob))
    yield from (path.relative_to(root).as_posix() for path in paths if is_generated(path))
    yield from (path for path in _workflows_that_may_go_stale(root) if is_generated(root / path))


def _workflows_that_may_go_stale(root: Path) -> list[str]:
    """A project that moved into a subfolder has its old workflow there, where GitHub does not look."""
    return [Location.of(root).pages_workflow, WORKFLOW]


def _remove(path: Path, root: Path) -> None:
    path.unlink()
    for folder in path.parents:
        if folder == root or folder.is_symlink() or any(folder.iterdir()):
            break
        folder.rmdir()
