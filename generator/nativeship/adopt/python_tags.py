"""The `python` setting that a project's own files call for."""

import re
from collections.abc import Sequence

from nativeship.formats.python.project import PythonProject, lookup, supports
from nativeship.model.pythons import CPYTHON_MINORS, Python

CPYTHONS = [
    *(f"cp3{minor}" for minor in CPYTHON_MINORS),
    *(f"cp3{minor}t" for minor in CPYTHON_MINORS if minor >= 14),
]


def supported_cpythons(project: PythonProject) -> list[str]:
    return [name for name in CPYTHONS if supports(project.requires_python, Python(name).versions[0])]


def declared_cpythons(project: PythonProject) -> list[str]:
    """The supported ones, with the free-threaded ones only if a classifier claims them."""
    texts = map(project.text, ("pyproject.toml", "setup.cfg", "setup.py"))
    free_threaded = any("Python :: Free Threading" in text for text in texts)
    return [
        name for name in supported_cpythons(project) if free_threaded or not Python(name).is_free_threaded
    ]


def python_setting(project: PythonProject, cpythons: Sequence[str]) -> str | list[str]:
    """The wheels that the backend makes when it runs on each of these."""
    api = _api(project)
    if "py3" in api.split("."):
        return "py3"
    regular = [name for name in cpythons if not Python(name).is_free_threaded]
    if api == "abi3":  # The tag names the Python that builds it.
        api = min(regular, default="")
    stable = [
        name for name in regular if re.fullmatch(r"cp3\d+", api) and Python(name).minor >= Python(api).minor
    ]
    names = list(dict.fromkeys(f"{api}-abi3" if name in stable else name for name in cpythons))
    return names[0] if stable and len(names) == 1 else names


def _api(project: PythonProject) -> str:
    """`py3` for no extension module, `cp39` or `abi3` for the stable ABI, and otherwise nothing."""
    if project.backend == "maturin":
        return _api_of_crate(project)
    if project.get("tool.meson-python.limited-api", bool):
        return "abi3"
    setup = project.text("setup.py")
    in_setup = re.search(
        r"""py_limited_api["']?\s*[:=]\s*["'](cp3\d+)|["'](cp3\d+|py3|py2\.py3)["'],\s*["'](?:abi3|none)""",
        setup,
    )
    return str(
        project.get("tool.scikit-build.wheel.py-api")
        or project.get("tool.distutils.bdist_wheel.py-limited-api")
        or project.setup_cfg.get("bdist_wheel", "py_limited_api", fallback="")
        or (in_setup[1] or in_setup[2] if in_setup else "")
    )


def _api_of_crate(project: PythonProject) -> str:
    manifest = project.toml(project.get("tool.maturin.manifest-path") or "Cargo.toml")
    workspace = lookup(project.toml("Cargo.toml"), "workspace.dependencies", dict)
    dependencies = lookup(manifest, "dependencies", dict)
    names = [name for name in ("pyo3", "pyo3-ffi") if name in dependencies]
    bindings = project.get("tool.maturin.bindings") or ("pyo3" if names else "")
    if not bindings.startswith("pyo3"):
        return "py3"
    features = [
        each
        for name in names
        for table in (dependencies, workspace)
        for each in lookup(table, f"{name}.features", list)
    ]
    enabled = ["default", *project.get("tool.maturin.features", list)]
    for feature in enabled:  # The list grows with the features that each one enables.
        enabled += (
            each for each in lookup(manifest, "features", dict).get(feature, ()) if each not in enabled
        )
    text = " ".join(map(str, [*features, *enabled]))
    minors = [int(each) for each in re.findall(r"abi3-py3(\d+)", text)]
    return f"cp3{min(minors)}" if minors else "abi3" if re.search(r"\babi3\b", text) else ""
