"""Download published wheels and Maven artifacts once, with pip and mvn."""

import sys

from tests.support.tools import CACHE, need, run

FOLDER = CACHE / "published"


def wheel(requirement, platform, python="3.13"):
    folder = FOLDER / f"{requirement.replace('==', '-')}-{platform}"
    if not any(folder.glob("*.whl")):
        options = ["--no-deps", "--only-binary=:all:", "--platform", platform, "--python-version", python]
        run(sys.executable, "-m", "pip", "download", *options, "--dest", folder, requirement)
    return next(folder.glob("*.whl"))


def artifact(coordinates):
    """`coordinates` is `group:artifact:version:packaging[:classifier]`."""
    folder = FOLDER / coordinates.replace(":", "-")
    if not any(folder.glob("*")):
        folder.mkdir(parents=True, exist_ok=True)
        options = [f"-Dartifact={coordinates}", f"-DoutputDirectory={folder}"]
        run(need("mvn"), "-B", "-q", "dependency:copy", *options, cwd=folder)
    return next(folder.iterdir())


def download(source):
    """`source` is Maven coordinates, or a requirement and a platform tag."""
    return wheel(*source.split()) if "==" in source else artifact(source)
