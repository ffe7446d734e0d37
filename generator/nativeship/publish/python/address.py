"""From the address that a user gives to where an index takes uploads and lists them."""

from typing import NamedTuple

from nativeship.facts.registries import Registry
from nativeship.publish import access


class Endpoints(NamedTuple):
    """`uploads` are tried in turn until one exists. `simple` may be only a guess."""

    uploads: tuple[str, ...]
    simple: str
    is_simple_known: bool
    like_pypi: bool


def endpoints_of(registry: Registry) -> Endpoints:
    url = access.address(registry, registry.url or _known_upload_url(registry.name))
    base, ending = _split(url)
    is_root = url.rstrip("/") == access.origin(url)
    legacy = f"{base}/legacy/"
    if ending == "legacy":
        uploads: tuple[str, ...] = (legacy,)
    elif is_root:
        uploads = (legacy, f"{base}/")
    else:
        uploads = (f"{base}/" if ending == "simple" else url, legacy)
    if registry.read_url:
        known = access.address(registry, registry.read_url).rstrip("/")
    else:
        known = _known_index(legacy) if ending == "legacy" else ""
    like_pypi = (is_root or ending == "legacy") if registry.pypi_rules is None else registry.pypi_rules
    return Endpoints(uploads, known or f"{base}/simple", bool(known), like_pypi)


def _split(url: str) -> tuple[str, str]:
    """The index's root, and which of its usual parts the address names, if any."""
    bare = url.rstrip("/")
    base, _, ending = bare.rpartition("/")
    is_part = ending in ("legacy", "upload", "simple") and bare != access.origin(url)
    return (base, ending) if is_part else (bare, "")


# These modules of twine are slow to import, and other indexes have no use for them.
def _known_upload_url(name: str) -> str:
    from twine.utils import DEFAULT_REPOSITORY, TEST_REPOSITORY

    return {"pypi": DEFAULT_REPOSITORY, "testpypi": TEST_REPOSITORY}[name]


def _known_index(upload_url: str) -> str:
    """PyPI takes uploads on another host than it serves its index from."""
    from twine.repository import WAREHOUSE, WAREHOUSE_WEB

    return f"{WAREHOUSE_WEB}simple" if upload_url.startswith(WAREHOUSE) else ""
