"""The programs that packaging runs. Only Java sources and the Java loader need any."""

import os
import shutil
import subprocess
from pathlib import Path

from nativeship.build.machine import Obstacle
from nativeship.core.findings import Failure, Place
from nativeship.model.plan import Plan
from nativeship.plan.java import needs_jdk, needs_maven

_SHOWN_LINES = 40


def obstacle(plan: Plan, package_name: str) -> Obstacle | None:
    """Why this machine cannot make the package."""
    package = plan.spec.packages[package_name]
    if needs_jdk(package) and not (find_tool("javac") and find_tool("javadoc")):
        return Obstacle("there is no JDK", "install JDK 11 or later, and put it on PATH or in JAVA_HOME")
    if needs_maven(package) and not find_tool("mvn"):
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
