"""What a Python project's files say about it. Nothing here runs its code."""

import ast
import configparser
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from nativeship.core.files import named_from
from nativeship.core.tomlfile import read_toml

PROJECT_FILES = ("pyproject.toml", "setup.py")
_COMPILING_BACKENDS = ("scikit_build_core", "mesonpy", "maturin", "py_build_cmake")
_LEGACY_BACKEND = "setuptools.build_meta:__legacy__"


class PythonProject:
    """A Python project in `folder`, as its files describe it. Messages name them from `root`."""

    def __init__(self, root: Path, folder: str) -> None:
        self.root, self.folder = root, root / folder

    @property
    def exists(self) -> bool:
        return any((self.folder / name).is_file() for name in PROJECT_FILES)

    def toml(self, name: str) -> dict[str, Any]:
        path = self.folder / name
        return read_toml(path, named_from(self.root, path)) if path.is_file() else {}

    def text(self, name: str) -> str:
        """Empty if there is no such file."""
        path = self.folder / name
        return path.read_text("utf-8-sig", "replace") if path.is_file() else ""

    @cached_property
    def pyproject(self) -> dict[str, Any]:
        return self.toml("pyproject.toml")

    def get(self, key: str, kind: type = str) -> Any:
        """The value under a dotted key of pyproject.toml."""
        return lookup(self.pyproject, key, kind)

    @property
    def backend(self) -> str:
        """The top-level module of its build backend, such as `mesonpy`."""
        return re.split(r"[.:]", self.get("build-system.build-backend") or _LEGACY_BACKEND)[0]

    @property
    def build_requirements(self) -> list[str]:
        """Their normalised names."""
        names = (
            re.split(r"[^\w.-]", str(each).strip())[0] for each in self.get("build-system.requires", list)
        )
        return [re.sub(r"[-_.]+", "-", name).lower() for name in names]

    @property
    def uses_setuptools(self) -> bool:
        """An in-tree backend beside a setup.py is taken for a wrapper around it."""
        wraps = self.get("build-system.backend-path", list) and (self.folder / "setup.py").is_file()
        return self.backend == "setuptools" or bool(wraps)

    @property
    def takes_any_folder_for_a_package(self) -> bool:
        """Whether setuptools looks for packages among all the folders beside the project's files.

        See https://setuptools.pypa.io/en/latest/userguide/package_discovery.html
        """
        if not (self.uses_setuptools and self.name):
            return False
        table, legacy = self.get("tool.setuptools", dict), self.text("setup.py") + self.text("setup.cfg")
        if "find" in lookup(table, "packages", dict):
            find = lookup(table, "packages.find", dict)
            is_narrowed = "include" in find or find.get("namespaces") is False
            return not is_narrowed and "." in find.get("where", ["."])
        if re.search(r"find_namespace(:|_packages\(\s*(\)|exclude))", legacy):
            return not re.search(r"^\s*(where|include)\s*=", self.text("setup.cfg"), re.MULTILINE)
        listed = table.keys() & {"packages", "py-modules", "package-dir"}
        is_told = listed or re.search(r"\b(packages|py_modules|package_dir)[\"']?\s*[=:]", legacy)
        return not is_told and not (self.folder / "src").is_dir()

    @property
    def is_only_a_workspace(self) -> bool:
        """Whether it only gathers other projects: https://docs.astral.sh/uv/concepts/projects/workspaces/"""
        uv = self.get("tool.uv", dict)
        return uv.get("package") is False or ("workspace" in uv and "build-system" not in self.pyproject)

    @property
    def uses_rust(self) -> bool:
        return self.backend == "maturin" or not {"maturin", "setuptools-rust"}.isdisjoint(
            self.build_requirements
        )

    @property
    def compiles(self) -> bool:
        """Whether its backend builds native code, as far as its files show."""
        configured = self.get("tool.setuptools.ext-modules", list) or self.uses_rust
        in_setup = re.search(
            r"ext_modules|rust_extensions|cffi_modules|skbuild|build_ext", self.text("setup.py")
        )
        return bool(self.backend in _COMPILING_BACKENDS or configured or in_setup)

    @cached_property
    def setup_cfg(self) -> configparser.ConfigParser:
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            parser.read_string(self.text("setup.cfg"))
        except configparser.Error:
            parser.clear()  # setuptools reports it when it builds.
        return parser

    @cached_property
    def setup_arguments(self) -> dict[str, str]:
        """The keyword arguments of `setup()` in setup.py that are literal text, or names for it."""
        tree = parse_python(self.text("setup.py"))
        known = dict(text_assignments(tree))
        calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
        setups = (call for call in calls if ast.unparse(call.func).endswith("setup"))
        values = {name: _text(value, known) for call in setups for name, value in _keywords(call, tree)}
        return {name: value for name, value in values.items() if name and value}

    @property
    def stable_abi_from(self) -> str:
        """The first Python, such as `cp311`, on which setup.py itself switches to an abi3 wheel, if any."""
        source = self.text("setup.py")
        if not re.search(r"""["']py_limited_api["']\s*:|["']abi3["']""", source):
            return ""
        for node in ast.walk(parse_python(source)):
            if isinstance(node, ast.Assign) and re.search("(?i)limited|abi3", ast.unparse(node.targets[0])):
                condition = ast.unparse(node.value)
                found = re.search(r"version_info(?:\[:2\])? >= \(3, (\d+)", condition)
                if found and not re.search("environ|getenv", condition):
                    return f"cp3{found[1]}"
        return ""

    def field(self, key: str, in_setuptools: str = "", section: str = "metadata") -> str:
        """A text from `[project]`, setup.cfg or setup.py."""
        name = in_setuptools or key
        written = self.get(f"project.{key}") or self.setup_cfg.get(section, name, fallback="")
        return written or self.setup_arguments.get(name, "")

    @property
    def requires_python(self) -> str:
        return self.field("requires-python", "python_requires", "options")

    def module_files(self, module: str) -> list[str]:
        """Where a module may be, in the usual layouts."""
        path = module.replace(".", "/")
        roots = [self.get("tool.setuptools.package-dir", dict).get("", "."), "src", "python", "lib"]
        return [f"{root}/{path}{ending}" for root in roots for ending in (".py", "/__init__.py")]

    @property
    def name(self) -> str:
        return self.field("name") or self.get("tool.poetry.name")


def supports(requires_python: str, version: str) -> bool:
    """Whether a `requires-python` allows a late release of a version such as `3.12` or `3.14t`."""
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        return SpecifierSet(requires_python).contains(f"{version.removesuffix('t')}.99")
    except InvalidSpecifier:
        return True  # The backend reports it.


def lookup(table: Any, dotted_key: str, kind: type = str) -> Any:
    """The value in nested tables. Empty if it is missing or of another kind."""
    for key in dotted_key.split("."):
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, kind) else kind()


def parse_python(source: str) -> ast.Module:
    """Empty for code that this Python cannot parse."""
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


def text_assignments(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """The module's top-level names that are assigned literal text, with that text."""
    known: dict[str, str] = {}
    for node in tree.body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and (value := _text(node.value, known)):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if isinstance(target, ast.Name):
                    known[target.id] = value
                    yield target.id, value


def _text(node: ast.expr | None, known: dict[str, str]) -> str:
    if isinstance(node, ast.Name):
        return known.get(node.id, "")
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _keywords(node: ast.expr, tree: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    """The keyword arguments of a call or the items of a dictionary, through one `**name`."""
    if isinstance(node, ast.Dict):
        yield from ((_text(key, {}), value) for key, value in zip(node.keys, node.values, strict=True))
    for each in node.keywords if isinstance(node, ast.Call) else ():
        if each.arg:
            yield each.arg, each.value
            continue
        for assignment in ast.walk(tree):
            if isinstance(assignment, ast.Assign) and ast.unparse(assignment.targets[0]) == ast.unparse(
                each.value
            ):
                yield from _keywords(assignment.value, ast.Module([], []))
