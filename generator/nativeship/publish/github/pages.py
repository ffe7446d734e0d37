"""A static index for GitHub Pages. It links to the assets of all releases, so it needs no state."""

from collections.abc import Sequence

from nativeship.core.files import write_atomically
from nativeship.facts.registries import Registry
from nativeship.plan.publications import PAGES_DIR
from nativeship.publish.destination import Destination
from nativeship.publish.github.api import Releases
from nativeship.publish.github.tags import channel_of
from nativeship.publish.model import Run, State, Survey, Upload
from nativeship.publish.pacing import polling
from nativeship.publish.python.simple import PAGE, Link, index_folder, index_pages, project_of, read_links


class Pages(Destination):
    """Writes the site, which the workflow then deploys."""

    replaces = True

    def __init__(self, registry: Registry, uploads: Sequence[Upload], run: Run, releases: Releases) -> None:
        super().__init__(registry, uploads, run)
        self._releases, self._site = releases, run.root / PAGES_DIR

    @property
    def address(self) -> str:
        return PAGES_DIR

    def commit(self, missing: Sequence[Upload]) -> None:
        for _ in polling(self.run.wait):
            for channel, links in self._links().items():
                for name, page in index_pages(links.values()).items():
                    write_atomically(self._site / index_folder(channel) / name, page)
            if State.ABSENT not in self.survey().values():
                return

    def survey(self) -> Survey:
        return {upload: State.of(upload, self._listed_sha256(upload)) for upload in self.uploads}

    def _links(self) -> dict[str, dict[str, Link]]:
        channels: dict[str, dict[str, Link]] = {}
        for release in self._releases.all():
            wheels = [asset.name for asset in release.assets if asset.name.endswith(".whl")]
            sdists = {"-".join(name.split("-")[:2]) + ".tar.gz" for name in wheels}
            for asset in () if release.draft else release.assets:
                if asset.whole and asset.name in {*wheels, *sdists}:
                    link = Link(asset.name, asset.download_url, self._releases.sha256_of(asset))
                    channels.setdefault(channel_of(release.tag), {}).setdefault(asset.name, link)
        return channels

    def _listed_sha256(self, upload: Upload) -> str | None:
        page = self._site / index_folder(upload.file.channel) / project_of(upload.name) / PAGE
        link = read_links(page.read_text("utf-8")).get(upload.name) if page.exists() else None
        return link.sha256 if link else None
