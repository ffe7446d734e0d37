"""Pin, with hashes, what generated workflows install. Run it after changing the dependencies."""

import re
import subprocess
import tomllib
from pathlib import Path

from nativeship.facts.load import DATA
from nativeship.facts.registries import ATTESTATION_TOOL

PINNED = DATA / "requirements"
_PIN = r"(?m)^[\w.-]+==.*\n(?: +--hash=.*\n)*"


def pin(requirements: list[str], *options: str) -> str:
    command = ["uv", "pip", "compile", "-", "--universal", "--python-version=3.11", "--generate-hashes"]
    command += ["--no-header", "--no-annotate", *options]
    return subprocess.check_output(command, input="\n".join(requirements), text=True)


project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
wanted = [*project["project"]["dependencies"], *project["build-system"]["requires"]]

for_builds = pin([each for each in wanted if not each.startswith("twine")])
(PINNED / "build.txt").write_text(for_builds, "utf-8")

# A pin that builds need only under some marker may be needed everywhere for publishing.
in_both = set(re.findall(_PIN, for_builds))
for_publishing = pin([*wanted, ATTESTATION_TOOL], f"--constraints={PINNED / 'build.txt'}")
further = (each for each in re.findall(_PIN, for_publishing) if each not in in_both)
(PINNED / "publish.txt").write_text("".join(["--requirement build.txt\n", *further]), "utf-8")
