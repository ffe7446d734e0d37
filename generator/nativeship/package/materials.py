"""What the package types make their files from."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from nativeship.build.manifest import BuiltFile, Manifest
from nativeship.core.findings import Finding
from nativeship.model.files import Member, PackageFile
from nativeship.model.plan import Plan
from nativeship.package.compression import Compressor
from nativeship.package.entries import Entry, copied
from nativeship.package.java import JavaBuild, JavaJob, build_java
from nativeship.package.python import PythonCode, read_python
from nativeship.plan.java import is_pom, loader_package
from nativeship.plan.python import import_name
from nativeship.spec.packages import MavenPackage

_LICENCE_FILE = re.compile(
    r"(?i)((un)?licen[cs]e|copying|notice)(-[\w.-]+|\.(md|txt|rst|lesser|lib|\w*(gpl|mit|bsd|apache)\w*))?"
)


@dataclass
class Materials:
    """`plan` is whole, and `packaged` has only the files that this run makes."""

    root: Path
    plan: Plan
    packaged: Plan
    manifests: Mapping[str, Manifest]
    compressor: Compressor
    progress: Callable[[str], None]
    warnings: list[Finding] = field(default_factory=list)
    _java: dict[JavaJob, JavaBuild] = field(default_factory=dict)
    _python: dict[tuple[str, str], PythonCode] = field(default_factory=dict)

    def built_files(self, member: Member) -> tuple[BuiltFile, ...]:
        return self.manifests[member.variant.id].files

    def built(self, member: Member, file: BuiltFile, path: str) -> Entry:
        source = self.root / member.variant.out_dir / file.path
        return Entry(path, source, file.sha256, file.size, member.variant.id, file.executable)

    def natives(self, members: Iterable[Member]) -> Iterator[Entry]:
        for member in members:
            for file in self.built_files(member):
                yield self.built(member, file, member.path_of(file.path, file.library))

    def index(self, member: Member) -> str:
        """For the loaders: each file's kind, name and path, with the libraries in the order of loading."""
        rows = (
            ("library" if file.library else "file", file.path, member.path_of(file.path, file.library))
            for file in self.built_files(member)
        )
        return "".join("\t".join(row) + "\n" for row in rows)

    @cached_property
    def licences(self) -> list[Entry]:
        files = (path for path in sorted(self.root.iterdir()) if _LICENCE_FILE.fullmatch(path.name))
        return [copied(path.name, path, path.name) for path in files if path.is_file()]

    def java(self, file: PackageFile) -> JavaBuild:
        assert isinstance(file.package, MavenPackage)
        release = "8" if is_pom(file.source) else file.package.java_release
        job = JavaJob(file.source, loader_package(self.plan, file), release)
        if job not in self._java:
            if job.source or job.loader:
                self.progress(f"Building {job.source or 'the Java loader'}")
            self._java[job] = build_java(job, self.plan, self.root, self.warnings)
        return self._java[job]

    def python(self, file: PackageFile) -> PythonCode:
        job = file.source, import_name(file.distribution, file.source)
        if job not in self._python:
            self._python[job] = read_python(self.root, *job, self.warnings)
        return self._python[job]
