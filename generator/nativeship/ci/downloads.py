"""Download SDKs that no package manager on a runner has."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import requests

from nativeship.core.files import sha256_of
from nativeship.core.findings import Failure
from nativeship.facts.machine import this_arch, this_system

_NVIDIA_ARCHES = {("linux", "aarch64"): "sbsa", ("windows", "aarch64"): "arm64"}


def download(url: str, folder: Path, sha256: str | None) -> Path:
    file = folder / url.rpartition("/")[2]
    try:
        with requests.get(url, stream=True, timeout=120) as response, file.open("wb") as stream:
            response.raise_for_status()
            stream.writelines(response.iter_content(1 << 20))
    except requests.RequestException as error:
        raise Failure.of("install", f"cannot download {url}: {error}", help="run the job again") from None
    if sha256 and sha256_of(file) != sha256:
        raise Failure.of("install", f"{url} does not have the expected digest", help="run the job again")
    return file


def unpack_cuda(
    manifest: str, components: Sequence[str], toolkit: Path, if_listed: Sequence[str] = ()
) -> None:
    """Merge NVIDIA's redistributable archives into one folder, as its installer would."""
    listed = json.loads(download(manifest, toolkit.parent, None).read_bytes())
    host = (this_system(), this_arch())
    platform = f"{host[0]}-{_NVIDIA_ARCHES.get(host, host[1])}"
    for component in [*components, *(name for name in if_listed if name in listed)]:
        if not (entry := listed.get(component, {}).get(platform)):
            message = f"{manifest} has no {component} for {platform}"
            raise Failure.of("install", message, help="install CUDA in a step under `setup`")
        url = f"{manifest.rpartition('/')[0]}/{entry['relative_path']}"
        archive = download(url, toolkit.parent, entry["sha256"])
        unpacked = toolkit.with_name(f"{toolkit.name}-{component}")
        shutil.unpack_archive(archive, unpacked, filter=None if archive.suffix == ".zip" else "data")
        for top in unpacked.iterdir():
            shutil.copytree(top, toolkit, symlinks=True, copy_function=shutil.move, dirs_exist_ok=True)
        archive.unlink()
    if any(toolkit.glob("lib/*.so")):  # On Linux, nvcc looks for them in lib64.
        (toolkit / "lib64").symlink_to("lib")
