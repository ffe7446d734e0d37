"""Find an SDK's headers on this machine, and copy them apart from the host's other headers."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

_SYSTEM_PREFIXES = ("/usr/local", "/usr", "/opt/homebrew", "/opt/homebrew/opt/opencl-headers")


def include_folder(header: str, variables: Iterable[str], environment: Mapping[str, str]) -> Path | None:
    """The folder that holds `header`. `variables` name the SDK's own folders, which come first."""
    candidates = (
        folder / below
        for folder in _prefixes(variables, environment)
        for below in ("include", "Include", ".")
    )
    return next((folder for folder in candidates if (folder / header).is_file()), None)


def copy_folders(source: Path, names: Iterable[str], destination: Path) -> None:
    """Copy these subfolders with their files' times, so that unchanged headers cause no rebuild."""
    for name in names:
        if (source / name).is_dir():
            shutil.copytree(source / name, destination / name, copy_function=_copy, dirs_exist_ok=True)


def _copy(source: str, destination: str) -> None:
    status = Path(source).stat()
    os.utime(shutil.copyfile(source, destination), ns=(status.st_atime_ns, status.st_mtime_ns))


def _prefixes(variables: Iterable[str], environment: Mapping[str, str]) -> Iterator[Path]:
    yield from (Path(environment[name]) for name in variables if environment.get(name))
    if vcpkg := environment.get("VCPKG_INSTALLATION_ROOT") or environment.get("VCPKG_ROOT"):
        yield from sorted(Path(vcpkg).glob("installed/*"))
    yield from map(Path, _SYSTEM_PREFIXES)
