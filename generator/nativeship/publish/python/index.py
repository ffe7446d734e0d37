"""An index that takes uploads as PyPI does. Each file is public as soon as it arrives.

twine reads the files and gives the form's fields. We do the sending, because twine repeats an upload
without asking, and tells duplicates by their names alone.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from tarfile import TarError
from zipfile import BadZipFile

from twine.exceptions import TwineException
from twine.package import PackageFile

from nativeship.core.findings import Failure, Finding, fail_on_errors
from nativeship.facts.registries import ATTESTATION_TOOL, Registry
from nativeship.publish import access
from nativeship.publish.client import NOT_FOUND, NOT_OFFERED, Client
from nativeship.publish.destination import Check, Destination, Need
from nativeship.publish.form import form_body
from nativeship.publish.model import Run, State, Survey, Upload
from nativeship.publish.pacing import in_parallel
from nativeship.publish.python import trusted
from nativeship.publish.python.address import Endpoints, endpoints_of
from nativeship.publish.python.rules import refusals
from nativeship.publish.python.simple import Link, project_of, read_json_links, read_links

_JSON_PAGE = "application/vnd.pypi.simple.v1+json"
_PAGE_TYPES = f"text/html, application/vnd.pypi.simple.v1+html, {_JSON_PAGE};q=0.5"
_NO_PAGE = frozenset({400, 403, 406, *NOT_FOUND, *NOT_OFFERED})


class PythonIndex(Destination):
    def __init__(self, registry: Registry, uploads: Sequence[Upload], run: Run) -> None:
        super().__init__(registry, uploads, run)
        self._is_trusted = trusted.has_identity() and not access.environment(registry.credentials[1])
        self._attester = trusted.attestation_tool() if self._is_trusted and registry.attests else None
        self._packages: dict[Upload, PackageFile] = {}
        self._upload_url = ""

    @property
    def address(self) -> str:
        return self._upload_url or self._endpoints.uploads[0]

    def needs(self) -> Iterable[Need]:
        return (lambda: self._credentials(),)

    def checks(self) -> Iterable[Check]:
        return (
            self._file_problems,
            lambda: self.oversized(usual_limit_applies=self._endpoints.like_pypi),
            self._no_attestations,
        )

    def survey(self) -> Survey:
        projects = list({project_of(upload.name) for upload in self.uploads})
        pages = dict(zip(projects, in_parallel(self._links, projects), strict=True))
        if self.run.plan.version.snapshot:
            listed = (name for page in pages.values() for name in page or ())
            self.refuse_if_superseded(self.snapshots_among(listed))
        return {upload: self._state_of(upload, pages[project_of(upload.name)]) for upload in self.uploads}

    def stage(self, missing: Sequence[Upload]) -> Survey:
        if self._attester and missing:
            trusted.attest(self._attester, missing)
            for upload in missing:
                self._packages[upload].add_attestations([str(trusted.attestation_of(upload))])
        return {}

    def upload(self, missing: Sequence[Upload]) -> None:
        # An sdist goes last, since pip would build from it for as long as the wheel is not there.
        self.send_each([each for each in missing if each.file.kind == "wheel"], self._send)
        self.send_each([each for each in missing if each.file.kind != "wheel"], self._send)

    @cached_property
    def _endpoints(self) -> Endpoints:
        return endpoints_of(self.registry)

    @cached_property
    def _credentials(self) -> Callable[[], access.Credentials]:
        if self._is_trusted:
            return trusted.TrustedPublisher(self.registry, self.address, self.note).credentials
        username, password = self.registry.credentials
        if not (secret := access.environment(password)):
            advice = "set it to an API token, or use trusted publishing from a job with `id-token: write`"
            raise Failure.of("credentials", f"{self.name}: {password} is not set", help=advice)
        return lambda: access.Credentials("Basic", access.environment(username) or trusted.TOKEN_USER, secret)

    @cached_property
    def _client(self) -> Client:
        return Client(self.name, self.address, self._credentials, self.note)

    def _file_problems(self) -> Iterator[Finding]:
        fail_on_errors(filter(None, in_parallel(self._read, self.uploads)))
        for upload in self.uploads if self._endpoints.like_pypi else ():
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

    def _links(self, project: str) -> dict[str, Link] | None:
        """None if there may be no index that we can read."""
        reply = self._client.get(f"{self._endpoints.simple}/{project}/", _PAGE_TYPES, _NO_PAGE)
        if reply.ok and _JSON_PAGE in reply.headers.get("Content-Type", ""):
            return self._client.json(reply, lambda page: read_json_links(page, reply.url))
        if reply.ok and "<" in reply.text:
            return read_links(reply.text, reply.url)
        return {} if reply.status in NOT_FOUND and self._has_index() else None

    def _has_index(self) -> bool:
        """A root page shows that a guessed address is right. It can be large, so it waits for an upload."""
        return self._endpoints.is_simple_known or (bool(self._upload_url) and self._has_root_page)

    @cached_property
    def _has_root_page(self) -> bool:
        return self._client.get(f"{self._endpoints.simple}/", _PAGE_TYPES, _NO_PAGE).ok

    def _state_of(self, upload: Upload, page: Mapping[str, Link] | None) -> State:
        if page is None:
            return State.UNKNOWN
        link = page.get(upload.name)
        if link and not link.sha256:
            reply = self._client.download(link.url)
            return State.of(upload, reply.sha256) if reply.ok else State.UNCOMPARED
        return State.of(upload, link.sha256 if link else None)

    def _send(self, upload: Upload) -> None:
        def arrived() -> bool:
            return self.has_arrived(upload, self._state_of(upload, self._links(project_of(upload.name))))

        body = form_body(_fields(self._packages[upload]), "content", upload.path, self.advance)
        urls = (self._upload_url,) if self._upload_url else self._endpoints.uploads
        for url in urls:
            try_next_on = () if url == urls[-1] else NOT_FOUND | NOT_OFFERED
            reply = self._client.change("POST", url, body, arrived, {409, *try_next_on})
            if reply and reply.status == 409 and not self._client.comes_true(arrived):
                message = f"{self.name} has a file named {upload.name}, and does not list it"
                advice = "put its index in the registry's `read-url`, so that the bytes can be compared"
                raise Failure.of("already-published", message, help=advice)
            if reply is None or reply.status not in try_next_on:
                self._upload_url = url
                return


def _fields(package: PackageFile) -> Iterator[tuple[str, str]]:
    yield from ((":action", "file_upload"), ("protocol_version", "1"))
    for name, value in package.metadata_dictionary().items():
        if isinstance(value, dict):
            yield from ((name, f"{label}, {url}") for label, url in value.items())
        elif isinstance(value, list):
            yield from ((name, item) for item in ([", ".join(value)] if name == "keywords" else value))
        else:
            yield name, str(value)
