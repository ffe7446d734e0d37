"""How a variant's compilers, flags and defines reach a build backend."""

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from nativeship.buildsystems.cmake.configuration import cache_variables
from nativeship.buildsystems.flags import command_line, compile_flags, module_flags
from nativeship.formats.python.project import PythonProject
from nativeship.model.pythons import PythonSettings
from nativeship.model.variables import expand, untyped
from nativeship.model.variant import Variant

_LEFT_TO_THE_BACKEND = re.compile(r"CMAKE_(BUILD_TYPE|EXPORT_COMPILE_COMMANDS|BUILD_RPATH|\w+_FLAGS(_INIT)?)")
"""The flags travel in the environment, where every backend finds them."""
_FOR_ANY_COMPILER = re.compile(r"-O.|-D\w+|-fwrapv|-fno-strict-(overflow|aliasing)")


def build_options(variant: Variant, project: PythonProject | None = None) -> list[str]:
    """The options of `uv build`. A key that is given several times becomes a list."""
    written = variant.settings.of(PythonSettings).config_settings
    settings = [f"{name}={line}" for name, value in written.items() for line in value.splitlines() or [""]]
    if project and project.backend == "mesonpy":
        settings += (f"setup-args=-D{name}={value}" for name, value in variant.settings.defines.items())
    return ["--wheel", "--no-sources", *(f"--config-setting={each}" for each in settings)]


def folder_options(variant: Variant, project: PythonProject, folder: Path) -> list[str]:
    """scikit-build-core would build in a random folder, whose name would end up in `__FILE__`."""
    is_given = any(name.endswith("build-dir") for name in variant.settings.of(PythonSettings).config_settings)
    if is_given or not project.backend.startswith("scikit_build_core"):
        return []
    return [f"--config-setting=build-dir={folder / 'build'}"]


def job_options(project: PythonProject, jobs: str) -> list[str]:
    """CMake takes the number of jobs from the environment, and Meson does not."""
    return [f"--config-setting=compile-args=-j{jobs}"] if project.backend == "mesonpy" else []


def path_flags(variant: Variant, build: Path, folder: Path) -> list[str]:
    """Keep the checkout's path and the Python's folder out of `__FILE__` and debug information."""
    if variant.toolchain.is_msvc_like or "=" in str(folder):
        return []
    # The last two give one result whether ccache has made a path relative or not.
    maps = (f"{build}=.", f"{folder}=.", f"{folder}/build/=", "../source=./source")
    return [f"-ffile-prefix-map={each}" for each in maps]


def compiler_environment(
    variant: Variant, environment: Mapping[str, str], python_cflags: str, further: Sequence[str]
) -> dict[str, str]:
    """The variables for the backend. Flags that `environment` already has stay, before ours.

    setuptools lets CFLAGS replace the flags that Python was built with, `-O3` among them. For that
    backend, `python_cflags` has those.
    """
    if variant.toolchain.is_cross:  # Python's flags were chosen for another compiler.
        python_cflags = " ".join(filter(_FOR_ANY_COMPILER.fullmatch, python_cflags.split()))
    flags = {
        "CFLAGS": [*further, *compile_flags(variant, "C")],
        "CXXFLAGS": [*further, *compile_flags(variant, "CXX")],
        "LDFLAGS": module_flags(variant),
    }
    if variant.toolchain.is_msvc_like:
        # cl.exe and link.exe read these themselves. setuptools passes them no CFLAGS.
        flags = {"_CL_": flags["CXXFLAGS"], "_LINK_": flags["LDFLAGS"]}

    def joined(name: str, ours: Sequence[str]) -> str:
        before = environment.get(name, python_cflags if name in ("CFLAGS", "CXXFLAGS") else "")
        expanded = (expand(flag, environment) for flag in ours)
        return f"{before} {command_line(variant, expanded, environment)}".strip()

    variables = {name: joined(name, ours) for name, ours in flags.items() if ours}
    return variables | {"CMAKE_ARGS": _cmake_args(variant, environment)} | _apple_target(variant)


def version_environment(project: PythonProject, version: str) -> dict[str, str]:
    """Gives the plan's version to the plugins that would ask git, which knows it only at a tag."""
    name = re.sub(r"[-_.]+", "_", project.name).upper()
    # hatch-vcs reads only the general variable, which also reaches dependencies that are built from source.
    suffix = f"_FOR_{name}" if name and "hatch-vcs" not in project.build_requirements else ""
    return {f"SETUPTOOLS_SCM_PRETEND_VERSION{suffix}": version, "GIT_OPTIONAL_LOCKS": "0"}


def _cmake_args(variant: Variant, environment: Mapping[str, str]) -> str:
    named = set(map(untyped, variant.settings.defines))
    options = [
        f"-D{name}={value}"
        for name, value in cache_variables(variant, environment).items()
        if untyped(name) in named or not _LEFT_TO_THE_BACKEND.fullmatch(name)
    ]
    # No shell reads it, and many setup.py files split it at spaces, so only what must be quoted is.
    words = (shlex.quote(each) if re.search(r"""[\s'"\\]""", each) else each for each in options)
    return " ".join([environment.get("CMAKE_ARGS", ""), *words]).strip()


def _apple_target(variant: Variant) -> dict[str, str]:
    """python.org's Pythons are universal, and would build for both architectures."""
    arch = variant.platform.cmake_variables(variant).get("CMAKE_OSX_ARCHITECTURES")
    if not arch:
        return {}
    return {"ARCHFLAGS": f"-arch {arch}", "_PYTHON_HOST_PLATFORM": f"macosx-{variant.minimum}-{arch}"}
