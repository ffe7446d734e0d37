"""Which files a build read, so that `inputs` cannot leave one out."""

import os
from collections.abc import Iterable
from pathlib import Path

from nativeship.core.findings import Failure, listing
from nativeship.core.yamlfile import places_of
from nativeship.model.plan import Plan
from nativeship.plan.inputs import input_files, source_tree
from nativeship.workspace.workspace import Workspace


def check_inputs(plan: Plan, workspace: Workspace, read: Iterable[Path]) -> None:
    variant, root = workspace.variant, workspace.root
    if not variant.settings.inputs or not (tree := source_tree(root)):
        return
    allowed = input_files(plan, variant, tree)
    outside = {_key(root / path): path for path in tree.files if path not in allowed}
    paths = {spelling for path in set(read) for spelling in (path, path.resolve())}
    # A submodule is tracked as its folder.
    touched = paths.union(*(path.parents for path in paths))
    if missed := sorted({outside[key] for key in map(_key, touched) if key in outside}):
        raise Failure.of(
            "input-undeclared",
            f"{variant.id} read {listing(missed)}, which `inputs` leaves out",
            *places_of(variant.settings.inputs[-1]),
            help="add a glob that covers it; otherwise CI would reuse an old build after a change there",
        )


def _key(path: Path) -> str:
    return os.path.normcase(os.path.normpath(path))
