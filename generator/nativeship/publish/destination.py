"""What every type of registry does for a run."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from packaging.version import InvalidVersion, Version

from nativeship.core.findings import Failure, Finding, listing
from nativeship.facts.registries import Registry
from nativeship.publish.model import MEBIBYTE, Run, State, Survey, Upload
from nativeship.publish.pacing import in_parallel

Need = Callable[[], object]
Check = Callable[[], Iterable[Finding]]
_GRACE_SECONDS = 0.03


def _quick_seconds(upload: Upload) -> float:
    """What a server next door takes: 10 ms and a gigabit link's time. A large file is never quick."""
    return min(0.01 + upload.size / 100e6, 0.2)


class Destination(ABC):
    """A registry with the files that go to it.

    A run calls each step on all destinations before the next step, in the order below. Every step must
    be safe to repeat after the process has died anywhere. `missing` is what `survey` did not find.
    """

    replaces = False
    """Whether it is a folder of ours, which is written anew whatever it held."""

    def __init__(self, registry: Registry, uploads: Sequence[Upload], run: Run) -> None:
        self.registry, self.uploads, self.run = registry, tuple(uploads), run
        self.name: str = registry.name

    @property
    @abstractmethod
    def address(self) -> str:
        """Where the files go. Raises `Failure` if that cannot be told."""

    def needs(self) -> Iterable[Need]:
        """Each gets a credential or a signature. It may raise `Failure`, and the others still run."""
        return ()

    def checks(self) -> Iterable[Check]:
        """What else can be known without a survey. These too may raise `Failure`."""
        return ()

    @abstractmethod
    def survey(self) -> Survey:
        """Ask what it has. This is both the look before the first byte and the reading back."""

    def stage(self, missing: Sequence[Upload]) -> Survey:
        """Send what stays private until `commit`. Gives what that showed, if it corrects the survey."""
        return {}

    def upload(self, missing: Sequence[Upload]) -> None:  # noqa: B027
        """Send what is public as soon as it arrives."""

    def commit(self, missing: Sequence[Upload]) -> None:  # noqa: B027
        """Make the rest public."""

    def lags(self, served: Survey) -> bool:
        """Whether it has yet to serve something that it took."""
        return State.ABSENT in served.values()

    def doubts(self, served: Survey) -> Iterator[Finding]:
        """What reading back found."""

        def having(*states: State) -> str:
            return listing(upload.name for upload, state in served.items() if state in states)

        name = self.name
        if names := having(State.ABSENT):
            yield Finding("read-back", f"{name} took {names}, and does not serve it", help="run this again")
        if names := having(State.DIFFERENT):
            advice = "look at what it serves, and publish a new version if that is damaged"
            yield Finding("read-back", f"{name} serves other bytes as {names}", help=advice)
        if names := having(State.UNCOMPARED, State.UNKNOWN):
            advice = "an index or a Portal that serves its files elsewhere can be given a `read-url`"
            yield Finding(
                "read-back", f"{name} gives no way to compare {names}", help=advice, severity="warning"
            )

    @property
    def remark(self) -> str:
        """What else a maintainer would want to read about this delivery."""
        return ""

    def note(self, message: str) -> None:
        self.run.progress.note(self.name, message)

    def advance(self, size: int) -> None:
        self.run.progress.advance(self.name, size)

    def send_each(self, uploads: Sequence[Upload], send: Callable[[Upload], None]) -> None:
        """One at a time from the smallest up for as long as that is quick, then the rest at once.

        Servers stumble when two requests create one project, so the first goes alone. After it, sending
        many at once hides waiting. Where there is none to hide, they only fight over the server's locks.
        """

        def send_and_note(upload: Upload) -> None:
            send(upload)
            self.note(f"sent {upload.name}")

        pending = sorted(uploads, key=lambda upload: -upload.size)
        if pending:
            self.run.progress.expect(self.name, sum(upload.size for upload in pending))
        deadline = time.monotonic() + _GRACE_SECONDS
        while pending:
            send_and_note(smallest := pending.pop())
            deadline += _quick_seconds(smallest)
            if time.monotonic() > deadline:
                break
        in_parallel(send_and_note, pending, self.registry.parallel)

    def has_arrived(self, upload: Upload, state: State) -> bool:
        """For asking after a failed request. Raises `Failure` if other bytes have taken the name."""
        if state is State.DIFFERENT:
            raise Failure(self.conflict([upload]))
        return state in (State.SAME, State.UNCOMPARED)

    def conflicts_in(self, survey: Survey) -> list[Finding]:
        different = [upload for upload, state in survey.items() if state is State.DIFFERENT]
        return [self.conflict(different)] if different else []

    def conflict(self, uploads: Sequence[Upload]) -> Finding:
        message = f"{self.name} already has other bytes as {listing(upload.name for upload in uploads)}"
        return Finding("already-published", message, help=self.conflict_remedy)

    @property
    def conflict_remedy(self) -> str:
        another = "a new commit" if self.run.plan.version.snapshot else "a new version"
        return f"finish with the packages of the run that began this one, or publish {another}"

    def snapshots_among(self, names: Iterable[str]) -> list[int]:
        """The commit counts of this version's snapshots, from names that hold Python's form of it."""
        stem = self.run.plan.version.python.rpartition(".dev")[0]
        with suppress(InvalidVersion):
            stem = f"(?:{re.escape(stem)}|{re.escape(str(Version(stem)))})"
        return [int(found[1]) for name in names if (found := re.search(rf"-{stem}\.dev(\d+)", name))]

    def refuse_if_superseded(self, commit_counts: Iterable[int]) -> None:
        ours, newest = self.run.manifest.commit_count, max(commit_counts, default=0)
        if 0 < ours < newest:
            message = f"{self.name} has a newer snapshot: it is of commit number {newest}, and this is {ours}"
            raise Failure.of("superseded", message, help="leave it at that, or publish the latest commit")

    def sizes(self) -> Iterable[tuple[str, int]]:
        """The name and size of each thing that it is sent."""
        return ((upload.name, upload.size) for upload in self.uploads)

    def oversized(self, usual_limit_applies: bool = True) -> Iterator[Finding]:
        limit = self.registry.size_limit or (self.registry.usual_size_limit if usual_limit_applies else 0)
        for name, size in self.sizes():
            if limit and size > limit * MEBIBYTE:
                message = f"{self.name}: {name} is {size / MEBIBYTE:.1f} MiB, over the limit of {limit} MiB"
                advice = (
                    "send that package elsewhere with its `to`; if your limit is higher, "
                    f"state it in `publish.size-limits.{self.registry.name}`"
                )
                yield Finding("too-large", message, help=advice)
