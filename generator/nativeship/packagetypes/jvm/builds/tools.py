"""Find and run the JDK's tools, Maven and Gradle."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from nativeship.core.findings import Failure, Place
from nativeship.model.files import PackageFile
from nativeship.model.obstacle import Obstacle
from nativeship.packagetypes.jvm.keys import MavenPackage, Source

_SHOWN_LINES = 40


def missing_tool(package: MavenPackage) -> Obstacle | None:
    """Why this machine cannot make the package."""
    kind = package.source_kind
    if package.pom_packaging == "pom" and kind is not Source.GRADLE:
        return None
    if (package.from_ or package.loader) and not (find_tool("javac") and find_tool("javadoc")):
        return Obstacle("there is no JDK", "install JDK 11 or later, and put it on PATH or in JAVA_HOME")
    if kind is Source.POM and not find_tool("mvn"):
        return Obstacle("there is no Maven", "install Maven, and put `mvn` on PATH")
    return None


def find_tool(name: str) -> str | None:
    home = os.environ.get("JAVA_HOME")
    return (home and shutil.which(name, path=Path(home, "bin"))) or shutil.which(name)


def gradle_command(folder: Path, *places: Place) -> list[str]:
    """The build's own wrapper, or else the Gradle on PATH."""
    wrapper = folder / ("gradlew.bat" if os.name == "nt" else "gradlew")
    if wrapper.is_file():
        # A wrapper that was committed on Windows is not executable.
        return [str(wrapper)] if os.name == "nt" else ["sh", str(wrapper)]
    if not find_tool("gradle"):
        advice = "commit Gradle's wrapper, or put `gradle` on PATH"
        raise Failure.of("missing-tool", "there is no Gradle", *places, help=advice)
    return ["gradle"]


def joined_arguments(files: Iterable[PackageFile]) -> list[str]:
    """One run builds for several packages, so it gets the `arguments` of each."""
    lists = dict.fromkeys(file.package.arguments for file in files if isinstance(file.package, MavenPackage))
    return [argument for arguments in lists for argument in arguments]


def run_tool(command: Sequence[str], folder: Path, *places: Place, help: str) -> None:
    """`folder` holds copies, so it is taken out of the paths in a failure's output."""
    done = subprocess.run(
        [find_tool(command[0]) or command[0], *command[1:]],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )
    if done.returncode:
        output = "\n".join(done.stdout.replace(f"{folder}{os.sep}", "").splitlines()[:_SHOWN_LINES])
        name = Path(command[1] if command[0] == "sh" else command[0]).name
        raise Failure.of("java-build", f"{name} failed", *places, help=help, detail=output)
