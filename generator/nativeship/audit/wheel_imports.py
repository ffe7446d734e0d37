"""Follow the imports that surely run when a wheel's top-level packages are imported."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import NamedTuple

from nativeship.formats.python.wheel import installed_path

_MODULE = re.compile(r"([\w/]+?)(/__init__)?(?:\.pyc?|(?:\.[\w-]+)?\.(?:so|pyd))")
# Only an import at the start of a line is sure to run. Triple-quoted strings are matched, to skip them.
_IMPORT = re.compile(
    r'"""[^"]*+(?:"(?!"")[^"]*+)*+(?:"""|\Z)'
    r"|'''[^']*+(?:'(?!'')[^']*+)*+(?:'''|\Z)"
    r"|\n(?:from (\.*)([\w.]*) import ([^\n;#]*)|import ([\w.]+))"
)
_MAKES_MODULES = re.compile(r"sys\.modules(\[[^\]\n]*\] *=|\.(update|setdefault))|__path__|meta_path")
_MAKES_NAMES = re.compile(r"import \*|globals\(\)|__getattr__")
_MAX_SOURCE_LENGTH = 32 << 10
_MAX_MODULES = 32
"""The nearest modules are enough: a package imports its extensions early, and reading all is slow."""


class ModuleImport(NamedTuple):
    """An import of a module that belongs in the wheel."""

    module: str
    importer: str
    files: list[str]
    """The wheel's files that can be that module. Empty if the wheel lacks it."""
    is_module: bool
    """False where the name may also be one of the package's variables."""


class _Layout:
    """The modules, packages and folders of a wheel, by their dotted names."""

    def __init__(self, names: Collection[str]) -> None:
        self.files_of: dict[str, list[str]] = defaultdict(list)
        self.packages: set[str] = set()
        parents = set()
        for name in names:
            path = installed_path(name) or ""
            parents.add(path.rpartition("/")[0].replace("/", "."))
            if found := _MODULE.fullmatch(path):
                module = found[1].replace("/", ".")
                self.files_of[module].append(name)
                if found[2]:
                    self.packages.add(module)
        self.folders = {folder for parent in parents for folder in _with_parents(parent)}

    def should_have(self, module: str) -> bool:
        """Whether a module needs a file here: it is in one of the packages, and is no namespace package."""
        return module.rpartition(".")[0] in self.packages and module not in self.folders


def first_imports(names: Collection[str], read: Callable[[str], str]) -> list[ModuleImport]:
    """What importing the wheel's top-level packages is sure to import. `read` gives a file's text."""
    layout = _Layout(names)
    queue = [each for each in sorted(layout.packages) if "." not in each and not each.startswith("test")]
    imports: dict[str, ModuleImport] = {}
    sources = []
    for module in islice(queue, _MAX_MODULES):
        importer, *alternatives = layout.files_of[module]
        sources.append(read(importer) if importer.endswith(".py") and not alternatives else "")
        for target, is_module in _imported(_start_of(sources[-1]), module, module in layout.packages):
            for each in _with_parents(target):
                files = layout.files_of.get(each, [])
                if each not in imports and (files or (is_module and layout.should_have(each))):
                    imports[each] = ModuleImport(each, importer, files, is_module)
                    if files:
                        queue.append(each)
    present = [each for each in imports.values() if each.files]
    # A module without a file is not missing if the code may create it.
    if len(present) == len(imports) or any(map(_MAKES_MODULES.search, sources)):
        return present
    return list(imports.values())


def _start_of(source: str) -> str:
    return source[: source.rfind("\n", 0, _MAX_SOURCE_LENGTH)] if len(source) > _MAX_SOURCE_LENGTH else source


def _imported(text: str, module: str, is_package: bool) -> Iterator[tuple[str, bool]]:
    """Each name that a module imports, and whether that can only be a module."""
    package = module.split(".") if is_package else module.split(".")[:-1]
    for found in _IMPORT.finditer(text):
        dots, source, names, plain = found.groups("")
        base = package[: len(package) + 1 - len(dots)] if dots else []
        if target := plain or ".".join(filter(None, [*base, source])):
            yield target, True
        for name in re.findall(r"(?:^|,) *(\w+)", names):
            # A package can import from itself only what it has defined by then, or a module.
            before = text[: found.start()] if target == module else name
            yield f"{target}.{name}", name not in before and not _MAKES_NAMES.search(before)


def _with_parents(module: str) -> list[str]:
    """`a`, `a.b` and `a.b.c` for `a.b.c`."""
    return [module[: end.start()] for end in re.finditer(r"\.|$", module)]
