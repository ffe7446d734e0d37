"""Static Python indexes for GitHub Pages. They link to the assets of all releases, so they need no state."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from nativeship.core.files import write_atomically
from nativeship.facts.registries import Registry
from nativeship.model.plan import Plan
from nativeship.plan.publications import PAGES_DIR
from nativeship.publish.destination import Destination
from nativeship.publish.github.api import Releases
from nativeship.publish.github.tags import channel_of
from nativeship.publish.model import Progress, Run, State, Survey, Upload
from nativeship.publish.pacing import polling
from nativeship.publish.python.simple import PAGE, Link, index_pages, project_of, read_links
from nativeship.publish.python.variants import VARIANTS_SUFFIX, release_stem

_SDIST = r"[^-]+-\d[^-]*\.tar\.gz"


def write_site(plan: Plan, root: Path) -> None:
    """Writes the whole site from the repository's public releases. It needs no packages."""
    _write_site(plan, root, Releases(plan.registries["github"], plan, Progress()))


class Pages(Destination):
    """The site in `dist/pages/`, which a workflow then deploys."""

    replaces = True

    def __init__(self, registry: Registry, uploads: Sequence[Upload], run: Run, releases: Releases) -> None:
        super().__init__(registry, uploads, run)
        self._releases = releases

    @property
    def address(self) -> str:
        return PAGES_DIR

    def commit(self, missing: Sequence[Upload]) -> None:
        for _ in polling(self.run.wait):
            _write_site(self.run.plan, self.run.root, self._releases, {each.name for each in self.uploads})
            if State.ABSENT not in self.survey().values():
                return

    def survey(self) -> Survey:
        return {upload: State.of(upload, self._listed_sha256(upload)) for upload in self.uploads}

    def _listed_sha256(self, upload: Upload) -> str | None:
        index = self.run.root / PAGES_DIR / self.run.plan.spec.publish.pages.folder_of(upload.file.channel)
        page = index / project_of(upload.name) / PAGE
        link = read_links(page.read_text("utf-8")).get(upload.name) if page.exists() else None
        return link.sha256 if link else None


def _write_site(plan: Plan, root: Path, releases: Releases, to_verify: Collection[str] = ()) -> None:
    """An asset for which GitHub gives no digest is listed without one, unless it is in `to_verify`."""
    publish = plan.spec.publish
    to_pages = (file.name for file in plan.files if file.goes_to(plan.registries["pages"]))
    with_sdist = {project_of(name) for name in to_pages if name.endswith(".tar.gz")}
    indexes: dict[str, dict[str, Link]] = {}
    for release in (each for each in releases.all() if not each.draft):
        folder = publish.pages.folder_of(channel_of(release.tag, publish.channel_tag))
        wheels = {asset.name for asset in release.assets if asset.name.endswith(".whl")}
        listed = wheels | {
            release_stem(name) + end for name in wheels for end in (".tar.gz", VARIANTS_SUFFIX)
        }
        for asset in release.assets:
            is_sdist = re.fullmatch(_SDIST, asset.name) and project_of(asset.name) in with_sdist
            if asset.whole and (asset.name in listed or is_sdist):
                sha256 = releases.sha256_of(asset) if asset.name in to_verify else asset.sha256
                links = indexes.setdefault(folder, {})
                links.setdefault(asset.name, Link(asset.name, asset.download_url, sha256))
    for folder, links in indexes.items():
        for name, page in index_pages(links.values()).items():
            write_atomically(root / PAGES_DIR / folder / name, page)
