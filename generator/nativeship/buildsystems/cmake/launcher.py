"""Compiler and linker launchers that keep the checkout's path out of the targets that ship.

Other targets are compiled as they are, since tests often find their data through `__FILE__`.
"""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from nativeship.buildsystems.cmake.file_api import CodeModel, Compiler
from nativeship.buildsystems.paths import path_map_flags
from nativeship.facts.machine import this_system
from nativeship.workspace.workspace import Workspace, remove_folder, write_if_changed

_ADD_LAUNCHER = Path(__file__).with_name("add_launcher.cmake")
_IN_SH = b"""\
flags=$1
shift
if [ -f "$flags" ]; then
  while IFS= read -r flag; do set -- "$@" "$flag"; done < "$flags"
fi
exec "$@"
"""
_IN_PYTHON = b"""\
import os, subprocess, sys
flags = open(sys.argv[1], encoding="utf-8").read().splitlines() if os.path.isfile(sys.argv[1]) else []
sys.exit(subprocess.call(sys.argv[2:] + flags))
"""
# Leaves out the parts of CMake's search path that do nothing, so that patchelf need not remove them: empty
# entries, the library's own folder, which $ORIGIN stands for, and the folder of a driver's stub.
_LINK_IN_SH = b"""\
folders=$1
shift
[ -f "$folders" ] || exec "$@"
{ IFS= read -r own; IFS= read -r stub; } < "$folders"
for word; do
  shift
  case $word in '-Wl,-rpath,$ORIGIN:'*)
    rest=${word#*:}:
    word=${word%%:*}
    while [ -n "$rest" ]; do
      case ${rest%%:*} in "" | "$own" | "$stub") ;; *) word=$word:${rest%%:*} ;; esac
      rest=${rest#*:}
    done
  esac
  set -- "$@" "$word"
done
exec "$@"
"""
_FIRST_WITH_PATH_MAPS = {"GNU": 8, "Clang": 10, "AppleClang": 12, "IntelLLVM": 0}


def launcher_script(workspace: Workspace) -> bytes:
    """Writes the launchers, and returns the CMake code that puts them in place."""
    has_sh = this_system() != "windows"
    script = workspace.work / "launcher"
    write_if_changed(script, _IN_SH if has_sh else _IN_PYTHON)
    command = ["sh"] if has_sh else [Path(sys.executable).as_posix(), "-I", "-S"]
    words = " ".join(f"[==[{word}]==]" for word in (*command, script.as_posix()))
    folder = _flags_folder(workspace).as_posix()
    values = f"set(nativeship_launcher {words})\nset(nativeship_flags_folder [==[{folder}]==])\n"
    if has_sh and workspace.variant.platform.own_folder == "$ORIGIN":
        write_if_changed(link_script := workspace.work / "link-launcher", _LINK_IN_SH)
        values += f"set(nativeship_link_launcher sh [==[{link_script}]==])\n"
    return values.encode() + _ADD_LAUNCHER.read_bytes()


def map_paths_in(workspace: Workspace, reply: CodeModel, targets: Iterable[str]) -> None:
    folder = _flags_folder(workspace)
    remove_folder(folder)
    folder.mkdir()
    flags = {language: _flags(workspace, compiler) for language, compiler in reply.compilers.items()}
    for target in targets:
        for language, each in flags.items():
            (folder / f"{target}.{language}").write_bytes("".join(f"{flag}\n" for flag in each).encode())
        if (described := reply.targets[target]).is_loadable:
            folders = f"{described.artifacts[0].parent}\n{workspace.sdk / 'lib'}\n"
            (folder / f"{target}.link").write_bytes(os.fsencode(folders))


def _flags(workspace: Workspace, compiler: Compiler) -> list[str]:
    maps = path_map_flags(workspace)
    if compiler.id == "MSVC":
        return [f"/d1trimfile:{workspace.top}\\"]
    if compiler.id == "NVIDIA":
        return [] if workspace.variant.toolchain.is_msvc_like else [f'-Xcompiler="{flag}"' for flag in maps]
    if compiler.major < _FIRST_WITH_PATH_MAPS.get(compiler.id, sys.maxsize):
        return []
    return [f"/clang:{flag}" for flag in maps] if compiler.program.stem.lower() == "clang-cl" else maps


def _flags_folder(workspace: Workspace) -> Path:
    return workspace.work / "launcher-flags"
