"""The files of a release: which are ours, which an earlier run left, and which the maintainer added."""

import re
from collections.abc import Sequence

from nativeship.publish.github.api import Asset, Release, Releases
from nativeship.publish.github.notes import read_comment, short_digest
from nativeship.publish.model import State, Upload


def asset_digests(uploads: Sequence[Upload]) -> dict[str, str]:
    """The form in which the release's comment lists files."""
    return {_key(upload.name): short_digest(upload.sha256) for upload in uploads}


class Assets:
    """A release's assets at one moment. `owner` is our key in its comment."""

    def __init__(self, releases: Releases, release: Release, owner: str, uploads: Sequence[Upload]) -> None:
        self._releases, self._is_draft, self._owner = releases, release.draft, owner
        self._by_key = {_key(asset.name): asset for asset in releases.assets(release)}
        self._comment = read_comment(release.body)
        self._wanted = asset_digests(uploads)

    def named(self, upload: Upload) -> Asset | None:
        return self._by_key.get(_key(upload.name))

    def state_of(self, upload: Upload) -> State:
        asset = self.named(upload)
        if not asset or not asset.whole or self._is_leftover(asset):
            return State.ABSENT
        if asset.size != upload.size:
            return State.DIFFERENT
        sha256 = self._releases.sha256_of(asset)
        return State.of(upload, sha256) if sha256 else State.UNCOMPARED

    def leftovers(self) -> list[Asset]:
        """What an earlier run put in the draft, and this run would not."""
        return list(filter(self._is_leftover, self._by_key.values()))

    def unaccounted(self) -> list[Asset]:
        """The draft's other files, if an earlier run has been there and its list of files is missing."""
        has_earlier_run = self._comment or self._wanted.keys() & self._by_key.keys()
        if not self._is_draft or not has_earlier_run or (self._comment and self._comment.staged):
            return []
        return [asset for key, asset in self._by_key.items() if key not in self._wanted]

    def _is_leftover(self, asset: Asset) -> bool:
        staged = self._comment.staged.get(self._owner) if self._comment and self._is_draft else None
        listed = staged.assets.get(_key(asset.name)) if staged else None
        if listed is None or listed == self._wanted.get(_key(asset.name)):
            return False
        # Other bytes under a listed name are the maintainer's.
        return not asset.whole or short_digest(self._releases.sha256_of(asset)) == listed


def _key(name: str) -> str:
    """Equal for a file's name and its asset's: GitHub rewrites special characters."""
    return short_digest(re.sub(r"[^\w-]+", ".", name, flags=re.ASCII))
