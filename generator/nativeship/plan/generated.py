"""Where generated files go, and how they are told from the user's own."""

import posixpath
import re
from pathlib import Path
from typing import NamedTuple, Self

from nativeship.core.layout import DESCRIPTORS_DIR, HIDDEN_DESCRIPTORS_DIR

WORKFLOWS_DIR = ".github/workflows"


def descriptors_dir(root: Path) -> str:
    """The folder for generated files other than workflows. Once it is the hidden one, it stays so."""
    if (root / HIDDEN_DESCRIPTORS_DIR).is_dir():
        return HIDDEN_DESCRIPTORS_DIR
    if not any((root / name).is_file() for name in ("pyproject.toml", "setup.py", "setup.cfg")):
        return DESCRIPTORS_DIR
    from nativeship.formats.python.project import PythonProject

    is_scanned = PythonProject(root, ".").takes_any_folder_for_a_package
    return HIDDEN_DESCRIPTORS_DIR if is_scanned else DESCRIPTORS_DIR


class Location(NamedTuple):
    """Where a spec is in its repository. `folder` is "." for a spec at the root."""

    repository: Path
    folder: str

    @classmethod
    def of(cls, root: Path) -> Self:
        """The location of the spec in `root`. Outside a repository, `root` counts as the root of one."""
        root = root.resolve()
        repository = next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
        return cls(repository, root.relative_to(repository).as_posix())

    @property
    def is_root(self) -> bool:
        return self.folder == "."

    @property
    def name(self) -> str:
        """The name of the spec's workflow, which also starts its concurrency groups and cache keys."""
        return "-".join(["nativeship", *re.findall(r"\w+", self.folder)])

    @property
    def workflow(self) -> str:
        """The workflow's path from the spec's folder."""
        return self.from_spec(f"{WORKFLOWS_DIR}/{self.name}.yml")

    @property
    def pages_workflow(self) -> str:
        """The path, from the spec's folder, of the workflow that deploys GitHub Pages."""
        return self.from_spec(f"{WORKFLOWS_DIR}/{self.name}.pages.yml")

    def from_repository(self, path: str) -> str:
        """Turn a path from the spec's folder into one from the repository's root."""
        return posixpath.normpath(posixpath.join(self.folder, path))

    def from_spec(self, path: str) -> str:
        """Turn a path from the repository's root into one from the spec's folder."""
        return posixpath.relpath(posixpath.join("/", path), posixpath.join("/", self.folder))
