"""The JDK and Maven. Only Java sources and the Java loader need them."""

import os
import shutil
import subprocess
from pathlib import Path

from nativeship.core.findings import Failure, Place
from nativeship.model.obstacle import Obstacle
from nativeship.packagetypes.jvm.keys import MavenPackage, is_pom

_SHOWN_LINES = 40


def missing_tool(package: MavenPackage) -> Obstacle | None:
    """Why this machine cannot make the package."""
    if (package.from_ or package.loader) and not (find_tool("javac") and find_tool("javadoc")):
        return Obstacle("there is no JDK", "install JDK 11 or later, and put it on PATH or in JAVA_HOME")
    if is_pom(package.from_ or "") and not find_tool("mvn"):
        return Obstacle("there is no Maven", "install Maven, and put `mvn` on PATH")
    return None


def find_tool(name: str) -> str | None:
    home = os.environ.get("JAVA_HOME")
    return (home and shutil.which(name, path=Path(home, "bin"))) or shutil.which(name)


def run_tool(name: str, arguments: list[str], folder: Path, *places: Place, help: str) -> None:
    done = subprocess.run(
        [find_tool(name) or name, *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )
    if done.returncode:
        output = "\n".join(done.stdout.splitlines()[:_SHOWN_LINES])
        raise Failure.of("java-build", f"{name} failed", *places, help=help, detail=output)
