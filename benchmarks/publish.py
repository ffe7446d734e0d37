"""A release of 30 classifiers and 10 wheels to one Gitea, beside Maven's deploy and `twine upload`."""

import itertools
import sys

from benchmarks.harness import Comparison, side_by_side
from tests.support.gitea import running_gitea
from tests.support.packed import packed
from tests.support.proxy import delaying_proxy
from tests.support.tools import CACHE, nativeship, need, run, write_files

PEER = "`mvn deploy:deploy-file`, then `twine upload`"
DEPLOY = "org.apache.maven.plugins:maven-deploy-plugin:3.1.4:deploy-file"
SIZES = {"100 kB": 100_000, "5 MB": 5_000_000}
BODY = """\
build: {libraries: [demo]}
targets:
  - {os: linux, arch: [x86_64, aarch64], axes: {flavour: [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o]}}
packages:
  jars: {type: jar, coordinates: "com.example:demo"}
  wheels: {type: wheel, distribution: "demo-{flavour}", variants: {flavour: [a, b, c, d, e]}}
"""
REGISTRIES = {
    "repo": {"type": "maven", "url": "${REPO_URL}"},
    "index": {"type": "pypi", "url": "${INDEX_URL}"},
}
SETTINGS = """\
<settings><servers><server>
  <id>gitea</id><username>{user}</username><password>{token}</password>
</server></servers></settings>
"""


def measure(scratch):
    comparisons = []
    with running_gitea(scratch) as gitea, delaying_proxy(gitea.url, seconds=0.05) as distant:
        routes = {"directly": (gitea.url, 1), "50 ms away": (distant, 6)}
        for (size, length), (route, (url, goal)) in itertools.product(SIZES.items(), routes.items()):
            root = scratch / str(len(comparisons))
            plan = packed(root, REGISTRIES, BODY, size=length)
            ours, theirs = _race(root, plan, gitea._replace(url=url))
            work = f"Publish 30 classifiers and 10 wheels of {size} each, {route}"
            comparisons.append(Comparison(work, ours, PEER, theirs, goal))
    return comparisons


def _race(root, plan, gitea):
    login = {"USERNAME": gitea.user, "PASSWORD": gitea.token}
    credentials = {
        f"{name}_{key}": value for name in ("REPO", "INDEX", "TWINE") for key, value in login.items()
    }
    write_files(root, {"settings.xml": SETTINGS.format(**gitea._asdict())})
    owners = []

    def ours():
        addresses = {"REPO_URL": owners[-1].maven_url, "INDEX_URL": owners[-1].pypi_url, "GITHUB_REF": ""}
        nativeship("publish", "release", cwd=root, env=credentials | addresses)

    def theirs():
        run(*_deploy_command(plan, owners[-1].maven_url), cwd=root)
        upload = [
            "upload",
            "--non-interactive",
            "--disable-progress-bar",
            "--repository-url",
            owners[-1].pypi_url,
        ]
        wheels = [file.path for file in plan.files if file.kind == "wheel"]
        run(sys.executable, "-m", "twine", *upload, *wheels, cwd=root, env=credentials)

    return side_by_side(ours, theirs, runs=3, before=lambda: owners.append(gitea.for_new_owner()))


def _deploy_command(plan, url):
    [pom, main] = (
        next(file for file in plan.files if file.kind == kind and not file.classifier)
        for kind in ("pom", "jar")
    )
    attached = [file for file in plan.files if file.classifier]
    properties = {
        "maven.repo.local": CACHE / "maven",
        "url": url,
        "repositoryId": "gitea",
        "pomFile": pom.path,
        "file": main.path,
        "files": ",".join(file.path for file in attached),
        "classifiers": ",".join(file.classifier for file in attached),
        "types": ",".join("jar" for _ in attached),
    }
    defined = (f"-D{name}={value}" for name, value in properties.items())
    return [need("mvn"), "--batch-mode", "--quiet", "--settings", "settings.xml", DEPLOY, *defined]
