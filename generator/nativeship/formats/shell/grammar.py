"""Load a tree-sitter grammar."""

from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec

from tree_sitter import Language, Parser


def parser_for(package: str) -> Parser:
    """Loads only the compiled grammar. Its package would add 9 ms, to import what reads its queries."""
    outer = find_spec(package)
    spec = outer and PathFinder.find_spec(f"{package}._binding", outer.submodule_search_locations)
    assert spec and spec.loader
    spec.loader.exec_module(binding := module_from_spec(spec))
    return Parser(Language(binding.language()))
