"""Read and write the pages of a PEP 503 index, and read those of PEP 691."""

from collections.abc import Iterable, Mapping
from html.parser import HTMLParser
from typing import Any, NamedTuple
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from packaging.utils import canonicalize_name

from nativeship.render.templating import render_template

PAGE = "index.html"


class Link(NamedTuple):
    """A file on an index page. `sha256` is empty where the page gives none."""

    name: str
    url: str
    sha256: str


def project_of(file_name: str) -> str:
    return canonicalize_name(file_name.partition("-")[0])


def read_links(page: str, page_url: str = "") -> dict[str, Link]:
    anchors = _Anchors()
    anchors.feed(page)
    links = {}
    for href in anchors.targets:
        url, fragment = urldefrag(urljoin(page_url, href))
        name = unquote(urlsplit(url).path.rpartition("/")[2])
        algorithm, _, digest = fragment.partition("=")
        links[name] = Link(name, url, digest.lower() if algorithm == "sha256" else "")
    return links


def read_json_links(page: Mapping[str, Any], page_url: str) -> dict[str, Link]:
    links = (
        Link(file["filename"], urljoin(page_url, file["url"]), file["hashes"].get("sha256", "").lower())
        for file in page["files"]
    )
    return {link.name: link for link in links}


def index_pages(links: Iterable[Link]) -> dict[str, str]:
    """Every page of an index, by its path there."""
    projects: dict[str, list[Link]] = {}
    for link in sorted(links):
        projects.setdefault(project_of(link.name), []).append(link)
    pages = {PAGE: _page("Simple index", [Link(project, f"{project}/", "") for project in projects])}
    return pages | {f"{name}/{PAGE}": _page(f"Links for {name}", files) for name, files in projects.items()}


def _page(title: str, links: Iterable[Link]) -> str:
    return render_template("publish/index.html.j2", title=title, links=links)


class _Anchors(HTMLParser):
    """Collects the targets of a page's links."""

    def __init__(self) -> None:
        super().__init__()
        self.targets: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a" and (href := dict(attrs).get("href")):
            self.targets.append(href)
