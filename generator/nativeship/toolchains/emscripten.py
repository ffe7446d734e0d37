"""Emscripten, which builds side modules for Pyodide."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from nativeship.facts.machine import find_program, this_system
from nativeship.model.layout import ROOT
from nativeship.model.obstacle import Obstacle
from nativeship.model.toolchain import Toolchain
from nativeship.model.variant import Variant
from nativeship.platforms.pyodide import emscripten_version
from nativeship.toolchains.launchers import launchers, write_launchers

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace

_FOLDER_VARIABLE = "EMSCRIPTEN"
# emcc makes a shared library only with this setting: https://emscripten.org/docs/compiling/Dynamic-Linking.html
_SIDE_MODULE = "-sSIDE_MODULE=1"
_SHARED_MEANS_SIDE_MODULE = f'case " $* " in *" -shared "*) set -- {_SIDE_MODULE} "$@" ;; esac\n'
# Emscripten's toolchain file turns shared libraries into static ones. CMake reads this file after it.
_CMAKE_RULES = f"""\
set_property(GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS TRUE)
foreach(language C CXX)
  set(CMAKE_SHARED_LIBRARY_CREATE_${{language}}_FLAGS "-shared {_SIDE_MODULE}")
  set(CMAKE_SHARED_MODULE_CREATE_${{language}}_FLAGS "-shared {_SIDE_MODULE}")
  set(CMAKE_SHARED_LIBRARY_RUNTIME_${{language}}_FLAG "-Wl,-rpath,")
  set(CMAKE_${{language}}_COMPILE_OPTIONS_PIC -fPIC)
  set(CMAKE_${{language}}_USE_RESPONSE_FILE_FOR_LIBRARIES OFF)
endforeach()
"""


class Emscripten(Toolchain):
    """emcc, in the one version that the variant's ABI allows."""

    name = "emscripten"
    systems = ("pyodide",)
    is_cross = has_own_cache = True

    def locate(self, variant: Variant) -> Path | Obstacle:
        if this_system() == "windows":
            return Obstacle("Pyodide's libraries are built on Linux or macOS", "use WSL, or let CI build it")
        wanted = emscripten_version(variant)
        versions = {_version_of(folder): folder for folder in reversed(list(_installed(variant)))}
        if wanted in versions:
            return versions[wanted]
        has = f"this machine has {', '.join(versions)}" if versions else "it is missing"
        remedy = f"run `emsdk install {wanted}` and `emsdk activate {wanted}`, and set EMSDK"
        return Obstacle(f"its ABI needs Emscripten {wanted}, and {has}", remedy)

    def enter(self, workspace: "Workspace", folder: Path | None) -> None:
        from nativeship.workspace.workspace import write_if_changed

        if not folder:
            return
        variant, environment = workspace.variant, workspace.environment
        environment |= {_FOLDER_VARIABLE: str(folder), "PATH": f"{environment['PATH']}{os.pathsep}{folder}"}
        flags = ["-fPIC", *variant.platform.compile_flags(variant)]
        compilers = {"CC": [f"{folder}/emcc", *flags], "CXX": [f"{folder}/em++", *flags]}
        write_launchers(workspace, compilers, _SHARED_MEANS_SIDE_MODULE)
        write_launchers(workspace, {"AR": [f"{folder}/emar"], "RANLIB": [f"{folder}/emranlib"]})
        write_if_changed(workspace.work / "side_modules.cmake", _CMAKE_RULES.encode())

    def programs(self, variant: Variant) -> Mapping[str, str]:
        return launchers(variant)

    def march_flags(self, variant: Variant, language: str) -> list[str]:
        """A march is a list of WebAssembly features, such as `simd128`."""
        return [f"-m{feature}" for feature in (variant.cpu.level, *variant.cpu.extensions) if feature]

    def cmake_variables(self, variant: Variant) -> Mapping[str, str]:
        return {
            "CMAKE_TOOLCHAIN_FILE": f"${{{_FOLDER_VARIABLE}}}/cmake/Modules/Platform/Emscripten.cmake",
            "CMAKE_USER_MAKE_RULES_OVERRIDE": f"{ROOT}/{variant.work_dir}/side_modules.cmake",
            "CMAKE_PLATFORM_NO_VERSIONED_SONAME": "ON",
            "CMAKE_BUILD_WITH_INSTALL_RPATH": "ON",
            # Its default is x86, for which projects add x86's flags and sources.
            "EMSCRIPTEN_SYSTEM_PROCESSOR": variant.arch,
        }

    def installs(self, variant: Variant) -> Sequence[str]:
        return ("emscripten",)

    def install_values(self, variant: Variant) -> Mapping[str, str]:
        return {"emscripten": emscripten_version(variant)}

    def strip_programs(self, workspace: "Workspace") -> Sequence[str]:
        return ["emstrip"]


def _installed(variant: Variant) -> Iterator[Path]:
    """The folders that hold emcc: emsdk's, and the one on PATH."""
    emsdk = variant.settings.env.get("EMSDK") or os.environ.get("EMSDK")
    programs = [emsdk and f"{emsdk}/upstream/emscripten/emcc", "emcc"]
    folders = (Path(found).resolve().parent for name in programs if name and (found := find_program(name)))
    return (folder for folder in folders if (folder / "emscripten-version.txt").is_file())


def _version_of(folder: Path) -> str:
    return (folder / "emscripten-version.txt").read_text("utf-8").strip('"\n').removesuffix("-git")


TOOLCHAIN = Emscripten()
