"""The `python` setting that a project calls for, and which of those wheels nativeship builds itself."""

import re
from collections.abc import Iterable, Sequence

from nativeship.adopt.draft import Entry
from nativeship.facts.hosts import wheel_glibc
from nativeship.facts.platforms import systems
from nativeship.formats.python.project import PythonProject, lookup, supports
from nativeship.model.pythons import CPYTHON_MINORS, Python, oldest_minor
from nativeship.registry import PLATFORMS

CPYTHONS = [
    *(f"cp3{minor}" for minor in CPYTHON_MINORS),
    *(f"cp3{minor}t" for minor in CPYTHON_MINORS if minor >= 14),
]
_IMPLEMENTATIONS = {"pp": "pypy", "gp": "graalpy"}
_OLDEST_ON_RUNNERS = 8


def supported_cpythons(project: PythonProject) -> list[str]:
    return [name for name in CPYTHONS if supports(project.requires_python, Python(name).versions[0])]


def declared_cpythons(project: PythonProject) -> list[str]:
    """The supported ones, with the free-threaded ones only if a classifier claims them."""
    texts = map(project.text, ("pyproject.toml", "setup.cfg", "setup.py"))
    free_threaded = any("Python :: Free Threading" in text for text in texts)
    return [
        name for name in supported_cpythons(project) if free_threaded or not Python(name).is_free_threaded
    ]


def python_setting(project: PythonProject, interpreters: Sequence[str], options: str = "") -> list[str]:
    """The wheels that the backend makes when it runs on each of these, such as `cp312` and `pp311`.

    `options` has the build's own arguments or settings, which may choose the stable ABI.
    """
    api = chosen_api(options) or _api(project, options)
    if "py3" in api.split("."):
        return ["py3"]
    if api.endswith("-abi3t"):
        return [api]
    regular = [name for name in interpreters if re.fullmatch(r"cp3\d+", name)]
    if api == "abi3":  # The tag names the Python that builds it, and nativeship builds it with 3.10 or later.
        api = f"cp3{max(min((Python(name).minor for name in regular), default=0), CPYTHON_MINORS[0])}"
    stable = [
        name for name in regular if re.fullmatch(r"cp3\d+", api) and Python(name).minor >= Python(api).minor
    ]
    return list(dict.fromkeys(f"{api}-abi3" if name in stable else name for name in interpreters))


def chosen_api(options: str) -> str:
    found = re.search(r"(?i)(?:py.limited.api|py.api)\W+cp(3\d+)|abi3-py(3\d+)", options)
    return f"cp{found[1] or found[2]}" if found else ""


def in_order(pythons: Iterable[str]) -> list[str]:
    return sorted(set(pythons), key=lambda name: (name[:2], Python(name).minor, name))


def builds_platform(system: str, arch: str) -> bool:
    """Whether nativeship builds extension modules for it, which takes a runner of its own kind."""
    port = systems()[system].ports.get(arch) if system in systems() else None
    return bool(port and port.runner)


def split_by_builder(system: str, arch: str, pythons: Sequence[str]) -> dict[str, list[str]]:
    """The wheels of one platform, by variant. The key is empty for the main one, and ends the others' ids."""
    kinds: dict[str, list[str]] = {}
    for name in pythons:
        kinds.setdefault(_kind(system, arch, Python(name)), []).append(name)
    return kinds


def _kind(system: str, arch: str, python: Python) -> str:
    if not builds_platform(system, arch) or python.spans_versions:
        return ""
    if python.name.endswith("-abi3t"):
        return "abi3t"
    if kind := _IMPLEMENTATIONS.get(python.name[:2]):
        return kind
    # Runners have a few more of the old CPythons than the manylinux images.
    is_in_images = python.name in ("cp39", *CPYTHONS)
    first = oldest_minor(system, arch)
    is_at_hand = is_in_images or (python.minor >= _OLDEST_ON_RUNNERS and "libc" not in PLATFORMS[system].axes)
    return "" if is_at_hand and (first == CPYTHON_MINORS[0] or python.minor >= first) else "legacy"


def id_for(kind: str) -> dict[str, str]:
    return {"id": f"{{id}}-{kind}"} if kind else {}


def default_pythons(project: PythonProject) -> list[str]:
    """The `python` that the project's own files call for."""
    return python_setting(project, declared_cpythons(project))


def tidied(settings: Entry) -> Entry:
    """Wheel settings as a person writes them: without defaults, and with no list around one Python."""
    defaults = {"glibc": wheel_glibc(), "macos": systems()["macos"].ports["aarch64"].minimum}
    kept = {key: value for key, value in settings.items() if key not in defaults or value != defaults[key]}
    if settings.get("arch") != "aarch64" and "macos" in settings:
        kept["macos"] = settings["macos"]
    return kept | ({"python": kept["python"][0]} if len(kept["python"]) == 1 else {})


def _api(project: PythonProject, options: str) -> str:
    """`py3` for no extension module, `cp39` or `abi3` for the stable ABI, and otherwise nothing."""
    if project.backend == "maturin":
        return _api_of_crate(project, options)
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
        or (in_setup[1] or in_setup[2] if in_setup else project.stable_abi_from)
    )


def _api_of_crate(project: PythonProject, options: str) -> str:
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
    enabled = ["default"] * ("--no-default-features" not in options) + project.get(
        "tool.maturin.features", list
    )
    enabled += ",".join(re.findall(r"(?:--features|-F)[= ](\S+)", options)).split(",")
    for feature in enabled:  # The list grows with the features that each one enables.
        enabled += (
            each for each in lookup(manifest, "features", dict).get(feature, ()) if each not in enabled
        )
    text = " ".join(map(str, [*features, *enabled]))
    if found := re.search(r"abi3t-py(3\d+)", text):
        return f"cp{found[1]}-abi3t"
    minors = [int(each) for each in re.findall(r"abi3-py3(\d+)", text)]
    return f"cp3{min(minors)}" if minors else "abi3" if re.search(r"\babi3\b", text) else ""
