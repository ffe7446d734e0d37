"""What PyPI refuses, found before anything is sent."""

import io
import re
from collections.abc import Iterator
from zipfile import ZipFile

from packaging.requirements import Requirement
from packaging.version import Version
from twine.package import PackageFile

from nativeship.facts.load import load
from nativeship.publish.model import MEBIBYTE, Upload

_DATA_DESCRIPTOR = 0x08
_HIGHEST_RATIO, _ALWAYS_UNPACKED = 50, 64 * MEBIBYTE
_ELSEWHERE = "send this package to another registry with its `to`"


def refusals(upload: Upload, package: PackageFile) -> Iterator[tuple[str, str]]:
    """Each is what PyPI does not take, and what to do about it."""
    if Version(package.version).local:
        yield f"the local version `{package.version}`", "use a version without `+`"
    for requirement in package.metadata.get("requires_dist", ()):
        if Requirement(requirement).url:
            yield f"the dependency `{requirement}`", "depend on a name and a version, not on an address"
    if not _description_renders(package):
        yield "a description whose reStructuredText has errors", "run `twine check` to see them"
    if upload.file.kind == "wheel":
        yield from _wheel_refusals(upload)


def _wheel_refusals(upload: Upload) -> Iterator[tuple[str, str]]:
    tag = upload.file.platform_tag
    if not any(re.fullmatch(pattern, tag) for pattern in load("registries")["pypi-platforms"]):
        yield f"the platform tag `{tag}`", _ELSEWHERE
    with ZipFile(upload.path) as wheel:
        entries = wheel.infolist()
    if any(entry.flag_bits & _DATA_DESCRIPTOR or entry.comment for entry in entries):
        yield "a zip with data descriptors or comments", "run `nativeship package` again"
    if sum(entry.file_size for entry in entries) > max(_ALWAYS_UNPACKED, _HIGHEST_RATIO * upload.size):
        yield f"a zip that unpacks to more than {_HIGHEST_RATIO} times its size", _ELSEWHERE
    if len({entry.filename for entry in entries}) < len(entries):
        yield "a zip that has one name twice", "run `nativeship package` again"


def _description_renders(package: PackageFile) -> bool:
    description = package.metadata.get("description", "").strip()
    if not description or "x-rst" not in package.metadata.get("description_content_type", "text/x-rst"):
        return True
    from readme_renderer.rst import render

    return render(description, stream=io.StringIO()) is not None
