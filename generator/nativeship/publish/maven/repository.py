"""A Maven repository that takes one PUT for each file.

A version appears when its POM and metadata do, so those are sent last.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from types import MappingProxyType
from urllib.parse import quote

from nativeship.core.findings import Failure, Finding, Severity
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
from nativeship.publish.pacing import in_background, in_parallel

_GITHUB_PACKAGES = "https://maven.pkg.github.com"
_UNCACHED = {"Cache-Control": "no-cache"}
"""Merging into a stale copy of the metadata would lose versions."""


class MavenRepository(Destination):
    """A repository for releases. They are signed if there is a key."""

    transient = TRANSIENT
    write_advice: Mapping[int, str] = MappingProxyType({})

    def __init__(self, registry: Registry, uploads: Sequence[Upload], run: Run) -> None:
        super().__init__(registry, uploads, run)
        # Known after the first file. Where the server makes them, we skip two requests in three.
        self._makes_checksums: bool | None = None
        self._lagging: dict[str, bytes | None] = {}

    @cached_property
    def address(self) -> str:
        if self.registry.url:
            return access.address(self.registry, self.registry.url).rstrip("/")
        owner, name = github_repository(self.registry, self.run.plan).split("/")
        return f"{_GITHUB_PACKAGES}/{owner.lower()}/{name}"

    @cached_property
    def credentials(self) -> access.Credentials:
        return access.login(self.registry)

    @cached_property
    def client(self) -> Client:
        return Client(
            self.name,
            self.address,
            lambda: self.credentials,
            self.note,
            _UNCACHED,
            self.transient,
            self.write_advice,
        )

    @property
    def version(self) -> str:
        return self.run.plan.version.maven

    def needs(self) -> Iterable[Need]:
        return (lambda: self.credentials, lambda: self._signatures)

    def checks(self) -> Iterable[Check]:
        return (lambda: pom_problems(self.uploads, self.version), self.oversized, self._refused_names)

    def survey(self) -> Survey:
        if self.registry.write_only:
            return dict.fromkeys(self.uploads, State.UNKNOWN)
        with in_background(self._require_mergeable_metadata):
            states = in_parallel(self.state_of, self.uploads, self.registry.parallel)
        return dict(zip(self.uploads, states, strict=True))

    def upload(self, missing: Sequence[Upload]) -> None:
        self.send_each([each for each in missing if not each.file.is_descriptor], self._send)
        present = [each for each in self.uploads if each not in missing]
        in_parallel(self._complete, present, self.registry.parallel)

    def commit(self, missing: Sequence[Upload]) -> None:
        self.send_each([each for each in missing if each.file.is_descriptor], self._send)
        in_parallel(self.update_metadata, by_coordinate(self.uploads))

    def update_metadata(self, coordinate: Coordinate) -> None:
        path = metadata_path(coordinate)
        if not self.registry.write_only:
            served = self.read(path)
            self.put_metadata(path, served, with_version(served, self.url_of(path), coordinate, self.version))

    def lags(self, served: Survey) -> bool:
        self._lagging = {path: old for path, old in self._lagging.items() if self.read(path) == old}
        return bool(self._lagging) or super().lags(served)

    def read_back_problems(self, served: Survey) -> Iterator[Finding]:
        yield from super().read_back_problems(served)
        if self.registry.write_only:
            message = f"{self.name} is write-only, so {self.version} was not added to its list of versions"
            advice = "writing that list would lose the others; an exact version resolves without it"
            yield Finding("read-back", message, help=advice, severity="warning")
        for path in self._lagging:
            # Only a snapshot cannot be resolved without its metadata.
            severity: Severity = "error" if f"/{self.version}/" in path else "warning"
            message = f"{self.name} accepted a new {path}, and does not serve it"
            yield Finding("read-back", message, help="run this again later", severity=severity)

    def path_of(self, upload: Upload) -> str:
        return path_of(upload, self.version)

    def state_of(self, upload: Upload) -> State:
        if self.registry.write_only:
            return State.UNKNOWN
        path = self.path_of(upload)
        # A digest that the server made of what it stored is as good as a download.
        if self._makes_checksums and self._serves(f"{path}.sha256", upload.sha256.encode()):
            return State.SAME
        reply = self.client.download(self.url_of(path))
        if reply.status in NOT_OFFERED:
            raise self._unreadable()
        return State.of(upload, reply.sha256 if reply.ok else None)

    def url_of(self, path: str) -> str:
        return f"{self.address}/{quote(path)}"

    def read(self, path: str) -> bytes | None:
        if self.registry.write_only:
            return None
        reply = self.client.get(self.url_of(path), expect=NOT_FOUND | NOT_OFFERED)
        if reply.status in NOT_OFFERED and path.endswith(METADATA):
            raise self._unreadable()
        return reply.content if reply.ok else None

    def put_metadata(self, path: str, before: bytes | None, wanted: bytes) -> None:
        """Writes metadata, and the checksums of what is then served: others may have rewritten it."""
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
            in_parallel(lambda each: self._ensure(*each), checksums_of(path, stored).items())
            checksummed = stored
        if served == before and before != wanted and not self.registry.write_only:
            self._lagging[path] = before

    def _unreadable(self) -> Failure:
        message = f"{self.name} refuses reads, so the upload could not be verified"
        return Failure.of("registry", message, help="check its `url`, or give it `write-only: true`")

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
            self._makes_checksums = all(in_parallel(lambda each: self._serves(*each), checksums.items()))
        if not self._makes_checksums:
            for name, content in checksums.items():
                self._put(name, content)

    def _complete(self, upload: Upload) -> None:
        """Adds the checksums and the signature, which an interrupted run may have left out."""
        for name, content in checksums_of(self.path_of(upload), upload.path).items():
            self._ensure(name, content)
        self._add_signature(upload)

    def _add_signature(self, upload: Upload) -> None:
        # Signatures differ from run to run, and any one of them will do.
        path = f"{self.path_of(upload)}.asc"
        if self._signatures and self.read(path) is None:
            self._put(path, self._signatures[upload])

    def _ensure(self, path: str, content: bytes) -> None:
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
