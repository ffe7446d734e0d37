"""Maven Central: a release is one signed bundle that is staged, validated and then published."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from types import MappingProxyType
from urllib.parse import quote
from zipfile import ZipFile

from nativeship.core.findings import Failure, Finding
from nativeship.facts.load import load
from nativeship.facts.registries import Registry
from nativeship.publish import access, signing
from nativeship.publish.client import Client
from nativeship.publish.destination import Check, Destination, Need
from nativeship.publish.maven.layout import CHECKSUMS, by_coordinate, checksums_of, path_of
from nativeship.publish.maven.pom_rules import central_problems, pom_problems
from nativeship.publish.maven.portal import PORTAL_TRANSIENT, SNAPSHOTS, Deployment, Portal, portal_address
from nativeship.publish.maven.snapshots import MavenSnapshots
from nativeship.publish.model import Run, State, Survey, Upload, digest_of_all
from nativeship.publish.pacing import in_parallel, polling
from nativeship.publish.record import PublishRecord, RecordEntry

_VALIDATION_SECONDS = 3600
_NAMESPACES = "https://central.sonatype.com/publishing/namespaces"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


class CentralSnapshots(MavenSnapshots):
    """The Portal's snapshot repository."""

    transient = PORTAL_TRANSIENT
    # https://github.com/webjars/webjars-play/issues/210
    write_advice = MappingProxyType(
        {403: f"enable snapshots for the namespace at {_NAMESPACES}; if they are on, check the token"}
    )

    @cached_property
    def address(self) -> str:
        return portal_address(self.registry) + SNAPSHOTS


class Central(Destination):
    """A release on the Portal. It has no call for a file's digest, so a re-run relies on the record."""

    def __init__(
        self, registry: Registry, uploads: Sequence[Upload], run: Run, record: PublishRecord
    ) -> None:
        super().__init__(registry, uploads, run)
        self._record, self._contents = record, digest_of_all(uploads)
        self._version = run.plan.version.maven
        # The digest in a deployment's name lets a run with no record recognise its own bundle.
        self._stem = f"{run.plan.spec.project.name}-{self._version}-"
        self._label = self._stem + self._contents[:16]
        self._ours: Deployment | None = None
        self._stale: list[Deployment] = []
        self._refused_as_duplicate = False
        self._warnings: set[str] = set()

    @cached_property
    def address(self) -> str:
        return portal_address(self.registry)

    def needs(self) -> Iterable[Need]:
        return (lambda: self._credentials, lambda: self._signatures)

    def checks(self) -> Iterable[Check]:
        return (
            lambda: pom_problems(self.uploads, self._version),
            lambda: central_problems(self.uploads),
            self.oversized,
            self._over_allowance,
        )

    def sizes(self) -> Iterable[tuple[str, int]]:
        return [("the bundle", sum(upload.size for upload in self.uploads))]

    def survey(self) -> Survey:
        published = self._published()
        entries = self._record.entries_of(self.name)
        self._ours, self._stale = None, []
        for deployment, is_ours in self._known_deployments(entries, any(published)):
            if deployment.is_public:
                self._ours = deployment
                reached = State.SAME if deployment.state == "PUBLISHED" else State.PUBLISHING
                return dict.fromkeys(self.uploads, reached if is_ours else State.DIFFERENT)
            if is_ours and deployment.state != "FAILED" and not self._ours:
                self._ours = deployment
            else:
                self._stale.append(deployment)
        if not any(published):
            return dict.fromkeys(self.uploads, State.ABSENT)
        finished = [entry.contents for entry in entries if not entry.deployment]
        if finished or not all(published):
            is_ours = all(published) and self._contents in finished
            return dict.fromkeys(self.uploads, State.SAME if is_ours else State.DIFFERENT)
        return dict(zip(self.uploads, in_parallel(self._served_state, self.uploads), strict=True))

    def stage(self, missing: Sequence[Upload]) -> Survey:
        if not missing:
            return {}
        for deployment in self._stale:
            self.note(f"dropping deployment {deployment.id}, which an earlier run left")
            self._portal.drop(self._validated(deployment.id).id)
        deployment = self._validated(self._remember(self._ours.id if self._ours else self._send_bundle()))
        if deployment.state == "FAILED":
            self._portal.drop(deployment.id)
            if self._is_duplicate(deployment):
                self._refused_as_duplicate = True
                return self.survey()
            deployment = self._earlier_deployment(deployment)
        self._ours = deployment
        self.note(f"deployment {deployment.id} is {deployment.state}")
        return {}

    def commit(self, missing: Sequence[Upload]) -> None:
        if not self._ours or not (missing or self._ours.is_public):
            return
        id = self._ours.id
        if not self._ours.is_public:
            self._portal.publish(id)
            self.note(f"publishing deployment {id}")
        for _ in polling(self.run.wait):
            deployment = self._status(id)
            if deployment.state == "FAILED":
                raise _refusal(self.name, deployment)
            if deployment.state == "PUBLISHED":
                if all(self._published()):
                    self._remember("")
                return

    def read_back_problems(self, served: Survey) -> Iterator[Finding]:
        yield from super().read_back_problems(served)
        for warning in sorted(self._warnings):
            yield Finding("central", f"{self.name} warns: {warning}", severity="warning")

    @property
    def remark(self) -> str:
        allowance, (megabytes, files) = _allowance(), self._usage
        return (
            f"{megabytes:.1f} MB in {files} files, counting signatures and checksums. Of the monthly "
            f"allowance that is {megabytes / allowance['megabytes']:.0%} of {allowance['megabytes']} MB, "
            f"{files / allowance['files']:.0%} of {allowance['files']} files "
            f"and 1 of {allowance['releases']} releases."
        )

    @cached_property
    def _credentials(self) -> access.Credentials:
        return access.login(self.registry, "Bearer")

    @cached_property
    def _client(self) -> Client:
        return Client(
            self.name, self.address, lambda: self._credentials, self.note, transient=PORTAL_TRANSIENT
        )

    @cached_property
    def _portal(self) -> Portal:
        return Portal(self._client)

    @cached_property
    def _signatures(self) -> dict[Upload, bytes]:
        return signing.sign(self.uploads)

    @property
    def _usage(self) -> tuple[float, int]:
        return sum(upload.size for upload in self.uploads) / 1e6, len(self.uploads) * (2 + len(CHECKSUMS))

    def _over_allowance(self) -> Iterator[Finding]:
        allowance, (megabytes, files) = _allowance(), self._usage
        if megabytes > allowance["megabytes"] or files > allowance["files"]:
            message = f"{self.name}: this release alone is more than the usual allowance for a month"
            advice = "send the largest packages elsewhere with their `to`, or ask Sonatype for more"
            yield Finding("central-allowance", message, help=advice, severity="warning")

    def _published(self) -> list[bool]:
        return [
            self._refused_as_duplicate or self._portal.is_published(coordinate, self._version)
            for coordinate in by_coordinate(self.uploads)
        ]

    def _known_deployments(
        self, entries: Sequence[RecordEntry], is_published: bool
    ) -> list[tuple[Deployment, bool]]:
        """Each deployment of this version, with whether it holds these files."""
        known = {
            deployment.id: (deployment, entry.contents == self._contents)
            for entry in entries
            if entry.deployment and (deployment := self._portal.status(entry.deployment))
        }
        if not any(is_ours for _, is_ours in known.values()) and RecordEntry(self._contents) not in entries:
            listed = self._portal.named(self._label) or self._of_this_version(is_published)
            known |= {each.id: (each, each.name == self._label) for each in listed}
        return list(known.values())

    def _of_this_version(self, is_published: bool) -> Iterator[Deployment]:
        """Deployments of this version and our coordinates: two projects of one account may share a name."""
        for each in self._portal.named(self._stem):
            has_digest = re.fullmatch("[0-9a-f]{16}", each.name.removeprefix(self._stem))
            explains_it = is_published and each.is_public and not each.purls
            if has_digest and (explains_it or any(map(each.holds, by_coordinate(self.uploads)))):
                yield each

    def _is_duplicate(self, refused: Deployment) -> bool:
        """Whether the only errors are that each artifact already has this version."""
        enough = len(refused.errors) >= len(by_coordinate(self.uploads))
        return enough and all("already exists" in error for error in refused.errors)

    def _served_state(self, upload: Upload) -> State:
        if not self.registry.read_url:
            return State.UNCOMPARED
        repository = access.address(self.registry, self.registry.read_url).rstrip("/")
        reply = self._client.download(f"{repository}/{quote(path_of(upload, self._version))}")
        return State.of(upload, reply.sha256) if reply.ok else State.UNCOMPARED

    def _send_bundle(self) -> str:
        with TemporaryDirectory() as scratch:
            bundle = Path(scratch, "bundle.zip")
            with ZipFile(bundle, "w", strict_timestamps=False) as archive:
                for upload in self.uploads:
                    path = path_of(upload, self._version)
                    archive.write(upload.path, path)
                    archive.writestr(f"{path}.asc", self._signatures[upload])
                    for name, content in checksums_of(path, upload.path).items():
                        archive.writestr(name, content)
            self.run.progress.expect(self.name, bundle.stat().st_size)
            return self._portal.upload(self._label, bundle, self.advance)

    def _remember(self, id: str) -> str:
        self._record.write(self.name, RecordEntry(self._contents, id))
        return id

    def _status(self, id: str) -> Deployment:
        if deployment := self._portal.status(id):
            # They are noted at once too, since a staged or failed run reads nothing back.
            for warning in set(deployment.warnings) - self._warnings:
                self._warnings.add(warning)
                self.note(f"warning from the Portal: {warning}")
            return deployment
        raise Failure.of("registry", f"{self.name}: deployment {id} is gone", help="run this again")

    def _validated(self, id: str) -> Deployment:
        for _ in polling(_VALIDATION_SECONDS):
            if not (deployment := self._status(id)).is_validating:
                return deployment
        message = f"{self.name}: deployment {id} is still being validated"
        raise Failure.of("registry", message, help="run this again later: it goes on with that deployment")

    def _earlier_deployment(self, refused: Deployment) -> Deployment:
        """Our earlier deployment, which the refusal names if it blocks this one. Raises if there is none."""
        named = set(re.findall(_UUID, " ".join(refused.errors))) - {refused.id}
        for other in filter(None, map(self._portal.status, named)):
            if other.name == self._label and (other := self._validated(other.id)).state != "FAILED":
                self._remember(other.id)
                return other
        raise _refusal(self.name, refused)


def _allowance() -> dict[str, int]:
    return {name: int(number) for name, number in load("registries")["central-allowance"].items()}


def _refusal(name: str, deployment: Deployment) -> Failure:
    advice = "fix what it lists, or drop in the Portal a deployment that is in the way; then run this again"
    return Failure.of(
        "central", f"{name} refused the bundle", help=advice, detail="\n".join(deployment.errors)
    )
