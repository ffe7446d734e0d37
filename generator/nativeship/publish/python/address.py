"""Where a Python index takes uploads and where it lists them."""

from typing import NamedTuple

from nativeship.facts.registries import Registry
from nativeship.publish import access


class Endpoints(NamedTuple):
    """The addresses of an index. `like_pypi` says whether to check files against PyPI's rules."""

    upload: str
    simple: str
    like_pypi: bool


def endpoints_of(registry: Registry) -> Endpoints:
    url = access.address(registry, registry.url or _builtin_upload_url(registry.name))
    base, ending = _split(url)
    is_legacy = ending == "legacy"
    upload = f"{base}/legacy/" if is_legacy else f"{base}/" if ending.endswith("simple") else url
    if registry.read_url:
        simple = access.address(registry, registry.read_url).rstrip("/")
    else:
        simple = f"{_web_root(base) if is_legacy else base}/simple"
    return Endpoints(upload, simple, is_legacy if registry.pypi_rules is None else registry.pypi_rules)


def _split(url: str) -> tuple[str, str]:
    """The index's root, and the usual ending that the address has after it, if any."""
    bare = url.rstrip("/")
    base, _, ending = bare.rpartition("/")
    has_ending = ending in ("legacy", "upload", "simple", "+simple") and bare != access.origin(url)
    return (base, ending) if has_ending else (bare, "")


# These modules of twine are slow to import, and other indexes do not need them.
def _builtin_upload_url(name: str) -> str:
    from twine.utils import DEFAULT_REPOSITORY, TEST_REPOSITORY

    return {"pypi": DEFAULT_REPOSITORY, "testpypi": TEST_REPOSITORY}[name]


def _web_root(upload_root: str) -> str:
    """PyPI serves its index from another host than the one that takes uploads."""
    from twine.repository import WAREHOUSE, WAREHOUSE_WEB

    return WAREHOUSE_WEB.rstrip("/") if f"{upload_root}/" == WAREHOUSE else upload_root
