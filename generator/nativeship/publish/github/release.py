"""One GitHub release: a draft, its assets, then publishing. It also keeps the run's record."""

import re
from collections.abc import Iterable, Iterator, Sequence

from nativeship.core.findings import Failure, Finding, listing
from nativeship.facts.load import load
from nativeship.facts.registries import Registry
from nativeship.publish.body import Body
from nativeship.publish.destination import Check, Destination, Need
from nativeship.publish.github.api import Asset, Release, Releases
from nativeship.publish.github.notes import entries_in, notes
from nativeship.publish.github.tags import SNAPSHOT, is_later, tag_of
from nativeship.publish.model import Run, State, Survey, Upload
from nativeship.publish.record import Entries

_PRERELEASE = re.compile(r"\d[._-]?(a|alpha|b|beta|m|milestone|rc|pre|preview|dev)[._-]?\d*$", re.IGNORECASE)


class GitHubRelease(Destination):
    """All its files are of one channel."""

    def __init__(self, registry: Registry, uploads: Sequence[Upload], run: Run, releases: Releases) -> None:
        super().__init__(registry, uploads, run)
        self.channel = uploads[0].file.channel
        self.name = f"{registry.name} ({self.channel})" if self.channel else registry.name
        self._releases, self._tag = releases, tag_of(run, self.channel)
        self._release: Release | None = None
        self._is_backport = False

    @property
    def address(self) -> str:
        return f"{self._releases.address}/tags/{self._tag}"

    def needs(self) -> Iterable[Need]:
        return (lambda: self._releases.credentials,)

    def checks(self) -> Iterable[Check]:
        return (self.oversized, self._too_many)

    def survey(self) -> Survey:
        release = self._look()
        assets = self._assets(release) if release else {}
        states = {upload: self._state_of(upload, assets) for upload in self.uploads}
        absent = [upload.name for upload, state in states.items() if state is State.ABSENT]
        if absent and release and release.immutable and not release.draft:
            message = f"{self.name}: the release {self._tag} is immutable, and lacks {listing(absent)}"
            advice = "publish a new version, and leave its release a draft until this has run"
            raise Failure.of("already-published", message, help=advice)
        return states

    def stage(self, missing: Sequence[Upload]) -> Survey:
        if self._ensured().draft:
            self._send_all(missing)
        return {}

    def commit(self, missing: Sequence[Upload]) -> None:
        release = self._ensured()
        if not release.draft:
            self._send_all(missing)
        self._edit(entries_in(release.body), draft=False)

    def recall(self) -> Entries:
        release = self._release or self._look()
        return entries_in(release.body) if release else {}

    def keep(self, entries: Entries) -> None:
        self._edit(entries, draft=self._ensured(entries).draft)

    @property
    def conflict_remedy(self) -> str:
        if self._release and self._release.draft:
            return f"{super().conflict_remedy}; if nothing is public yet, delete the draft `{self._tag}`"
        return super().conflict_remedy

    def _look(self) -> Release | None:
        releases = self._releases.all()
        if self.run.plan.version.snapshot:
            public = (each.tag for each in releases if not each.draft and SNAPSHOT in each.tag)
            self.refuse_if_superseded(self.snapshots_among(public))
        self._is_backport = any(is_later(each.tag, self._tag) for each in releases if not each.draft)
        # Drafts may share a tag. Every run picks the same one. A new one may not be listed yet.
        ours = (each for each in releases if each.tag == self._tag)
        self._release = min(ours, key=lambda each: (each.draft, each.id), default=self._release)
        return self._release

    def _ensured(self, entries: Entries | None = None) -> Release:
        if not self._release:
            version, commit = self.run.plan.version, self.run.manifest.commit
            title = f"{self.run.plan.spec.project.name} {version.python}"
            fields = {
                "tag_name": self._tag,
                "name": f"{title} ({self.channel})" if self.channel else title,
                "body": notes("", self.run.plan, self.channel, entries or {}),
                "draft": True,
                "prerelease": bool(_PRERELEASE.search(version.python)),
                **({"target_commitish": commit} if commit else {}),
            }
            self._release = self._releases.create(fields, lambda: bool(self._look())) or self._release
        assert self._release
        return self._release

    def _edit(self, entries: Entries, draft: bool) -> None:
        def with_notes(release: Release) -> str:
            return notes(release.body, self.run.plan, self.channel, entries)

        def is_so(now: Release | None) -> bool:
            return now is not None and (now.body, now.draft) == (with_notes(now), draft)

        release = self._ensured()
        fields: dict[str, object] = {}
        if with_notes(release) != release.body:
            # The maintainer may have edited the text while Central was validating.
            fields["body"] = with_notes(self._look() or release)
        if draft != release.draft:
            fields |= {
                "draft": draft,
                **({"make_latest": "false"} if self.channel or self._is_backport else {}),
            }
            self.note(f"publishing {self._tag}")
        if fields:
            self._release = self._releases.edit(release, fields, lambda: is_so(self._look())) or self._release

    def _assets(self, release: Release) -> dict[str, Asset]:
        return {_folded(asset.name): asset for asset in self._releases.assets(release)}

    def _state_of(self, upload: Upload, assets: dict[str, Asset]) -> State:
        asset = assets.get(_folded(upload.name))
        if not asset or not asset.whole:
            return State.ABSENT
        if asset.size != upload.size:
            return State.DIFFERENT
        sha256 = self._releases.sha256_of(asset)
        return State.of(upload, sha256) if sha256 else State.UNCOMPARED

    def _send_all(self, missing: Sequence[Upload]) -> None:
        release = self._ensured()

        def arrived(upload: Upload, assets: dict[str, Asset]) -> bool:
            """Also clears away what a failed upload left under the name."""
            if (asset := assets.get(_folded(upload.name))) and not asset.whole:
                self._releases.delete(asset)
            return self.has_arrived(upload, self._state_of(upload, assets))

        def send(upload: Upload) -> None:
            if not arrived(upload, at_start):
                body = Body(upload.path, report=self.advance)
                self._releases.upload(
                    release, upload.name, body, lambda: arrived(upload, self._assets(release))
                )

        at_start = self._assets(release) if missing else {}
        self.send_each(missing, send)

    def _too_many(self) -> Iterator[Finding]:
        if len(self.uploads) > (limit := int(load("registries")["github-limits"]["assets"])):
            message = f"{self.name}: a release takes {limit} files, and this one has {len(self.uploads)}"
            yield Finding("too-large", message, help="give some packages a `channel`, or narrow their `to`")


def _folded(name: str) -> str:
    """GitHub rewrites special characters in an asset's name."""
    return re.sub(r"[^\w-]+", ".", name, flags=re.ASCII)
