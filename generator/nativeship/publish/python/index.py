"""An index that takes uploads as PyPI does. Each file is public as soon as it arrives.

twine reads the files and gives the form's fields. We do the sending, because twine repeats an upload
without asking, and recognises duplicates only by name.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from tarfile import TarError
from zipfile import BadZipFile

from twine.exceptions import TwineException
from twine.package import PackageFile

from nativeship.core.findings import Failure, Finding, fail_on_errors, listing
from nativeship.facts.registries import ATTESTATION_TOOL, Registry, is_variant_wheel
from nativeship.publish import access
from nativeship.publish.client import LISTING_DELAY, NOT_FOUND, NOT_OFFERED, Client
from nativeship.publish.destination import Check, Destination, Need
from nativeship.publish.form import form_body
from nativeship.publish.history import History
from nativeship.publish.model import Run, State, Survey, Upload
from nativeship.publish.pacing import in_parallel, poll_until
from nativeship.publish.python import trusted
from nativeship.publish.python.address import Endpoints, endpoints_of
from nativeship.publish.python.reader import IndexReader
from nativeship.publish.python.simple import Link, project_of

_WRONG_ADDRESS = dict.fromkeys(
    NOT_FOUND | NOT_OFFERED,
    "make `url` the address that twine uploads to; on a server like PyPI it ends in `/legacy/`",
)


class PythonIndex(Destination):
    """A Python package index, with a password or with trusted publishing."""

    read_back_advice = "run this again; if the index is served at another address, set that as `read-url`"

    def __init__(self, registry: Registry, uploads: Sequence[Upload], run: Run) -> None:
        super().__init__(registry, uploads, run)
        self._is_trusted = trusted.has_identity() and not access.environment(registry.credentials[1])
        self._attester = trusted.attestation_tool() if self._is_trusted and registry.attests else None
        self._packages: dict[Upload, PackageFile] = {}
        self._new_projects: list[str] = []

    @property
    def address(self) -> str:
        return self._endpoints.upload

    def needs(self) -> Iterable[Need]:
        return (lambda: self._publisher.audience if self._is_trusted else self._credentials(),)

    def checks(self) -> Iterable[Check]:
        return (
            self._file_problems,
            lambda: self.oversized(usual_limit_applies=self._endpoints.like_pypi),
            self._no_attestations,
        )

    def survey(self) -> Survey:
        if self.registry.write_only:
            return dict.fromkeys(self.uploads, State.UNKNOWN)
        projects = sorted({project_of(upload.name) for upload in self.uploads})
        pages = dict(zip(projects, in_parallel(self._reader.links, projects), strict=True))
        self._new_projects = [project for project, page in pages.items() if page is None]
        if self.run.plan.version.snapshot:
            history = History(self.run)
            names = (name for page in pages.values() for name in page or ())
            history.refuse_if_superseded(self.name, history.snapshots_among(names))
        return {upload: self._state_of(upload, pages[project_of(upload.name)]) for upload in self.uploads}

    def conflicts_in(self, survey: Survey) -> list[Finding]:
        return [*super().conflicts_in(survey), *self._too_many_new_projects()]

    def authorize(self, missing: Sequence[Upload]) -> None:
        if not missing:
            return
        self._credentials()
        if self._attester:
            trusted.attest(self._attester, missing)
            for upload in missing:
                self._packages[upload].add_attestations([str(trusted.attestation_of(upload))])

    def upload(self, missing: Sequence[Upload]) -> None:
        # Only an upload shows whether a minted token may create a project, so new projects go first.
        # An sdist goes after its wheels, since pip would build from it while they are not there.
        def batch_of(upload: Upload) -> tuple[bool, bool]:
            is_new = self._is_trusted and project_of(upload.name) in self._new_projects
            return not is_new, not upload.name.endswith(".whl")

        for batch in sorted(set(map(batch_of, missing))):
            self.send_each([each for each in missing if batch_of(each) == batch], self._send)

    @cached_property
    def _endpoints(self) -> Endpoints:
        return endpoints_of(self.registry)

    @cached_property
    def _publisher(self) -> trusted.TrustedPublisher:
        return trusted.TrustedPublisher(self.registry, self.address, self.note)

    def _credentials(self) -> access.Credentials:
        if self._is_trusted:
            return self._publisher.credentials()
        username, password = self.registry.credentials
        if not (secret := access.environment(password)):
            advice = "set it to an API token, or use trusted publishing from a job with `id-token: write`"
            raise Failure.of("credentials", f"{self.name}: {password} is not set", help=advice)
        return access.Credentials("Basic", access.environment(username) or trusted.TOKEN_USER, secret)

    @cached_property
    def _client(self) -> Client:
        return Client(self.name, self.address, self._credentials, self.note, write_advice=_WRONG_ADDRESS)

    @cached_property
    def _reader(self) -> IndexReader:
        # Reading must not mint a token.
        anonymous = Client(self.name, self.address, lambda: None, self.note)
        return IndexReader(anonymous if self._is_trusted else self._client, self._endpoints)

    def _file_problems(self) -> Iterator[Finding]:
        fail_on_errors(filter(None, in_parallel(self._read, self.uploads)))
        for upload in self.uploads:
            if is_variant_wheel(upload.name):
                message = f"{self.name} takes no variant wheels"
                yield Finding("pypi", message, (upload.place,), "send this package to `pages` with its `to`")
            elif self._endpoints.like_pypi:
                from nativeship.publish.python.rules import refusals  # Slow to import.

                for what, remedy in refusals(upload, self._packages[upload]):
                    yield Finding("pypi", f"{self.name} refuses {what}", (upload.place,), remedy)

    def _read(self, upload: Upload) -> Finding | None:
        try:
            self._packages[upload] = PackageFile.from_filename(str(upload.path), comment=None)
        except (TwineException, BadZipFile, TarError, ValueError) as error:
            return Finding("pypi", f"twine cannot read it: {error}", (upload.place,), "package it again")
        return None

    def _no_attestations(self) -> Iterator[Finding]:
        if self._is_trusted and self.registry.attests and not self._attester:
            message = f"{self.name}: the files go without attestations"
            yield Finding("attestation", message, help=f"install {ATTESTATION_TOOL}", severity="warning")

    def _too_many_new_projects(self) -> Iterator[Finding]:
        # A repository, workflow and environment can have one pending publisher. See `PendingGitHubPublisher`
        # in https://github.com/pypi/warehouse/blob/main/warehouse/oidc/models/github.py
        if self._is_trusted and len(self._new_projects) > 1:
            names = listing(self._new_projects)
            message = f"{self.name}: {names} are new, and trusted publishing can create only one project"
            advice = (
                f"for this release, set the secret {self.registry.credentials[1]} to an API token for your "
                "whole account; afterwards add a trusted publisher to each project, and delete the secret"
            )
            yield Finding("credentials", message, help=advice)

    def _state_of(self, upload: Upload, page: Mapping[str, Link] | None) -> State:
        if not (link := (page or {}).get(upload.name)):
            return State.ABSENT
        sha256 = self._reader.sha256_of(link)
        return State.of(upload, sha256) if sha256 else State.UNCOMPARED

    def _send(self, upload: Upload) -> None:
        def arrived() -> bool:
            page = None if self.registry.write_only else self._reader.links(project_of(upload.name))
            return self.has_arrived(upload, self._state_of(upload, page))

        body = form_body(_fields(self._packages[upload]), "content", upload.path, self.advance)
        reply = self._client.change("POST", self.address, body, arrived, expect=[409])
        if reply and reply.status == 409 and not poll_until(arrived, LISTING_DELAY):
            message = f"{self.name} has a file named {upload.name}, and does not list it"
            advice = "put its index in the registry's `read-url`, so that the bytes can be compared"
            raise Failure.of("already-published", message, help=advice)


def _fields(package: PackageFile) -> Iterator[tuple[str, str]]:
    yield from ((":action", "file_upload"), ("protocol_version", "1"))
    for name, value in package.metadata_dictionary().items():
        if isinstance(value, dict):
            yield from ((name, f"{label}, {url}") for label, url in value.items())
        elif isinstance(value, list):
            yield from ((name, item) for item in ([", ".join(value)] if name == "keywords" else value))
        else:
            yield name, str(value)
