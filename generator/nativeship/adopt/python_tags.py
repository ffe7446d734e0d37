"""The `python` setting that a project calls for, and which of those wheels nativeship builds itself."""

import re
from collections.abc import Iterable, Sequence

from nativeship.adopt.draft import Entry
from nativeship.adopt.python_crates import Crate
from nativeship.facts.hosts import wheel_glibc
from nativeship.facts.platforms import systems
from nativeship.formats.python.project import PythonProject, supports
from nativeship.model.pythons import CPYTHON_MINORS, Python, oldest_minor
from nativeship.registry import PLATFORMS

CPYTHONS = [
    *(f"cp3{minor}" for minor in CPYTHON_MINORS),
    *(f"cp3{minor}t" for minor in CPYTHON_MINORS if minor >= 14),
]
_IMPLEMENTATIONS = {"pp": "pypy", "gp": "graalpy"}
_OLDEST_ON_RUNNERS = 8


def supported_cpythons(project: PythonProject) -> list[str]:
    return buildable(project, CPYTHONS)


def buildable(project: PythonProject, pythons: Iterable[str]) -> list[str]:
    """Those that `requires-python` allows, and for a Rust project its release of PyO3."""
    newest = Crate(project).newest_minor if _uses_maturin(project) else None
    allowed = (name for name in pythons if supports(project.requires_python, f"3.{Python(name).minor}"))
    return [name for name in allowed if not newest or Python(name).minor <= newest]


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


def _uses_maturin(project: PythonProject) -> bool:
    """Perhaps behind a backend of the project's own."""
    return "maturin" in (project.backend, *project.build_requirements)


def _api(project: PythonProject, options: str) -> str:
    """`py3` for no extension module, `cp39` or `abi3` for the stable ABI, and otherwise nothing."""
    if _uses_maturin(project):
        return Crate(project).api(options)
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
