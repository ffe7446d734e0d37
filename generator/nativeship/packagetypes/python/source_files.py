"""The project's files that an sdist is made from."""

import os
from pathlib import Path, PurePosixPath

from nativeship.checkout.globs import SUBMODULE
from nativeship.core.findings import Failure, Place, listing
from nativeship.core.git import git_output
from nativeship.core.yamlfile import places_of
from nativeship.model.files import PackageFile
from nativeship.package.materials import Materials
from nativeship.workspace.project_copy import project_files


def source_files(file: PackageFile, materials: Materials) -> list[str]:
    """The files and links that may ship, without those that `.gitattributes` marks `export-ignore`."""
    root, checkout = materials.root, materials.shippable.checkout
    if not checkout:
        message = f"{file.name} cannot be made outside a git repository: nothing says which files are private"
        advice = "run `git init`, and commit the project's files"
        raise Failure.of("sdist", message, *places_of(file.package_name), help=advice)
    submodules = [path for path, state in checkout.tracked.items() if state.startswith(SUBMODULE)]
    files = project_files(materials.shippable)
    excluded = _export_ignored(root, [*files, *(f"{path}/" for path in submodules)])
    if empty := [
        path for path in submodules if f"{path}/" not in excluded and not (root / path / ".git").exists()
    ]:
        message = f"{file.name} would lack {listing(empty)}: the submodule is not checked out"
        advice = "run `git submodule update --init --recursive`"
        raise Failure.of("sdist", message, Place(".gitmodules"), help=advice)
    return [name for name in files if name not in excluded]


def _export_ignored(root: Path, names: list[str]) -> set[str]:
    """Those that have the attribute, or lie in a folder that has it, as `git archive` sees it."""

    def with_folders(name: str) -> list[str]:
        return [
            name,
            *(f"{folder}/" for folder in PurePosixPath(name).parents if folder.name not in ("", "..")),
        ]

    asked = os.fsencode(
        "".join(f"{path}\0" for path in {path for name in names for path in with_folders(name)})
    )
    fields = git_output(root, "check-attr", "-z", "--stdin", "export-ignore", paths=asked).split("\0")
    marked = {path for path, value in zip(fields[::3], fields[2::3], strict=False) if value == "set"}
    return {name for name in names if not marked.isdisjoint(with_folders(name))}


def check_link(name: str, target: str, file: PackageFile) -> None:
    """pip and uv refuse an sdist with a link that leads out of it."""
    if PurePosixPath(target).is_absolute() or os.path.normpath(Path(name).parent / target).startswith(".."):
        message = f"{name} links to {target}, which is outside {file.name}"
        advice = "replace the link with the file, or mark it `export-ignore` in .gitattributes"
        raise Failure.of("sdist", message, Place(name), help=advice)
