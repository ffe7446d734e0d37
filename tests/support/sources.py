"""Real projects' sources, from Debian and crates.io."""

import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from tests.support.tools import need, run, write_files


def unpacked(folder, pattern):
    with tarfile.open(next(folder.glob(pattern))) as archive:
        archive.extractall(folder / "unpacked", filter="data")
    return next((folder / "unpacked").iterdir())


def from_debian(folder, package):
    """From this machine's mirror, with package lists of its own."""
    mirrors = Path("/etc/apt/sources.list.d/debian.sources")
    if not mirrors.exists():
        pytest.skip("needs Debian")
    entry = mirrors.read_text().split("\n\n")[0].replace("Types: deb", "Types: deb-src")
    write_files(folder, {"apt/source.sources": re.sub("Suites: .*", "Suites: trixie", entry)})
    (folder / "lists/partial").mkdir(parents=True)
    own = {
        "Etc::SourceList": "/dev/null",
        "Etc::SourceParts": folder / "apt",
        "State::Lists": folder / "lists",
        "Cache": folder,
    }
    apt = [need("apt-get"), *(f"-oDir::{name}={value}" for name, value in own.items())]
    run(*apt, "update")
    run(*apt, "source", "--download-only", package, cwd=folder)
    return unpacked(folder, "*.orig.tar.*z")


def from_crates_io(folder, name, version):
    run(need("cargo"), "info", f"{name}@{version}", cwd=folder)
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    shutil.copy(next(home.glob(f"registry/cache/*/{name}-{version}.crate")), folder)
    return unpacked(folder, "*.crate")
