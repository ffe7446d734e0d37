"""GitHub's Releases API for one repository, with immutable releases on and short pages."""

import hashlib
import itertools
import re
from urllib.parse import quote

from tests.support.fakes.server import PASSWORD, Answer, Fake, requiring

REPOSITORY = "example/demo"
_RELEASES = f"/repos/{REPOSITORY}/releases"
_FIELDS = {"tag_name", "name", "body", "draft", "prerelease", "target_commitish", "make_latest"}
_NOT_ACCESSIBLE = Answer(403, {"message": "Resource not accessible by integration"})


_authorised = requiring(f"Bearer {PASSWORD}")


class FakeGitHub(Fake):
    """A release may not target any of `other_workflows`: commits whose workflows differ from main's."""

    type, path = "github", f"/repos/{REPOSITORY}"
    routes = (
        (f"GET /repos/{REPOSITORY}", "repository"),
        (f"GET /repos/{REPOSITORY}/git/ref/tags/(.+)", "read_tag"),
        (f"GET {_RELEASES}", "list_releases"),
        (f"GET {_RELEASES}/latest", "latest"),
        (f"GET {_RELEASES}/tags/(.+)", "by_tag"),
        (rf"GET {_RELEASES}/(\d+)", "by_id"),
        (f"POST {_RELEASES}", "create"),
        (rf"PATCH {_RELEASES}/(\d+)", "edit"),
        (rf"GET {_RELEASES}/(\d+)/assets", "list_assets"),
        (rf"POST /uploads{_RELEASES}/(\d+)/assets", "upload"),
        (rf"GET {_RELEASES}/assets/(\d+)", "read_asset"),
        (rf"DELETE {_RELEASES}/assets/(\d+)", "delete_asset"),
        ("(?:GET|HEAD) /download/(.+)/([^/]+)", "download"),
    )

    def reset(self):
        super().reset()
        self.releases, self.assets, self._ids = {}, {}, itertools.count(1)
        self.tags, self.other_workflows = set(), set()
        self.locks = self.has_digests = True
        self.page_size, self.upload_origin = 100, self.origin

    @property
    def environment(self):
        """For the built-in `github` and `pages`."""
        return {"GITHUB_API_URL": self.origin, "GITHUB_REPOSITORY": REPOSITORY, "GITHUB_TOKEN": PASSWORD}

    def contents(self):
        """Drafts too, so that one left behind shows."""
        return [
            {**release, "assets": {each["name"]: each["content"] for each in self._assets_of(id)}}
            for id, release in self.releases.items()
        ]

    def add_release(self, tag_name, **fields):
        id = next(self._ids)
        self.releases[id] = {
            "tag_name": tag_name,
            "target_commitish": "main",
            "body": None,
            "draft": False,
            "prerelease": False,
            **fields,
        }
        return id

    def add_asset(self, release, name, content, state="uploaded"):
        id = next(self._ids)
        self.assets[id] = {"id": id, "release": release, "name": name, "content": content, "state": state}
        return self.assets[id]

    @_authorised
    def repository(self, request):
        return Answer(200, {"default_branch": "main"})

    @_authorised
    def read_tag(self, request, tag):
        exists = tag in self.tags or tag in self._public()
        return Answer(200, {"ref": f"refs/tags/{tag}"}) if exists else Answer(404)

    @_authorised
    def by_id(self, request, id):
        return Answer(200, self._release_json(int(id))) if int(id) in self.releases else Answer(404)

    @_authorised
    def by_tag(self, request, tag):
        return self.by_id(request, self._public().get(tag, 0))

    @_authorised
    def latest(self, request):
        final = [id for id in self._public().values() if not self.releases[id]["prerelease"]]
        marked = [id for id in final if self.releases[id].get("make_latest") != "false"]
        return self.by_id(request, max(marked, default=0))

    @_authorised
    def list_releases(self, request):
        return self._page(request, [self._release_json(id) for id in reversed(self.releases)])

    @_authorised
    def create(self, request):
        assert request.json().keys() <= _FIELDS and request.json()["draft"]
        if request.json().get("target_commitish") in self.other_workflows:
            return _NOT_ACCESSIBLE
        return Answer(201, self._release_json(self.add_release(**request.json())))

    @_authorised
    def edit(self, request, id):
        release, fields = self.releases[int(id)], request.json()
        assert fields.keys() <= _FIELDS and fields["tag_name"] == release["tag_name"]
        if (release | fields)["target_commitish"] in self.other_workflows:
            return _NOT_ACCESSIBLE
        if fields.get("draft") is False:
            self.made_public[release["tag_name"]] += 1
        release |= fields
        return Answer(200, self._release_json(int(id)))

    @_authorised
    def list_assets(self, request, id):
        return self._page(request, [self._asset_json(each) for each in self._assets_of(int(id))])

    @_authorised
    def upload(self, request, id):
        assert request.headers["Content-Type"] and not self._is_locked(int(id))
        name = re.sub(r"[^\w.+-]", ".", request.query["name"])
        assert name not in [each["name"] for each in self._assets_of(int(id))], "already_exists"
        return Answer(201, self._asset_json(self.add_asset(int(id), name, request.body)))

    @_authorised
    def read_asset(self, request, id):
        asset = self.assets[int(id)]
        wants_bytes = request.headers["Accept"] == "application/octet-stream"
        return Answer(200, asset["content"] if wants_bytes else self._asset_json(asset))

    @_authorised
    def delete_asset(self, request, id):
        if int(id) not in self.assets:
            return Answer(404)
        assert not self._is_locked(self.assets.pop(int(id))["release"])
        return Answer(204)

    def download(self, request, tag, name):
        [release] = [each for each in self.contents() if each["tag_name"] == tag and not each["draft"]]
        return Answer(200, release["assets"][name])

    def _public(self):
        return {each["tag_name"]: id for id, each in self.releases.items() if not each["draft"]}

    def _is_locked(self, id):
        return self.locks and not self.releases[id]["draft"]

    def _assets_of(self, id):
        return [each for each in self.assets.values() if each["release"] == id]

    def _release_json(self, id):
        assets = [self._asset_json(each) for each in self._assets_of(id) if each["state"] == "uploaded"]
        upload_url = f"{self.upload_origin}/uploads{_RELEASES}/{id}/assets{{?name,label}}"
        computed = {"id": id, "immutable": self._is_locked(id), "upload_url": upload_url, "assets": assets}
        return {**self.releases[id], **computed}

    def _asset_json(self, asset):
        release, content = self.releases[asset["release"]], asset["content"]
        tag = "untagged" if release["draft"] else release["tag_name"]
        return {
            **{key: asset[key] for key in ("id", "name", "state")},
            "size": len(content),
            "digest": f"sha256:{hashlib.sha256(content).hexdigest()}" if self.has_digests else None,
            "browser_download_url": f"{self.origin}/download/{tag}/{quote(asset['name'])}",
        }

    def _page(self, request, items):
        size, page = (
            min(int(request.query.get("per_page", 30)), self.page_size),
            int(request.query.get("page", 1)),
        )
        following = f'<{self.origin}{request.path}?per_page={size}&page={page + 1}>; rel="next"'
        headers = {"Link": following} if len(items) > size * page else {}
        return Answer(200, items[size * (page - 1) : size * page], headers)
