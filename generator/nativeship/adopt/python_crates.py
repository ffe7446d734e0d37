"""What the Rust crate of a maturin project says about its wheels."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

from nativeship.facts.load import load, numbers
from nativeship.formats.python.project import PythonProject, lookup

_PYO3 = ("pyo3", "pyo3-ffi")


class Crate:
    """The crate that maturin builds, with the root of its Cargo workspace."""

    def __init__(self, project: PythonProject) -> None:
        self.project = project
        path = project.folder / (project.get("tool.maturin.manifest-path") or "Cargo.toml")
        self.manifest = self._toml(path.parent, path.name)
        folders = (each for each in path.resolve().parents if each.is_relative_to(project.root.resolve()))
        self.root = next(
            (each for each in folders if "workspace" in self._toml(each, "Cargo.toml")), path.parent
        )

    def _toml(self, folder: Path, name: str) -> dict[str, Any]:
        return PythonProject(self.project.root, str(folder.resolve())).toml(name)

    @cached_property
    def _pyo3(self) -> list[Any]:
        """Its entries for PyO3, and the workspace's if it has any."""
        own = lookup(self.manifest, "dependencies", dict)
        shared = lookup(self._toml(self.root, "Cargo.toml"), "workspace.dependencies", dict)
        return [table[name] for name in _PYO3 if name in own for table in (own, shared) if name in table]

    @property
    def newest_minor(self) -> int | None:
        """The newest Python 3 that its release of PyO3 compiles for. None if that is not known."""
        locked = lookup(self._toml(self.root, "Cargo.lock"), "package", list)
        versions = [lookup(each, "version") for each in locked if lookup(each, "name") == "pyo3-ffi"]
        versions += (each if isinstance(each, str) else lookup(each, "version") for each in self._pyo3)
        releases = (found[1] for each in versions if (found := re.match(r"[=^~]?\s*(0\.\d+)", each)))
        newest = load("maturin")["newest-python"].get(next(releases, ""))
        return numbers(newest)[1] if newest else None

    def api(self, options: str) -> str:
        """`py3` for no extension module, `cp39` or `abi3` for the stable ABI, and otherwise nothing."""
        bindings = self.project.get("tool.maturin.bindings") or ("pyo3" if self._pyo3 else "")
        if not bindings.startswith("pyo3"):
            return "py3"
        text = " ".join(map(str, self._features(options)))
        if found := re.search(r"abi3t-py(3\d+)", text):
            return f"cp{found[1]}-abi3t"
        minors = [int(each) for each in re.findall(r"abi3-py3(\d+)", text)]
        return f"cp3{min(minors)}" if minors else "abi3" if re.search(r"\babi3\b", text) else ""

    def _features(self, options: str) -> list[str]:
        """PyO3's, and those of the crate that are on with these options of maturin."""
        enabled = ["default"] * ("--no-default-features" not in options)
        enabled += self.project.get("tool.maturin.features", list)
        enabled += ",".join(re.findall(r"(?:--features|-F)[= ](\S+)", options)).split(",")
        table = lookup(self.manifest, "features", dict)
        for feature in enabled:  # The list grows with the features that each one enables.
            enabled += (each for each in table.get(str(feature), ()) if each not in enabled)
        return [*(each for entry in self._pyo3 for each in lookup(entry, "features", list)), *enabled]
