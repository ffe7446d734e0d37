"""Where CI runners can get the nativeship that is running now."""

import json
import re
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from nativeship import __version__
from nativeship.core.files import replacing
from nativeship.core.layout import HIDDEN_DESCRIPTORS_DIR
from nativeship.package.compression import Compressor
from nativeship.package.entries import copied_folder, made
from nativeship.package.zips import write_zip
from nativeship.packagetypes.wheel.dist_info import as_wheel
from nativeship.plan.generated import descriptors_dir

_PACKAGES = ("nativeship", "nativeship.templates")
_METADATA = ("METADATA", "entry_points.txt", "licenses/LICENSE")
_PRIVATE_HOST = re.compile(r"[^.]*|[\d.]+|.*\.(localhost|local|internal|lan|home\.arpa)")


def public_requirement() -> str | None:
    """The address that pip installed nativeship from, if a runner can fetch it with no credentials."""
    origin = json.loads(distribution("nativeship").read_text("direct_url.json") or "{}")
    url = urlsplit(origin.get("url", ""))
    if url.scheme != "https" or url.username or url.query or _PRIVATE_HOST.fullmatch(url.hostname or ""):
        return None
    fragment = [f"subdirectory={origin['subdirectory']}"] if "subdirectory" in origin else []
    if vcs := origin.get("vcs_info"):
        return "#".join([f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}", *fragment])
    if digest := origin.get("archive_info", {}).get("hashes", {}).get("sha256"):
        fragment.insert(0, f"sha256={digest}")
    return "#".join(filter(None, [origin["url"], "&".join(fragment)]))


def vendored_wheel(root: Path) -> str:
    """Where the project keeps its copy. setuptools treats `vendor/` as it does `packaging/`."""
    folder = HIDDEN_DESCRIPTORS_DIR if descriptors_dir(root) == HIDDEN_DESCRIPTORS_DIR else "vendor"
    return f"{folder}/nativeship-{__version__}-py3-none-any.whl"


def save_wheel(path: Path) -> None:
    """Pack the running nativeship as a wheel. The wheel that it was installed from may be gone."""
    info = f"nativeship-{__version__}.dist-info"
    metadata = {name: distribution("nativeship").read_text(name) for name in _METADATA}
    entries = [made(f"{info}/{name}", text) for name, text in metadata.items() if text]
    code = {
        entry.path: entry._replace(executable=False)
        for package in _PACKAGES
        for entry in copied_folder(Path(str(files(package))), package.replace(".", "/"), package)
    }
    with replacing(path) as scratch, scratch.open("wb") as stream, TemporaryDirectory() as folder:
        write_zip(stream, as_wheel([*code.values(), *entries], info, "any"), Compressor(Path(folder)))
