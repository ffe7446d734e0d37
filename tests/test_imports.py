import ast
import sys

import pytest

from tests.support.plans import large_spec
from tests.support.tools import REPOSITORY, run, write_files

PACKAGE = REPOSITORY / "generator" / "nativeship"
LAYERS = [
    "core",
    "facts",
    "checkout",
    "spec",
    "model",
    "formats",
    "workspace",
    "platforms",
    "toolchains",
    "buildsystems",
    "backends",
    "plan",
    "render",
    "check",
    "audit",
    "build",
    "package",
    "packagetypes",
    "publish",
    "ci",
    "adopt",
    "cli",
]


def imports_of(folder):
    for path in folder.rglob("*.py"):
        module = ast.parse(path.read_bytes())
        # What is imported for annotations alone makes no dependency at run time.
        module.body = [node for node in module.body if not ast.unparse(node).startswith("if TYPE_CHECKING")]
        for node in ast.walk(module):
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)


def layers_used_by(folder):
    return {parts[1] for parts in imports_of(folder) if parts[0] == "nativeship"} - {
        "__version__",
        "registry",
    }


def test_every_package_is_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    assert layers_used_by(PACKAGE / layer) <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_only_the_command_line_talks_to_the_terminal():
    talkers = {
        layer for layer in LAYERS for parts in imports_of(PACKAGE / layer) if parts[0] in ("click", "rich")
    }
    assert talkers == {"cli"}


def test_the_wiring_analysis_never_sees_the_plan():
    assert layers_used_by(PACKAGE / "check" / "wiring") <= {"core", "facts", "formats", "check"}


@pytest.mark.parametrize("command", ["plan", "generate", "check"])
def test_quick_commands_load_no_heavy_library(tmp_path, command):
    write_files(tmp_path, {"matrix.yaml": large_spec("phones")})
    log = run(
        sys.executable, "-X", "importtime", "-m", "nativeship", command, cwd=tmp_path, expect=None
    ).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in loaded
    assert loaded.isdisjoint({"rich", "numpy", "requests", "twine", "jsonschema"})
