"""From the address that a user gives to where an index takes uploads and lists them."""

from typing import NamedTuple

from nativeship.facts.registries import Registry
from nativeship.publish import access


class Endpoints(NamedTuple):
    """`uploads` are tried in turn until one exists. A server laid out like PyPI is held to PyPI's rules."""

    uploads: tuple[str, ...]
    simple: str
    like_pypi: bool


def endpoints_of(registry: Registry) -> Endpoints:
    url = access.address(registry, registry.url or _known_upload_url(registry.name))
    bare = url.rstrip("/")
    base = bare.removesuffix("/legacy").removesuffix("/simple")
    legacy, simple = f"{base}/legacy/", f"{base}/simple"
    if registry.read_url:
        simple = access.address(registry, registry.read_url).rstrip("/")
    elif bare.endswith("/legacy"):
        simple = _known_index(legacy) or simple
    if bare.endswith("/legacy"):
        return Endpoints((legacy,), simple, like_pypi=True)
    if bare == access.origin(url):
        return Endpoints((legacy, f"{base}/"), simple, like_pypi=True)
    return Endpoints((url if bare == base else f"{base}/", legacy), simple, like_pypi=False)


# These modules of twine are slow to import, and other indexes have no use for them.
def _known_upload_url(name: str) -> str:
    from twine.utils import DEFAULT_REPOSITORY, TEST_REPOSITORY

    return {"pypi": DEFAULT_REPOSITORY, "testpypi": TEST_REPOSITORY}[name]


def _known_index(upload_url: str) -> str | None:
    """PyPI takes uploads on another host than it serves its index from."""
    from twine.repository import WAREHOUSE, WAREHOUSE_WEB

    return f"{WAREHOUSE_WEB}simple" if upload_url.startswith(WAREHOUSE) else None
