"""One GitHub release: a draft, its assets, then publishing. It also stores the publish record."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from nativeship.core.findings import Failure, Finding, listing
from nativeship.facts.load import load
from nativeship.facts.registries import Registry
from nativeship.publish import access
from nativeship.publish.body import Body
from nativeship.publish.destination import Check, Destination, Need
from nativeship.publish.github import notes
from nativeship.publish.github.api import Release, Releases
from nativeship.publish.github.assets import Assets, asset_digests
from nativeship.publish.github.tags import SNAPSHOT, is_later, is_prerelease, tag_of
from nativeship.publish.history import History
from nativeship.publish.model import Run, State, Survey, Upload
from nativeship.publish.record import Entries


class GitHubRelease(Destination):
    """The release of one channel."""

    def __init__(self, registry: Registry, uploads: Sequence[Upload], run: Run, releases: Releases) -> None:
        super().__init__(registry, uploads, run)
        self.channel = uploads[0].file.channel
        self.name = f"{registry.name} ({self.channel})" if self.channel else registry.name
        self._releases, self._tag = releases, tag_of(run, self.channel)
        self._owner = f"{run.plan.spec.project.name}/{registry.name}"
        self._release: Release | None = None

    @property
    def address(self) -> str:
        return f"{self._releases.address}/tags/{self._tag}"

    def needs(self) -> Iterable[Need]:
        return (lambda: self._releases.credentials,)

    def checks(self) -> Iterable[Check]:
        return (self.oversized, self._too_many)

    def survey(self) -> Survey:
        if self.run.plan.version.snapshot:
            history = History(self.run)
            public = (each.tag for each in self._recent if not each.draft and SNAPSHOT in each.tag)
            history.refuse_if_superseded(self.name, history.snapshots_among(public))
        if not (release := self._refresh()):
            return dict.fromkeys(self.uploads, State.ABSENT)
        assets = self._assets(release)
        if names := listing(asset.name for asset in assets.unaccounted()):
            message = f"{self.name}: the draft `{self._tag}` has {names}, which an earlier run may have left"
            advice = "delete all files, the table and the comment that nativeship put in the draft; run again"
            raise Failure.of("leftover", message, help=advice)
        states = {upload: assets.state_of(upload) for upload in self.uploads}
        absent = [upload.name for upload, state in states.items() if state is State.ABSENT]
        if absent and release.immutable and not release.draft:
            message = f"{self.name}: the release {self._tag} is immutable, and lacks {listing(absent)}"
            advice = "publish a new version, and leave its release a draft until this has run"
            raise Failure.of("already-published", message, help=advice)
        return states

    def stage(self, missing: Sequence[Upload]) -> Survey:
        if self._release and self._refreshed().draft:
            # In this order, the comment lists every file of ours wherever the run is cut off.
            for asset in self._assets(self._refreshed()).leftovers():
                self._releases.delete(asset)
                self.note(f"deleted {asset.name}, which an earlier run left in the draft")
            # Sending the target again shows, while nothing is public, whether GitHub still accepts it.
            self._edit(self._target_fields(), restage=True)
        if self._ensure().draft:
            self._send_all(missing)
        return {}

    def commit(self, missing: Sequence[Upload]) -> None:
        if not self._ensure().draft:
            self._send_all(missing)
            self._edit({})
            return
        is_latest = not (self.channel or self._is_backport())
        self.note(f"publishing {self._tag}")
        self._edit(
            {"draft": False, **self._target_fields(), **({} if is_latest else {"make_latest": "false"})}
        )

    def load(self) -> Entries:
        release = self._release or self._refresh()
        comment = notes.read_comment(release.body) if release else None
        return comment.entries if comment else {}

    def save(self, entries: Entries) -> None:
        if self._ensure(entries).draft and self.load() == entries:
            return
        self._edit(self._target_fields(), entries)

    @property
    def conflict_remedy(self) -> str:
        if self._release and self._release.draft:
            return (
                f"{super().conflict_remedy}; if nothing is public yet, delete it from the draft `{self._tag}`"
            )
        return super().conflict_remedy

    @cached_property
    def _recent(self) -> list[Release]:
        return self._releases.recent()

    def _refresh(self) -> Release | None:
        """Looks the release up again: the maintainer may edit it at any time."""
        known = self._release
        found = self._releases.by_id(known.id) if known else self._releases.by_tag(self._tag)
        if not found:
            self._recent = self._releases.recent()
            # Drafts may share a tag, and every run must pick the same one. A new one may not be listed yet.
            ours = (each for each in self._recent if each.tag == self._tag)
            found = min(ours, key=lambda each: (each.draft, each.id), default=known)
        self._release = found
        return found

    def _refreshed(self) -> Release:
        release = self._refresh()
        assert release
        return release

    def _is_backport(self) -> bool:
        if self.run.plan.version.snapshot:
            return False
        others = filter(None, [*self._recent, self._releases.latest()])
        return any(is_later(each.tag, self._tag) for each in others if not each.draft)

    @cached_property
    def _tag_exists(self) -> bool:
        return access.environment("GITHUB_REF") == f"refs/tags/{self._tag}" or self._releases.has_tag(
            self._tag
        )

    def _target_fields(self) -> dict[str, object]:
        """Names the commit to tag only if the tag does not exist.

        GitHub refuses to create or edit a release whose target has other workflows than the default branch,
        unless the token may edit workflows, which a workflow's own token never may. See "Create a release"
        in https://docs.github.com/en/rest/releases/releases
        """
        release = self._release
        if release and not release.draft:
            return {}
        if not self._tag_exists:
            target = self.run.manifest.commit
        elif release and release.target and release.target != self._releases.default_branch:
            target = self._releases.default_branch
        else:
            target = ""
        return {"target_commitish": target} if target else {}

    def _ensure(self, entries: Entries | None = None) -> Release:
        """The release, which is created as a draft if there is none."""
        if not self._release:
            version = self.run.plan.version.python
            title = f"{self.run.plan.spec.project.name} {version}"
            fields = {
                "tag_name": self._tag,
                "name": f"{title} ({self.channel})" if self.channel else title,
                "body": self._text("", entries),
                "draft": True,
                "prerelease": is_prerelease(version),
                **self._target_fields(),
            }
            self._release = self._releases.create(fields, lambda: bool(self._refresh())) or self._release
        assert self._release
        return self._release

    def _text(self, body: str, entries: Entries | None, restage: bool = False) -> str:
        """The text with our table and comment. Only `restage` replaces an earlier run's table and files."""
        found = notes.read_comment(body)
        comment = found or notes.Comment({}, {})
        staged, earlier = dict(comment.staged), comment.staged.get(self._owner)
        if restage or not earlier:
            table = notes.table_of(self.run.plan, self.channel)
            # A comment that lists no files follows a table that we cannot identify.
            body = body if found and not staged else notes.with_table(body, table, earlier)
            staged[self._owner] = notes.Staged(
                asset_digests(self.uploads), notes.short_digest(table), len(table)
            )
        wanted = notes.Comment(comment.entries if entries is None else entries, staged)
        return body if wanted == found else notes.with_comment(body, wanted)

    def _edit(self, fields: dict[str, object], entries: Entries | None = None, restage: bool = False) -> None:
        def is_applied() -> bool:
            now = self._refreshed()
            has_target = now.target == fields.get("target_commitish", now.target)
            has_text = now.body == self._text(now.body, entries, restage)
            return has_target and has_text and now.draft == fields.get("draft", now.draft)

        release = self._ensure()
        if self._text(release.body, entries, restage) != release.body:
            fields = {**fields, "body": self._text(self._refreshed().body, entries, restage)}
        if fields:
            # An edit that changes nothing is a test of the target, so a refusal of it must not be overlooked.
            is_test = fields == {"target_commitish": release.target}
            edited = self._releases.edit(release, fields, lambda: not is_test and is_applied())
            self._release = edited or self._release

    def _assets(self, release: Release) -> Assets:
        return Assets(self._releases, release, self._owner, self.uploads)

    def _send_all(self, missing: Sequence[Upload]) -> None:
        if not missing:
            return
        release = self._ensure()
        at_start = self._assets(release)

        def arrived(upload: Upload, assets: Assets) -> bool:
            """Also deletes what a failed upload left under the name."""
            if (asset := assets.named(upload)) and not asset.whole:
                self._releases.delete(asset)
            return self.has_arrived(upload, assets.state_of(upload))

        def send(upload: Upload) -> None:
            if not arrived(upload, at_start):
                body = Body(upload.path, report=self.advance)
                self._releases.upload(
                    release, upload.name, body, lambda: arrived(upload, self._assets(release))
                )

        self.send_each(missing, send)

    def _too_many(self) -> Iterator[Finding]:
        if len(self.uploads) > (limit := int(load("registries")["github-limits"]["assets"])):
            message = f"{self.name}: a release takes {limit} files, and this one has {len(self.uploads)}"
            yield Finding("too-large", message, help="give some packages a `channel`, or narrow their `to`")
