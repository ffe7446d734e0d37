"""The Central Portal: its publishing API, and its repository of snapshots."""

import hashlib
import io
import uuid
from dataclasses import dataclass, field
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from tests.support.fakes.maven import FakeMaven
from tests.support.fakes.server import Answer, encoded, requiring

_NEXT = {"PENDING": "VALIDATING", "VALIDATING": "VALIDATED", "PUBLISHING": "PUBLISHED"}


@dataclass
class Deployment:
    name: str
    files: dict
    state: str = "PENDING"
    errors: list = field(default_factory=list)

    @property
    def poms(self):
        return {path for path in self.files if path.endswith(".pom")}

    @property
    def purls(self):
        folders = (path.split("/")[:-1] for path in self.poms)
        return [f"pkg:maven/{'.'.join(group)}/{name}@{version}" for *group, name, version in folders]


_authorised = requiring(f"Bearer {encoded()}")


class FakeCentral(FakeMaven):
    """A deployment moves on by one state each time it is asked about, unless its state is `stuck`."""

    type, path = "central", ""
    routes = (
        ("POST /api/v1/publisher/upload", "upload"),
        ("POST /api/v1/publisher/status", "status"),
        ("POST /api/v1/publisher/deployment/(.+)", "publish"),
        ("DELETE /api/v1/publisher/deployment/(.+)", "drop"),
        ("GET /api/v1/publisher/published", "is_published"),
        ("GET /api/v1/publisher/deployments", "listing"),
        ("GET /repository/maven-snapshots/(.+)", "read"),
        ("PUT /repository/maven-snapshots/(.+)", "write"),
        ("GET /releases/(.+)", "read_release"),
    )

    def reset(self):
        super().reset()
        self.deployments, self.stuck, self.objection = {}, None, None
        self.has_listing = self.has_published = self.snapshots_enabled = True
        self.warnings = []

    @property
    def released(self):
        published = [each for each in self.deployments.values() if each.state == "PUBLISHED"]
        return {path: content for each in published for path, content in each.files.items()}

    def contents(self):
        signatures = {path: b"" for path in self.released if path.endswith(".asc")}
        return super().contents() | self.released | signatures

    @_authorised
    def upload(self, request):
        assert request.query.get("publishingType", "USER_MANAGED") == "USER_MANAGED"
        [(name, part)] = request.form()
        assert (
            name == "bundle" and part.get_filename() and part.get_content_type() == "application/octet-stream"
        )
        with ZipFile(io.BytesIO(part.get_payload(decode=True))) as bundle:
            files = {path: bundle.read(path) for path in bundle.namelist()}
        id = str(uuid.UUID(int=len(self.log) + (1 << 100)))
        self.deployments[id] = Deployment(request.query["name"], files)
        return Answer(201, id)

    @_authorised
    def status(self, request):
        id = request.query["id"]
        if not (deployment := self.deployments.get(id)):
            return Answer(404)
        if deployment.state == "VALIDATING" and (errors := list(self._errors(deployment))):
            deployment.state, deployment.errors = "FAILED", errors
        elif deployment.state != self.stuck:
            deployment.state = _NEXT.get(deployment.state, deployment.state)
        errors = {"common": deployment.errors} if deployment.errors else {}
        described = {"deploymentId": id, "deploymentName": deployment.name, "errors": errors}
        described["warnings"] = self.warnings
        described["purls"] = deployment.purls if deployment.state not in ("PENDING", "VALIDATING") else []
        return Answer(200, {**described, "deploymentState": deployment.state})

    @_authorised
    def publish(self, request, id):
        deployment = self.deployments[id]
        self.made_public.update(deployment.poms)
        assert deployment.state == "VALIDATED", deployment.state
        deployment.state = "PUBLISHING"
        return Answer(204)

    @_authorised
    def drop(self, request, id):
        if id not in self.deployments:
            return Answer(404)
        assert self.deployments.pop(id).state in ("VALIDATED", "FAILED")
        return Answer(204)

    @_authorised
    def listing(self, request):
        listed = [
            {"deploymentId": id, "deploymentName": each.name, "deploymentState": each.state}
            for id, each in self.deployments.items()
            if request.query.get("deploymentName", "") in each.name
        ]
        return Answer(200, {"deployments": listed}) if self.has_listing else Answer(404)

    @_authorised
    def is_published(self, request):
        if not self.has_published:
            return Answer(404)
        group, name, version = (request.query[key] for key in ("namespace", "name", "version"))
        pom = f"{group.replace('.', '/')}/{name}/{version}/{name}-{version}.pom"
        return Answer(200, {"published": pom in self.released})

    def write(self, request, path):
        return super().write(request, path) if self.snapshots_enabled else Answer(403)

    def read_release(self, request, path):
        return Answer(200, self.released[path]) if path in self.released else Answer(404)

    def _errors(self, deployment):
        files = deployment.files
        yield from filter(None, [self.objection])
        for id, other in self.deployments.items():
            if other.poms & deployment.poms and other.state == "PUBLISHING":
                yield f"The component is currently being published in another deployment ({id})"
            if other.poms & deployment.poms and other.state == "PUBLISHED":
                yield "The component already exists"
        for path, content in files.items():
            if "maven-metadata" in path or "SNAPSHOT" in path:
                yield f"{path} does not belong in a bundle"
            if path.endswith((".asc", ".md5", ".sha1")):
                continue
            if not files.get(f"{path}.asc", b"").startswith(b"-----BEGIN PGP SIGNATURE-----"):
                yield f"{path} has no signature"
            for algorithm in ("md5", "sha1"):
                if files.get(f"{path}.{algorithm}") != hashlib.new(algorithm, content).hexdigest().encode():
                    yield f"{path} has no valid {algorithm}"
        for pom in deployment.poms:
            yield from _component_errors(pom, files)


def _component_errors(pom, files):
    project = fromstring(files[pom])
    group, name, version = (
        project.findtext(f"{{*}}{tag}") or project.findtext(f"{{*}}parent/{{*}}{tag}")
        for tag in ("groupId", "artifactId", "version")
    )
    stem = f"{group.replace('.', '/')}/{name}/{version}/{name}-{version}"
    packaging = project.findtext("{*}packaging", "jar")
    for suffix in (
        ".pom",
        *((f".{packaging}", "-sources.jar", "-javadoc.jar") if packaging != "pom" else ()),
    ):
        if stem + suffix not in files:
            yield f"{stem}{suffix} is missing"
    for tag in ("name", "description", "url", "licenses", "developers", "scm"):
        if project.find(f"{{*}}{tag}") is None and project.find("{*}parent") is None:
            yield f"{pom} has no {tag}"
