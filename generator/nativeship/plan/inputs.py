"""The tracked files that a variant's build may read."""

import posixpath
import re
from pathlib import Path

from nativeship.checkout.globs import Tree
from nativeship.checkout.state import Checkout
from nativeship.core.layout import SPEC_FILE
from nativeship.core.yamlfile import texts_in
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.plan.generated import FOLDERS, is_generated
from nativeship.plan.tool import tool_path

NATIVE_SUFFIX = re.compile(
    r"\.([ch](c|h|pp|xx)?|in[cl]?|s|asm|mm?|cuh?|cl|comp|glsl|metal|cmake|def|map|rc|[it]pp)$", re.IGNORECASE
)
_PATH = re.compile(r"[\w.@+/-]+")


def source_tree(root: Path) -> Tree | None:
    """Without matrix.yaml and generated files: what they say of a variant is in its settings."""
    if not (checkout := Checkout.of(root)):
        return None
    files = checkout.tracked
    folders = tuple(f"{folder}/" for folder in FOLDERS)
    ours = {SPEC_FILE, *(path for path in files if path.startswith(folders) and is_generated(root / path))}
    return Tree({path: state for path, state in files.items() if path not in ours})


def is_native_source(path: str) -> bool:
    return bool(NATIVE_SUFFIX.search(path)) or path.endswith("CMakeLists.txt")


def input_files(plan: Plan, variant: Variant, tree: Tree) -> set[str]:
    """The paths that its fingerprint covers."""
    return {path for glob in input_globs(plan, variant, tree) for path in tree.matching(glob)}


def input_globs(plan: Plan, variant: Variant, tree: Tree) -> list[str]:
    """`inputs`, with the scripts and local actions that its settings name, and the tool's own source."""
    settings = variant.settings
    if not settings.inputs:
        return ["."]
    steps = (*settings.setup, *settings.after)
    commands = texts_in([steps, settings.command, settings.test])
    words = {posixpath.normpath(word).lstrip("/") for text in commands for word in _PATH.findall(text)}
    actions = [uses for step in steps if (uses := str(step.get("uses"))).startswith("./")]
    scripts = sorted(word for word in words if word in tree.files)
    return [*settings.inputs, *scripts, *actions, *filter(None, [settings.prepare, _tool_source(plan)])]


def _tool_source(plan: Plan) -> str | None:
    path = tool_path(plan.spec)
    return "generator" if path and posixpath.normpath(path) == "." else path
