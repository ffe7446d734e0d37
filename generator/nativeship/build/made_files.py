"""Tell which files a build wrote into the checkout. No other untracked file may ship with a release."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from nativeship.checkout.content import content_of
from nativeship.checkout.state import Checkout, is_new_checkout, with_parents
from nativeship.core.findings import Finding, listing
from nativeship.model.variant import Variant


class UntrackedFiles:
    """The untracked files of a checkout, as they were when a build started."""

    def __init__(self, root: Path, checkout: Checkout | None) -> None:
        self._root, self._checkout = root, checkout
        self._before = self._times()

    def made(self, earlier: Mapping[str, str], written: Collection[str] | None) -> dict[str, str]:
        """The SHA-256 of each file that this build made, and of each `earlier` one that is unchanged.

        `written` has the paths that the build was seen to write, and is None if it was not watched.
        """
        touched = {name for name, time in self._times().items() if self._before.get(name) != time}
        if written is not None:
            touched = {name for name in touched if any(each in written for each in with_parents(name))}
        elif self._checkout:
            # A file that was there before, and that git does not ignore, is more likely work in progress.
            touched -= (self._before.keys() - earlier.keys()) & self._checkout.untracked
        digests = {name: content_of(self._root / name) for name in touched | earlier.keys()}
        return {
            name: sha256 for name, sha256 in digests.items() if name in touched or sha256 == earlier[name]
        }

    def _times(self) -> dict[str, int]:
        times = {}
        for name in self._checkout.others() if self._checkout else ():
            with suppress(FileNotFoundError):
                times[name] = (self._root / name).lstat().st_mtime_ns
        return times


def edited_warning(variant: Variant, names: Sequence[str]) -> Iterator[Finding]:
    """In the workflow each job has its own checkout, so there it does no harm."""
    if names and not is_new_checkout():
        message = f"{listing(names)}, which git tracks, changed during the build of {variant.id}"
        advice = (
            "if the build itself does that, turn it off in the project's options, or undo it with"
            " `git restore` before `nativeship package`. CI is not affected"
        )
        yield Finding("edited-checkout", message, help=advice, severity="warning")
