"""Compile a folder of Java sources, which has no dependencies."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from nativeship.core.findings import fail_on_errors
from nativeship.package.entries import Entry
from nativeship.package.materials import Materials
from nativeship.package.sources import missing_source
from nativeship.packagetypes.jvm.builds.jdk import compiled, documented
from nativeship.packagetypes.jvm.builds.model import JavaBuild, Request
from nativeship.packagetypes.jvm.java_project import folder_faults
from nativeship.packagetypes.jvm.keys import MavenPackage


def build(requests: Sequence[Request], materials: Materials) -> Iterator[JavaBuild]:
    for file, loader in requests:
        assert isinstance(file.package, MavenPackage)
        job = file.source, tuple(loader), file.package.java_release
        yield materials.once(job, partial(_build, *job, materials))


def _build(source: str, loader: Sequence[Entry], release: str, materials: Materials) -> JavaBuild:
    if not source and not loader:
        return JavaBuild()
    materials.progress(f"Building {source or 'the Java loader'}")
    sources = [*(_files(source, materials) if source else ()), *loader]
    with ThreadPoolExecutor(1) as pool:
        javadoc = pool.submit(documented, sources, materials)
        resources = [entry for entry in sources if not entry.path.endswith(".java")]
        return JavaBuild([*compiled(sources, release, source), *resources], sources, javadoc.result())


def _files(source: str, materials: Materials) -> list[Entry]:
    if not (materials.root / source).exists():
        raise missing_source("from", source)
    fail_on_errors(folder_faults(materials.root, source))
    files = materials.project_folder(materials.root / source, "", source)
    if not any(entry.path.endswith(".java") for entry in files):
        raise missing_source("from", source, "holds no .java file that may be shipped")
    return files
