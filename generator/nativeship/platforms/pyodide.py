"""Pyodide: CPython in WebAssembly. A shared library is an Emscripten side module."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from nativeship.facts.load import load
from nativeship.model.platform import Platform
from nativeship.model.variant import Variant
from nativeship.spec.axes import PlatformAxis
from nativeship.spec.settings import Layer
from nativeship.spec.shapes import choice

_ABIS, _DEFAULT = load("pyodide")["abis"], load("pyodide")["default"]


class Pyodide(Platform):
    """Pyodide. Its axis is the version of its ABI, each of which needs one version of Emscripten."""

    name = "pyodide"
    axes = MappingProxyType(
        {"pyodide": PlatformAxis(choice(*_ABIS), f"Pyodide's ABI version. Default: `{_DEFAULT}`.", _DEFAULT)}
    )
    own_folder = "$ORIGIN"
    strip_options = ("--strip-debug",)
    has_jvm = False

    def default_toolchain(self, axes: Mapping[str, str], settings: Layer) -> str:
        return "emscripten"

    def wheel_tag(self, variant: Variant) -> str:
        # https://peps.python.org/pep-0783/
        return f"pyemscripten_{variant.axes['pyodide']}_{variant.arch}"

    def id_parts(self, axes: Mapping[str, str], listed: Mapping[str, Sequence[str]]) -> list[str]:
        return [axes["pyodide"]] if len(listed["pyodide"]) > 1 else []

    def describe_minimum(self, variant: Variant) -> str:
        return f"Pyodide {_ABIS[variant.axes['pyodide']]['releases']}"

    def default_settings(self, variant: Variant) -> Mapping[str, str | None]:
        return {"emscripten": emscripten_version(variant)}

    def compile_flags(self, variant: Variant) -> list[str]:
        return list(_ABIS[variant.axes["pyodide"]]["flags"])

    def link_flags(self, variant: Variant) -> list[str]:
        # A link at -O2 or higher also runs Binaryen's optimiser. conda-forge's Emscripten 4.0.9 comes with a
        # Binaryen that refuses its options. The compiler has optimised the code either way.
        return [*self.compile_flags(variant), "-O1"]


def emscripten_version(variant: Variant) -> str:
    return str(_ABIS[variant.axes.get("pyodide", _DEFAULT)]["emscripten"])


PLATFORM = Pyodide()
