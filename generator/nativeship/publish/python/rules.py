"""PyPI's rules for a file, checked before anything is sent.

They follow `metadata.py` and `legacy.py` in https://github.com/pypi/warehouse/tree/main/warehouse/forklift
"""

import io
import re
from collections.abc import Iterator
from email.utils import parseaddr
from zipfile import ZipFile

from packaging.metadata import RawMetadata
from packaging.requirements import Requirement
from packaging.version import Version
from rfc3986 import exceptions, uri_reference, validators  # type: ignore[import-untyped]
from trove_classifiers import classifiers
from twine.package import PackageFile

from nativeship.facts.load import load
from nativeship.publish.model import MEBIBYTE, Upload

Refusal = tuple[str, str]
"""What PyPI does not take, and what to do about it."""

_DATA_DESCRIPTOR = 0x08
_MAX_RATIO, _RATIO_APPLIES_ABOVE = 50, 64 * MEBIBYTE
_MAX_SUMMARY, _MAX_URL_LABEL = 512, 32
_ELSEWHERE = "send this package to another registry with its `to`"


def refusals(upload: Upload, package: PackageFile) -> Iterator[Refusal]:
    yield from _metadata_refusals(package.metadata)
    yield from _contact_refusals(package.metadata)
    if upload.name.endswith(".whl"):
        yield from _wheel_refusals(upload)


def _metadata_refusals(metadata: RawMetadata) -> Iterator[Refusal]:
    if Version(metadata["version"]).local:
        yield f"the local version `{metadata['version']}`", "use a version without `+`"
    for requirement in metadata.get("requires_dist", ()):
        if Requirement(requirement).url:
            yield f"the dependency `{requirement}`", "depend on a name and a version, not on an address"
    if len(metadata.get("summary", "")) > _MAX_SUMMARY:
        yield f"a summary of more than {_MAX_SUMMARY} characters", "shorten the project's `description`"
    for classifier in metadata.get("classifiers", ()):
        if classifier.startswith("Private ::"):
            yield f"the classifier `{classifier}`", f"remove it, or {_ELSEWHERE}"
        elif classifier not in classifiers:
            yield f"the unknown or deprecated classifier `{classifier}`", "correct or remove it"
    if not _description_renders(metadata):
        yield "a description whose reStructuredText has errors", "run `twine check` to see them"


def _contact_refusals(metadata: RawMetadata) -> Iterator[Refusal]:
    urls = metadata.get("project_urls", {})
    for url in [metadata.get("home_page"), metadata.get("download_url"), *urls.values()]:
        if url is not None and not _is_web_address(url):
            yield f"the project URL `{url}`", "write it as an `https://` address"
    for label in urls:
        if not 0 < len(label) <= _MAX_URL_LABEL:
            yield f"the URL label `{label}`", f"use 1 to {_MAX_URL_LABEL} characters"
    for field in (metadata.get("author_email", ""), metadata.get("maintainer_email", "")):
        address = parseaddr(field)[1]
        if address and (problem := _email_problem(address)):
            yield f"the email address `{address}`: {problem}", "use a real address, or none"


def _wheel_refusals(upload: Upload) -> Iterator[Refusal]:
    for tag in upload.name.removesuffix(".whl").rpartition("-")[2].split("."):
        if not any(re.fullmatch(pattern, tag) for pattern in load("registries")["pypi-platforms"]):
            yield f"the platform tag `{tag}`", _ELSEWHERE
    with ZipFile(upload.path) as wheel:
        entries = wheel.infolist()
    if any(entry.flag_bits & _DATA_DESCRIPTOR or entry.comment for entry in entries):
        yield "a zip with data descriptors or comments", "run `nativeship package` again"
    if sum(entry.file_size for entry in entries) > max(_RATIO_APPLIES_ABOVE, _MAX_RATIO * upload.size):
        yield f"a zip that unpacks to more than {_MAX_RATIO} times its size", _ELSEWHERE
    if len({entry.filename for entry in entries}) < len(entries):
        yield "a zip that has one name twice", "run `nativeship package` again"


def _is_web_address(url: str) -> bool:
    validator = validators.Validator().allow_schemes("http", "https").require_presence_of("scheme")
    try:
        validator.check_validity_of("scheme", "host", "port", "path", "query").validate(
            uri_reference(url).normalize()
        )
    except exceptions.ValidationError:
        return False
    return True


def _email_problem(address: str) -> str:
    from email_validator import EmailNotValidError, validate_email

    try:
        validate_email(address, check_deliverability=False)
    except EmailNotValidError as error:
        return str(error)
    return ""


def _description_renders(metadata: RawMetadata) -> bool:
    description = metadata.get("description", "").strip()
    if not description or "x-rst" not in metadata.get("description_content_type", "text/x-rst"):
        return True
    from readme_renderer.rst import render

    return render(description, stream=io.StringIO()) is not None
