"""What a container gets from the machine that starts it: variables, folders and PATH entries."""

import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from nativeship.facts.machine import java_home, this_libc, this_system
from nativeship.model.variant import Variant
from nativeship.workspace.shell import SECRET_PREFIX

_ALWAYS = ("CI", "SOURCE_DATE_EPOCH", "CMAKE_BUILD_PARALLEL_LEVEL")
# These differ between any two steps of a job.
_STEP_PREFIXES = ("GITHUB_", "RUNNER_", "ACTIONS_", "INPUT_")
# The image has its own compilers and shell.
_NEVER = ("PATH", "CC", "CXX", "PWD", "OLDPWD", "SHLVL", "_")
# A mount over one of these would hide the image's own system.
_SYSTEM_FOLDERS = {
    Path(prefix, name)
    for prefix in ("/", "/usr", "/usr/local")
    for name in ("", "bin", "sbin", "lib", "lib64", "include", "share", "etc", "opt", "tmp", "var", "dev")
}


class Shared(NamedTuple):
    """The parts of this machine that a container sees. `folders` are mounted read-only."""

    variables: dict[str, str]
    folders: list[Path]
    path: list[str]


def shared_with(variant: Variant) -> Shared:
    always = {
        name: value for name, value in os.environ.items() if name in _ALWAYS or name.startswith("CCACHE_")
    }
    of_backend = variant.builtin.host_folders(variant) if variant.builtin else {}
    sdks = {**variant.build_system.host_folders(variant), **of_backend}
    variables, path = _added_by_setup() if variant.settings.setup else ({}, [])
    path += [f"{folder}/bin" for folder in sdks.values()]
    variables |= sdks
    named = [Path(part) for value in variables.values() for part in value.split(os.pathsep)]
    # A program in `bin` usually needs the files beside that folder.
    named += [folder.parent if folder.name == "bin" else folder for folder in map(Path, path)]
    folders = [each for each in named if each.is_absolute() and each.exists() and not _is_system(each)]
    return Shared(variables | always, folders, path)


def jdk_for(variant: Variant) -> Path | None:
    """The JDK to mount for an image that has none. PyPA's images have none, and JNI needs its headers."""
    # It cannot run under another libc, and must not displace one that `prepare` installs.
    is_in_the_way = variant.settings.prepare and variant.libc != this_libc()
    return java_home() if this_system() == "linux" and not is_in_the_way else None


def remember_environment() -> None:
    """Record the runner's variables before the `setup` steps run. Values may be secret, so keep digests."""
    digests = {name: _digest(value) for name, value in os.environ.items()}
    _record().write_text(json.dumps({"variables": digests, "path": os.get_exec_path()}), "utf-8")


def _added_by_setup() -> tuple[dict[str, str], list[str]]:
    """The variables and PATH entries that are new since `remember_environment`."""
    if "RUNNER_TEMP" not in os.environ or not _record().is_file():
        return {}, []
    before = json.loads(_record().read_bytes())
    variables = {
        name: value
        for name, value in os.environ.items()
        if before["variables"].get(name) != _digest(value)
        and name not in _NEVER
        and not name.startswith((*_STEP_PREFIXES, SECRET_PREFIX))
    }
    return variables, [folder for folder in os.get_exec_path() if folder not in before["path"]]


def _is_system(folder: Path) -> bool:
    is_multiarch = folder.parent in _SYSTEM_FOLDERS and "-linux-" in folder.name
    return is_multiarch or folder in _SYSTEM_FOLDERS or folder.parts[1] in ("dev", "proc", "sys", "run")


def _record() -> Path:
    return Path(os.environ["RUNNER_TEMP"], "nativeship-environment.json")


def _digest(value: str) -> str:
    return hashlib.sha256(os.fsencode(value)).hexdigest()
