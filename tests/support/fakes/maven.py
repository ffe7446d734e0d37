"""A Maven repository that stores what it is sent, and never lets a file be sent twice."""

import hashlib
from xml.etree.ElementTree import fromstring

from tests.support.fakes.server import Answer, Fake, encoded, requiring

_authorised = requiring(f"Basic {encoded()}")


class FakeMaven(Fake):
    type, path = "maven", "/repository"
    routes = (("GET /repository/(.+)", "read"), ("PUT /repository/(.+)", "write"))

    def reset(self):
        super().reset()
        self.files = {}

    @_authorised
    def read(self, request, path):
        return Answer(200, self.files[path]) if path in self.files else Answer(404)

    @_authorised
    def write(self, request, path):
        if "maven-metadata.xml" not in path:
            self.made_public[path] += 1
            if path in self.files:
                return Answer(409)
        self.files[path] = request.body
        return Answer(201)

    def contents(self):
        """What a client that checks checksums can resolve, under names that hold no timestamp."""
        resolved = {}
        for path in [each for each in self.files if each.endswith("/maven-metadata.xml")]:
            folder = path.rpartition("/")[0]
            for version in fromstring(self._checked(path)).iterfind("versioning/versions/version"):
                resolved |= self._version(f"{folder}/{version.text}")
        return resolved

    def _version(self, folder):
        if not folder.endswith("-SNAPSHOT"):
            inside = [path for path in self.files if path.startswith(f"{folder}/")]
            return {
                path: self._checked(path) for path in inside if not path.endswith((".md5", ".sha1", ".asc"))
            }
        metadata = fromstring(self._checked(f"{folder}/maven-metadata.xml"))
        snapshot = metadata.find("versioning/snapshot")
        stamp = f"{snapshot.findtext('timestamp')}-{snapshot.findtext('buildNumber')}"
        files = {}
        for entry in metadata.iterfind("versioning/snapshotVersions/*"):
            assert entry.findtext("value").endswith(stamp)
            parts = [metadata.findtext("artifactId"), entry.findtext("value"), entry.findtext("classifier")]
            path = f"{folder}/{'-'.join(filter(None, parts))}.{entry.findtext('extension')}"
            files[path.replace(stamp, "SNAPSHOT")] = self._checked(path)
        return files

    def _checked(self, path):
        for algorithm in ("md5", "sha1"):
            assert (
                self.files[f"{path}.{algorithm}"].decode()
                == hashlib.new(algorithm, self.files[path]).hexdigest()
            )
        return self.files[path]
