"""Pin, with hashes, what generated workflows install. Run it after changing the dependencies."""

import re
import subprocess
import tomllib
from pathlib import Path

from nativeship.facts.load import DATA
from nativeship.facts.registries import ATTESTATION_TOOL

PINNED = DATA / "requirements"


def pin(requirements: list[str], *options: str) -> str:
    command = ["uv", "pip", "compile", "-", "--universal", "--python-version=3.11", "--generate-hashes"]
    command += ["--no-header", "--no-annotate", *options]
    return subprocess.check_output(command, input="\n".join(requirements), text=True)


project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
wanted = [*project["project"]["dependencies"], *project["build-system"]["requires"]]

for_builds = pin([each for each in wanted if not each.startswith("twine")])
(PINNED / "build.txt").write_text(for_builds, "utf-8")

already = [f"--no-emit-package={name}" for name in re.findall(r"(?m)^([\w.-]+)==", for_builds)]
further = pin([*wanted, ATTESTATION_TOOL], f"--constraints={PINNED / 'build.txt'}", *already)
(PINNED / "publish.txt").write_text(
    "--requirement build.txt\n" + re.sub(r"(?m)^(#.*)?\n", "", further), "utf-8"
)
