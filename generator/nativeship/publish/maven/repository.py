"""A Maven repository that takes one PUT for each file.

A version appears when its POM and metadata do, so those are sent last.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from urllib.parse import quote

from nativeship.core.findings import Finding, Severity
from nativeship.facts.registries import Registry
from nativeship.model.files import Coordinate
from nativeship.publish import access, signing
from nativeship.publish.body import Body
from nativeship.publish.client import NOT_FOUND, NOT_OFFERED, TRANSIENT, Client
from nativeship.publish.destination import Check, Destination, Need
from nativeship.publish.github.address import github_repository
from nativeship.publish.maven.layout import METADATA, by_coordinate, checksums_of, metadata_path, path_of
from nativeship.publish.maven.metadata import versions_in, with_version
from nativeship.publish.maven.pom_rules import pom_problems
from nativeship.publish.model import Run, State, Survey, Upload
from nativeship.publish.pacing import in_parallel, meanwhile

_GITHUB_PACKAGES = "https://maven.pkg.github.com"
_UNCACHED = {"Cache-Control": "no-cache"}
"""Merging into a stale copy of the metadata would lose versions."""


class MavenRepository(Destination):
    """Takes releases, and signs them if there is a key."""

    transient = TRANSIENT

    def __init__(self, registry: Registry, uploads: Sequence[Upload], run: Run) -> None:
        super().__init__(registry, uploads, run)
        # Learnt from the first file. A server that does spares us two requests in three.
        self._makes_checksums: bool | None = None
        self._refuses_reads = False
        self._lagging: dict[str, bytes | None] = {}

    @cached_property
    def address(self) -> str:
        if self.registry.url:
            return access.address(self.registry, self.registry.url).rstrip("/")
        owner, name = github_repository(self.registry, self.run).split("/")
        return f"{_GITHUB_PACKAGES}/{owner.lower()}/{name}"

    @cached_property
    def credentials(self) -> access.Credentials:
        return access.login(self.registry)

    @cached_property
    def client(self) -> Client:
        return Client(self.name, self.address, lambda: self.credentials, self.note, _UNCACHED, self.transient)

    @property
    def version(self) -> str:
        return self.run.plan.version.maven

    def needs(self) -> Iterable[Need]:
        return (lambda: self.credentials, lambda: self._signatures)

    def checks(self) -> Iterable[Check]:
        return (lambda: pom_problems(self.uploads, self.version), self.oversized, self._refused_names)

    def survey(self) -> Survey:
        with meanwhile(self._require_mergeable_metadata):
            states = in_parallel(self.state_of, self.uploads, self.registry.parallel)
        return dict(zip(self.uploads, states, strict=True))

    def upload(self, missing: Sequence[Upload]) -> None:
        self.send_each([each for each in missing if each.file.kind != "pom"], self._send)
        present = [each for each in self.uploads if each not in missing]
        in_parallel(self._complete, present, self.registry.parallel)

    def commit(self, missing: Sequence[Upload]) -> None:
        self.send_each([each for each in missing if each.file.kind == "pom"], self._send)
        in_parallel(self.announce, by_coordinate(self.uploads))

    def announce(self, coordinate: Coordinate) -> None:
        path = metadata_path(coordinate)
        served = self.read(path)
        if not self._refuses_reads:
            self.put_metadata(path, served, with_version(served, self.url_of(path), coordinate, self.version))

    def lags(self, served: Survey) -> bool:
        self._lagging = {path: old for path, old in self._lagging.items() if self.read(path) == old}
        return bool(self._lagging) or super().lags(served)

    def doubts(self, served: Survey) -> Iterator[Finding]:
        yield from super().doubts(served)
        if self._refuses_reads:
            message = f"{self.name} cannot be read, so {self.version} was not added to its list of versions"
            advice = "writing that list would lose the others; an exact version resolves without it"
            yield Finding("read-back", message, help=advice, severity="warning")
        for path in self._lagging:
            # Only a snapshot cannot be resolved without its metadata.
            severity: Severity = "error" if f"/{self.version}/" in path else "warning"
            message = f"{self.name} took a new {path}, and does not serve it"
            yield Finding("read-back", message, help="run this again later", severity=severity)

    def path_of(self, upload: Upload) -> str:
        return path_of(upload, self.version)

    def state_of(self, upload: Upload) -> State:
        path = self.path_of(upload)
        # A digest that the server made of what it stored says as much as a download.
        if self._makes_checksums and self._serves(f"{path}.sha256", upload.sha256.encode()):
            return State.SAME
        reply = self.client.download(self.url_of(path))
        if reply.status in NOT_OFFERED:
            return State.UNKNOWN
        return State.of(upload, reply.sha256 if reply.ok else None)

    def url_of(self, path: str) -> str:
        return f"{self.address}/{quote(path)}"

    def read(self, path: str) -> bytes | None:
        reply = self.client.get(self.url_of(path), expect=NOT_FOUND | NOT_OFFERED)
        self._refuses_reads |= reply.status in NOT_OFFERED and path.endswith(METADATA)
        return reply.content if reply.ok else None

    def put_metadata(self, path: str, before: bytes | None, wanted: bytes) -> None:
        """The checksums are those of what is served in the end: the server or another run may rewrite it."""
        if before != wanted:
            self._put(path, wanted)
        elif self._makes_checksums:
            return
        checksummed = None
        for _ in range(3):
            served = self.read(path)
            # The copy from before may come from a cache, so it says nothing of what is stored.
            stored = wanted if served is None or served == before else served
            if stored == checksummed:
                break
            in_parallel(lambda each: self._mend(*each), checksums_of(path, stored).items())
            checksummed = stored
        if served == before and before != wanted and not self._refuses_reads:
            self._lagging[path] = before

    def _require_mergeable_metadata(self) -> None:
        paths = map(metadata_path, by_coordinate(self.uploads))
        in_parallel(lambda path: versions_in(self.read(path), self.url_of(path)), paths)

    def _send(self, upload: Upload) -> None:
        path = self.path_of(upload)
        body = Body(upload.path, report=self.advance)
        self.client.change(
            "PUT", self.url_of(path), body, lambda: self.has_arrived(upload, self.state_of(upload))
        )
        if not self._makes_checksums:
            self._add_checksums(checksums_of(path, upload.path))
        self._add_signature(upload)

    def _add_checksums(self, checksums: Mapping[str, bytes]) -> None:
        if self._makes_checksums is None:
            self._makes_checksums = all(self._serves(name, content) for name, content in checksums.items())
        if not self._makes_checksums:
            for name, content in checksums.items():
                self._put(name, content)

    def _complete(self, upload: Upload) -> None:
        """An earlier run may have died between a file and its companions."""
        for name, content in checksums_of(self.path_of(upload), upload.path).items():
            self._mend(name, content)
        self._add_signature(upload)

    def _add_signature(self, upload: Upload) -> None:
        # Signatures differ from run to run, and any one of them will do.
        path = f"{self.path_of(upload)}.asc"
        if self._signatures and self.read(path) is None:
            self._put(path, self._signatures[upload])

    def _mend(self, path: str, content: bytes) -> None:
        if not self._serves(path, content):
            self._put(path, content)

    def _put(self, path: str, content: bytes) -> None:
        self.client.change("PUT", self.url_of(path), Body(content), partial(self._serves, path, content))

    def _serves(self, path: str, content: bytes) -> bool:
        return (self.read(path) or b"").strip() == content.strip()

    @cached_property
    def _signatures(self) -> dict[Upload, bytes]:
        return signing.sign(self.uploads) if signing.has_key() and not self.run.plan.version.snapshot else {}

    def _refused_names(self) -> Iterator[Finding]:
        for coordinate in by_coordinate(self.uploads):
            if self.registry.uses_github_token and coordinate.artifact != coordinate.artifact.lower():
                message = f"{self.name} refuses `{coordinate}`, whose artifact has capital letters"
                yield Finding("pom", message, help="write the package's `coordinates` in lower case")
