"""Classes, sources and javadoc from a folder of Java sources or a POM, with the loader among them."""

import codecs
import os
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nativeship.core.files import write_atomically
from nativeship.core.findings import Failure, Finding
from nativeship.core.yamlfile import places_of
from nativeship.model.files import PackageFile
from nativeship.model.plan import Plan
from nativeship.package.entries import Entry, copied_folder, made
from nativeship.package.materials import Materials
from nativeship.package.sources import missing_source, without_binaries
from nativeship.packagetypes.jvm.keys import MavenPackage, is_pom
from nativeship.packagetypes.jvm.loader import java_loader
from nativeship.packagetypes.jvm.names import LOADER_CLASS, loader_package
from nativeship.packagetypes.jvm.tools import run_tool
from nativeship.spec.shapes import EMPTY

_EVERYWHERE_ALIKE = ["-J-Duser.language=en", "-J-Duser.country=US", "-encoding", "UTF-8"]
# From Java 9 on, the first `+` on strings would otherwise cost every start some 20 ms.
_PLAIN_CONCATENATION = "-XDstringConcat=inline"
_QUICK_START = ["-J-XX:TieredStopAtLevel=1"]


class JavaJob(NamedTuple):
    """`loader` is the Java package of the loader, if there is one."""

    source: str
    loader: str | None
    release: str


class JavaBuild(NamedTuple):
    """`inherited` has what the published POM takes from the user's, as XML by tag."""

    classes: Sequence[Entry] = ()
    sources: Sequence[Entry] = ()
    javadoc: Sequence[Entry] = ()
    inherited: Mapping[str, str] = EMPTY


def java_build(file: PackageFile, materials: Materials) -> JavaBuild:
    """The Java code of a file. Each source is built once, however many files hold it."""
    assert isinstance(file.package, MavenPackage)
    release = "8" if is_pom(file.source) else file.package.java_release
    job = JavaJob(file.source, loader_package(materials.plan, file), release)

    def build() -> JavaBuild:
        if job.source or job.loader:
            materials.progress(f"Building {job.source or 'the Java loader'}")
        return build_java(job, materials.plan, materials.root, materials.warnings)

    return materials.once(job, build)


def build_java(job: JavaJob, plan: Plan, root: Path, warnings: list[Finding]) -> JavaBuild:
    loader = []
    if job.loader:
        path = f"{job.loader.replace('.', '/')}/{LOADER_CLASS}.java"
        loader.append(made(path, java_loader(plan, job.loader), "the generated loader"))
    if is_pom(job.source):
        from nativeship.packagetypes.jvm.maven import run_maven

        build = run_maven(root, job.source, _compile(loader, job), warnings)
        sources = [*build.sources, *loader]
        return JavaBuild(build.classes, sources, _document(sources, warnings), build.inherited)
    files = without_binaries(_folder(root, job.source), warnings) if job.source else []
    sources = [*files, *loader]
    with ThreadPoolExecutor(1) as pool:
        javadoc = pool.submit(_document, sources, warnings)
        resources = [entry for entry in sources if not entry.path.endswith(".java")]
        return JavaBuild([*_compile(sources, job), *resources], sources, javadoc.result())


def _folder(root: Path, source: str) -> list[Entry]:
    if not (root / source).is_dir():
        raise missing_source("from", source, "is neither a folder nor a POM")
    if (root / source / "pom.xml").is_file():
        message = f"`from`: {source} is a Maven project, not a folder of Java sources"
        advice = f"write `from: {Path(source, 'pom.xml').as_posix()}`"
        raise Failure.of("missing-source", message, *places_of(source), help=advice)
    files = list(copied_folder(root / source, "", source))
    if not any(entry.path.endswith(".java") for entry in files):
        raise missing_source("from", source, "holds no .java file")
    return files


def _compile(sources: Sequence[Entry], job: JavaJob) -> list[Entry]:
    options = ["--release", job.release, "-g", "-proc:none", "-Xlint:-options", _PLAIN_CONCATENATION]
    advice = f"mend the sources; if they need a newer Java than {job.release}, set `java-release`"
    return _run_jdk("javac", options, sources, job.source, advice)


def _document(sources: Sequence[Entry], warnings: list[Finding]) -> list[Entry]:
    """Without the dependencies at hand, their types are simply not linked."""
    options = ["-quiet", "-notimestamp", "-Xdoclint:none", "--ignore-source-errors", "-docencoding", "UTF-8"]
    documented = [entry for entry in sources if entry.path != "module-info.java"]
    try:
        return _run_jdk("javadoc", options, documented, "", "the javadoc jar holds only a placeholder")
    except Failure as failure:
        warnings += (replace(finding, severity="warning") for finding in failure.findings)
        return []


def _run_jdk(
    tool: str, options: list[str], sources: Sequence[Entry], source: str, advice: str
) -> list[Entry]:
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
        arguments = [*_EVERYWHERE_ALIKE, *_QUICK_START, *options, "-cp", ".out", "-d", ".out", "@.files"]
        run_tool(tool, arguments, folder, *places_of(source), help=advice)
        return [made(each.path, each.read(), tool) for each in copied_folder(folder / ".out", "", tool)]
