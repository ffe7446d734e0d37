"""The interface that every type of registry implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence

from nativeship.core.findings import Failure, Finding, listing
from nativeship.facts.registries import Registry
from nativeship.publish.model import MEBIBYTE, Run, State, Survey, Upload
from nativeship.publish.pacing import in_parallel

Need = Callable[[], object]
Check = Callable[[], Iterable[Finding]]


class Destination(ABC):
    """A registry with the files that go to it.

    A run calls each step on all destinations before the next step, in the order below. Every step must
    be safe to repeat after the process has died anywhere. `missing` is what `survey` did not find.
    """

    replaces = False
    """Whether it is a folder of ours, which is rewritten whatever it held."""
    read_back_advice = "run this again"
    """What to do when it does not serve a file that it accepted."""

    def __init__(self, registry: Registry, uploads: Sequence[Upload], run: Run) -> None:
        self.registry, self.uploads, self.run = registry, tuple(uploads), run
        self.name: str = registry.name

    @property
    @abstractmethod
    def address(self) -> str:
        """Where the files go. Raises `Failure` if that cannot be told."""

    def needs(self) -> Iterable[Need]:
        """Functions that get credentials or signatures. If one raises `Failure`, the others still run."""
        return ()

    def checks(self) -> Iterable[Check]:
        """Checks that run before anything is sent. These too may raise `Failure`."""
        return ()

    @abstractmethod
    def survey(self) -> Survey:
        """Ask which of the files it has. This runs before the first upload, and again to read back."""

    def authorize(self, missing: Sequence[Upload]) -> None:  # noqa: B027
        """Get the permissions that leave a public trace. Dry runs and staged runs skip this step."""

    def stage(self, missing: Sequence[Upload]) -> Survey:
        """Send what stays private until `commit`. Gives a new survey if the first proved wrong."""
        return {}

    def upload(self, missing: Sequence[Upload]) -> None:  # noqa: B027
        """Send what is public as soon as it arrives."""

    def commit(self, missing: Sequence[Upload]) -> None:  # noqa: B027
        """Make the rest public."""

    def lags(self, served: Survey) -> bool:
        """Whether it does not yet serve something that it accepted."""
        return State.ABSENT in served.values()

    def read_back_problems(self, served: Survey) -> Iterator[Finding]:
        if names := _names_in(served, State.ABSENT):
            message = f"{self.name} accepted {names}, and does not serve it"
            yield Finding("read-back", message, help=self.read_back_advice)
        if names := _names_in(served, State.DIFFERENT):
            advice = "look at what it serves, and publish a new version if that is damaged"
            yield Finding("read-back", f"{self.name} serves other bytes as {names}", help=advice)
        if names := _names_in(served, State.UNCOMPARED):
            message = f"{self.name} lists {names}, and gives no way to compare the bytes"
            yield Finding("read-back", message, help=self.read_back_advice)

    @property
    def remark(self) -> str:
        """A line for the report of a dry run."""
        return ""

    def note(self, message: str) -> None:
        self.run.progress.note(self.name, message)

    def advance(self, size: int) -> None:
        self.run.progress.advance(self.name, size)

    def send_each(self, uploads: Sequence[Upload], send: Callable[[Upload], None]) -> None:
        """Sends the smallest file of each project first, and then the others.

        Some servers fail when two requests create the same project at once.
        """

        def send_and_note(upload: Upload) -> None:
            send(upload)
            self.note(f"sent {upload.name}")

        if uploads:
            self.run.progress.expect(self.name, sum(upload.size for upload in uploads))
        largest_first = sorted(uploads, key=lambda upload: -upload.size)
        smallest = {each.file.coordinate or each.file.distribution: each for each in largest_first}.values()
        for batch in (smallest, [each for each in largest_first if each not in smallest]):
            in_parallel(send_and_note, batch, self.registry.parallel)

    def has_arrived(self, upload: Upload, state: State) -> bool:
        """Whether a failed upload arrived after all. Raises `Failure` if the name has other bytes."""
        if state is State.DIFFERENT:
            raise Failure(self.conflict([upload]))
        return state in (State.SAME, State.UNCOMPARED)

    def conflicts_in(self, survey: Survey) -> list[Finding]:
        different = [upload for upload, state in survey.items() if state is State.DIFFERENT]
        findings = [self.conflict(different)] if different else []
        if names := _names_in(survey, State.UNCOMPARED):
            message = f"{self.name} already has {names}, and nothing shows that they are these files"
            advice = (
                "publish a new version, or give the registry a `read-url` that serves the files; "
                "if you know that they are the same, name only the other registries with `--to`"
            )
            findings.append(Finding("already-published", message, help=advice))
        return findings

    def conflict(self, uploads: Sequence[Upload]) -> Finding:
        message = f"{self.name} already has other bytes as {listing(upload.name for upload in uploads)}"
        return Finding("already-published", message, help=self.conflict_remedy)

    @property
    def conflict_remedy(self) -> str:
        another = "a new commit" if self.run.plan.version.snapshot else "a new version"
        return f"finish with the packages of the run that began this one, or publish {another}"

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


def _names_in(survey: Survey, state: State) -> str:
    return listing(upload.name for upload in survey if survey[upload] is state)
