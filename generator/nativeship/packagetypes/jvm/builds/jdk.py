"""Run javac and javadoc."""

import codecs
import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nativeship.core.files import write_atomically
from nativeship.core.findings import Failure
from nativeship.core.yamlfile import places_of
from nativeship.package.entries import Entry, copied_folder, made
from nativeship.package.materials import Materials
from nativeship.packagetypes.jvm.builds.model import JavaBuild, Request
from nativeship.packagetypes.jvm.builds.tools import run_tool

_REPRODUCIBLE = ["-J-Duser.language=en", "-J-Duser.country=US", "-encoding", "UTF-8"]
# From Java 9 on, the first `+` on strings would otherwise cost every start several milliseconds.
_PLAIN_CONCATENATION = "-XDstringConcat=inline"
_QUICK_START = ["-J-XX:TieredStopAtLevel=1"]


def compiled(sources: Sequence[Entry], release: str, source: str = "") -> list[Entry]:
    options = ["--release", release, "-g", "-proc:none", "-Xlint:-options", _PLAIN_CONCATENATION]
    advice = f"fix the sources; if they need a newer Java than {release}, set `java-release`"
    return _run("javac", options, sources, source, advice)


def documented(sources: Sequence[Entry], materials: Materials) -> list[Entry]:
    """The javadoc. Without the dependencies at hand, their types are simply not linked."""
    options = ["-quiet", "-notimestamp", "-Xdoclint:none", "--ignore-source-errors", "-docencoding", "UTF-8"]
    sources = [entry for entry in sources if not entry.path.endswith("module-info.java")]

    def run() -> list[Entry]:
        try:
            return _run("javadoc", options, sources, "", "the javadoc jar holds only a placeholder")
        except Failure as failure:
            materials.warnings += (replace(finding, severity="warning") for finding in failure.findings)
            return []

    return materials.once(("javadoc", *(entry.sha256 for entry in sources)), run)


def loader_classes(request: Request, materials: Materials) -> list[Entry]:
    sources = request.loader_sources
    return materials.once(("loader", *(entry.path for entry in sources)), lambda: compiled(sources, "8"))


def completed(build: JavaBuild, request: Request, materials: Materials) -> JavaBuild:
    """What Maven, Gradle or another tool built, with the loader, and with javadoc if it made none."""

    def with_loader(entries: Sequence[Entry], loader: Sequence[Entry]) -> list[Entry]:
        return list({entry.path: entry for entry in (*entries, *loader)}.values())

    sources = with_loader(build.sources, request.loader_sources)
    return build._replace(
        classes=with_loader(build.classes, loader_classes(request, materials)),
        sources=sources,
        javadoc=build.javadoc or documented(sources, materials),
    )


def _run(tool: str, options: list[str], sources: Sequence[Entry], source: str, advice: str) -> list[Entry]:
    """What the tool writes. It works on copies, so that no odd path or byte-order mark upsets it."""
    code = [entry for entry in sources if entry.path.endswith(".java")]
    if not code:
        return []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for entry in code:
            write_atomically(folder / entry.path, entry.read().removeprefix(codecs.BOM_UTF8))
        write_atomically(folder / ".files", os.fsencode("".join(f'"{entry.path}"\n' for entry in code)))
        (folder / ".out").mkdir()
        arguments = [*_REPRODUCIBLE, *_QUICK_START, *options, "-cp", ".out", "-d", ".out", "@.files"]
        run_tool([tool, *arguments], folder, *places_of(source), help=advice)
        return [made(each.path, each.read(), tool) for each in copied_folder(folder / ".out", "", tool)]
