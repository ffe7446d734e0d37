"""PyPI's upload and index, with the identity service of a GitHub runner beside them."""

import hashlib
import io
import json
import re
from zipfile import ZipFile

from packaging.utils import canonicalize_name, parse_wheel_filename

from nativeship.facts.registries import is_variant_wheel
from tests.support.fakes.server import Answer, Fake, encoded

MINTED, RUNNER_TOKEN = "pypi-minted", "runner-token"
_PLATFORM = (
    r"(many|musl)linux_\d+_\d+_\w+|android_\d+_(arm64_v8a|armeabi_v7a|x86|x86_64)|macosx_\d+_0_\w+|win\w+"
)
_REFUSED = {
    "project_urls": rb", (?!https?://)",
    "author_email": rb"\.(invalid|test|local|localhost)>?$",
    "classifiers": rb"^Private ::",
}


class FakePyPI(Fake):
    """`trusted_for` are the projects that trust the workflow. `pending` is its one pending publisher."""

    type, path = "pypi", "/legacy/"
    routes = (
        ("POST /legacy/", "upload"),
        ("GET /simple/([a-z0-9-]+)/", "page"),
        ("GET /simple/", "root_page"),
        ("GET /files/(.+)", "download"),
        ("GET /_/oidc/audience", "audience"),
        ("POST /_/oidc/mint-token", "mint"),
        ("GET /identity", "identity"),
    )

    def reset(self):
        super().reset()
        self.files, self.attestations = {}, {}
        self.has_index = self.has_hashes = True
        self.trusted_for, self.pending, self._identities = set(), "demo", {}

    @property
    def runner_environment(self):
        url = f"{self.origin}/identity?api-version=2.0"
        return {"ACTIONS_ID_TOKEN_REQUEST_URL": url, "ACTIONS_ID_TOKEN_REQUEST_TOKEN": RUNNER_TOKEN}

    def contents(self):
        return dict(self.files)

    def upload(self, request):
        is_trusted = request.headers["Authorization"] == f"Basic {encoded('__token__', MINTED)}"
        if not is_trusted and request.headers["Authorization"] != f"Basic {encoded()}":
            return Answer(403, "Invalid or non-existent authentication information")
        form = request.form()
        fields = {name: part.get_payload(decode=True) for name, part in form}
        name, content = dict(form)["content"].get_filename(), fields["content"]
        if is_trusted and _project_of(name) not in self.trusted_for:
            return refusal("Non-user identities cannot create new projects.")
        for field, part in form:
            if re.search(_REFUSED.get(field, b"(?!)"), part.get_payload(decode=True)):
                return refusal(f"The value of {field} is not valid.")
        assert (fields[":action"], fields["protocol_version"]) == (b"file_upload", b"1")
        assert fields["sha256_digest"].decode() == hashlib.sha256(content).hexdigest()
        assert fields["metadata_version"] and fields["pyversion"]
        assert is_trusted or "attestations" not in fields
        if fields["filetype"] == b"bdist_wheel":
            _check_wheel(name, content, fields)
        self.made_public[name] += 1
        if self.files.setdefault(name, content) != content:
            return refusal("File already exists")
        self.attestations[name] = json.loads(fields.get("attestations", "[]"))
        return Answer(200)

    def page(self, request, project):
        names = [name for name in self.files if _project_of(name) == project]
        if not (names or project in self.trusted_for) or not self.has_index:
            return Answer(404)
        digests = {name: f"#sha256={hashlib.sha256(self.files[name]).hexdigest()}" for name in names}
        links = [
            f'<a href="../../files/{name}{digests[name] * self.has_hashes}">{name}</a>' for name in names
        ]
        return Answer(200, "\n".join(["<html>", *links]), {"Content-Type": "text/html"})

    def root_page(self, request):
        return Answer(200, "<html></html>") if self.has_index else Answer(404)

    def download(self, request, name):
        return Answer(200, self.files[name])

    def audience(self, request):
        return Answer(200, {"audience": "an index"})

    def identity(self, request):
        assert request.headers["Authorization"] == f"Bearer {RUNNER_TOKEN}" and request.query["api-version"]
        token = f"identity {len(self._identities)} for {request.query['audience']}"
        self._identities[token] = "new"
        return Answer(200, {"value": token})

    def mint(self, request):
        token = request.json()["token"]
        assert token.endswith("for an index") and self._identities[token] == "new", "invalid-reuse-token"
        if self.pending:
            self.trusted_for.add(self.pending)
            self.pending = None
        if not self.trusted_for:
            return Answer(
                422, {"errors": [{"code": "invalid-publisher", "description": "no such publisher"}]}
            )
        self._identities[token] = "used"
        return Answer(200, {"success": True, "token": MINTED})


def refusal(reason):
    """As Warehouse refuses: the cause is in the reason phrase, and the body is a page."""
    page = f"<html><head></head><body>{'<p>The server could not comply.</p>' * 30}</body></html>"
    return Answer(400, page, {"Content-Type": "text/html"}, reason)


def _project_of(name):
    return canonicalize_name(name.partition("-")[0])


def _check_wheel(name, content, fields):
    assert not is_variant_wheel(name)
    project, version, _, tags = parse_wheel_filename(name)
    assert (project, str(version)) == (canonicalize_name(fields["name"].decode()), fields["version"].decode())
    assert not version.local and all(re.fullmatch(_PLATFORM, tag.platform) for tag in tags)
    with ZipFile(io.BytesIO(content)) as wheel:
        assert not any(entry.flag_bits & 8 for entry in wheel.infolist())
        assert {"METADATA", "RECORD"} <= {path.rpartition("/")[2] for path in wheel.namelist()}
