"""The stages call protocols. They never ask which system, toolchain or package type they hold."""

import ast

import pytest

from nativeship.registry import BUILD_SYSTEMS, PACKAGE_TYPES, PLATFORMS, TOOLCHAINS
from tests.support.tools import REPOSITORY

STAGES = ("plan", "render", "check", "audit", "build", "package", "publish", "ci", "adopt", "cli")
# The others are everyday words too: `maven` is a type of registry, `file` a key, `command` a part of a step.
NAMES = {*PLATFORMS, *TOOLCHAINS, *BUILD_SYSTEMS, *PACKAGE_TYPES} - {"maven", "file", "command"}
# They describe what cibuildwheel, maturin and pip do on each system, and not what we do.
READERS_OF_OTHER_TOOLS = (
    "adopt/pipeline/tools/wheels/*",
    "adopt/python_cibuildwheel*",
    "adopt/python_tags.py",
)


def compared_names(source):
    """The line and the name of each comparison, membership test or `case` that has one of the names."""
    for node in ast.walk(ast.parse(source)):
        operands = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
        for operand in [node.value] if isinstance(node, ast.MatchValue) else operands:
            for each in getattr(operand, "elts", [operand]):
                if isinstance(each, ast.Constant) and each.value in NAMES:
                    yield each.lineno, each.value


def test_it_sees_each_way_of_comparing():
    source = "a == 'linux'\nb in ('zig', 'other')\nmatch c:\n  case 'wheel': pass\nprint('macos')"
    assert sorted(compared_names(source)) == [(1, "linux"), (2, "zig"), (4, "wheel")]


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_compares_with_no_name(stage):
    folder = REPOSITORY / "generator/nativeship" / stage
    found = [
        f"{path.relative_to(folder.parent)}:{line}: {name}"
        for path in folder.rglob("*.py")
        if not any(map(path.match, READERS_OF_OTHER_TOOLS))
        for line, name in compared_names(path.read_bytes())
    ]
    assert found == []
