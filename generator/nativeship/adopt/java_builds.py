"""The modules that a repository's Maven and Gradle builds publish, as far as their files say."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from pathlib import PurePosixPath
from typing import NamedTuple

from nativeship.adopt.bindings import Bindings
from nativeship.adopt.draft import Note
from nativeship.adopt.licences import spdx
from nativeship.adopt.repository import Repository, is_own
from nativeship.core.findings import Place
from nativeship.formats import gradle
from nativeship.formats.maven.pom import Pom
from nativeship.packagetypes.jvm.reactor import coordinate_in, modules_of, packaging_in

_NATIVE_METHOD = re.compile(rb"(?m)^[\w \t@{]*\b(native\s+[\w.<>\[\] ]+\(|external\s+fun\b)")
_LOADS_A_FILE = re.compile(rb"\b(System|getRuntime\(\))\s*\.\s*load\s*\(|\bNative\.(load|register)\s*\(")
_BUILDS_NATIVE_CODE = re.compile(r"\b(cmake|make|cargo|meson)\b|build[\w-]*\.(sh|bat|ps1)\b")
_EXEC_TASK = re.compile(
    r"""task\s+(\w+)\s*\(\s*type:\s*Exec\b|register\s*<Exec>\s*\(\s*"(\w+)"|register\s*\(\s*["'](\w+)["']\s*,\s*Exec\b"""
)
_NOT_DEPLOYED = (
    "properties/maven.deploy.skip",
    "properties/skipPublishing",
    "build/plugins/plugin[artifactId='maven-deploy-plugin']/configuration/skip",
    "build/plugins/plugin[artifactId='central-publishing-maven-plugin']/configuration/skipPublishing",
)
_NAMED_FOR_ANDROID = re.compile(r"(^|-)android($|-)")
_PUBLISHING_PLUGINS = ("maven-publish", "com.vanniktech.maven.publish")


class ModuleKind(Enum):
    """What a module gives its users."""

    LIBRARY = auto()
    ANDROID_LIBRARY = auto()
    POM_ONLY = auto()


class JavaModule(NamedTuple):
    """A module that is published. `source` is its package's `from`."""

    group: str
    artifact: str
    kind: ModuleKind
    source: str
    has_native_methods: bool = False
    loader_file: str = ""
    """A source file that loads a native library from a path."""
    min_sdk: str = ""


class BuildFiles(NamedTuple):
    """A Maven reactor or a Gradle build. `bindings` has what it says about the project."""

    modules: Sequence[JavaModule]
    bindings: Bindings
    skip_native: Sequence[str]
    """The arguments that keep it from building the native code."""
    files: Sequence[str]


def builds_in(repository: Repository) -> Iterator[BuildFiles]:
    """Each build once, the nearest to the root first."""
    seen: set[str] = set()
    for file in repository.files_named("pom.xml", *gradle.BUILD_FILES, *gradle.SETTINGS_FILES):
        if file not in seen and "buildSrc/" not in file:
            build = read_build(repository, file)
            seen.update(build.files)
            yield build


def read_build(repository: Repository, file: str) -> BuildFiles:
    return _maven_build(repository, file) if file.endswith(".xml") else _gradle_build(repository, file)


def _maven_build(repository: Repository, file: str) -> BuildFiles:
    poms = modules_of(Pom(repository.root, file))
    published = [each for each in poms if is_own(each.file) and _is_deployed(each)]
    modules = [
        JavaModule(
            *coordinate_in(pom),
            ModuleKind.POM_ONLY if packaging_in(pom) == "pom" else ModuleKind.LIBRARY,
            pom.file,
            *_scan(repository, PurePosixPath(*pom.folder)),
        )
        for pom in published
    ]
    main = next(
        (pom for pom, module in zip(published, modules, strict=True) if module.has_native_methods), poms[0]
    )

    def first(element: str) -> str:
        return next(iter(main.inherited(element)), "")

    bindings = Bindings(
        name=main.own("artifactId"),
        description=first("description"),
        url=first("url"),
        license=spdx(first("licenses/license/name")),
        developers=list(filter(None, main.inherited("developers/developer/name"))),
        version_from=file,
    )
    runs = (
        each
        for pom in poms
        for each in pom.element.iterfind(".//plugin[artifactId='exec-maven-plugin']//execution")
    )
    builds_native = any(_BUILDS_NATIVE_CODE.search(" ".join(each.itertext())) for each in runs)
    return BuildFiles(modules, bindings, ["-Dexec.skip=true"] * builds_native, [each.file for each in poms])


def _is_deployed(pom: Pom) -> bool:
    is_library = pom.own("packaging") not in ("war", "ear", "maven-plugin")
    return is_library and not any("true" in pom.inherited(path) for path in _NOT_DEPLOYED)


def _gradle_build(repository: Repository, file: str) -> BuildFiles:
    projects = [each for each in gradle.projects_of(repository.root, file) if each.file]
    own = [each for each in projects if is_own(each.file) and "android.application" not in each.script]
    published = [each for each in own if each.applies(*_PUBLISHING_PLUGINS)]
    published = published or [each for each in own if each.is_android or each.applies("java", "java-library")]
    modules = [module for project in published for module in _gradle_modules(repository, project)]
    folder = gradle.root_folder(repository.root, file)
    with_version = (str(folder / "gradle.properties"), *(each.file for each in projects))
    script = "\n".join(each.script for each in published)
    main = published[0] if published else None
    bindings = Bindings(
        description=main.assigned("description") if main else "",
        url=_first_in(script, "pom", "url"),
        license=spdx(_first_in(script, "license", "name")),
        developers=list(filter(None, [_first_in(script, "developer", "name")])),
        version_from=next((each for each in with_version if gradle.version_in(repository.root / each)), ""),
        notes=[
            Note(
                "its group or artifact id is computed: correct the package's `coordinates`", Place(each.file)
            )
            for each in published
            if not each.group or None in each.artifacts
        ],
    )
    tasks = [
        "".join(found.groups(""))
        for each in projects
        for found in _EXEC_TASK.finditer(each.script)
        if _BUILDS_NATIVE_CODE.search(each.script[found.end() :].partition("\n}")[0])
    ]
    files = [*(each.file for each in projects), *(str(folder / name) for name in gradle.SETTINGS_FILES)]
    return BuildFiles(modules, bindings, [f"--exclude-task={task}" for task in tasks], files)


def _gradle_modules(repository: Repository, project: gradle.GradleProject) -> Iterator[JavaModule]:
    code = _scan(repository, project.folder)
    min_sdk = re.search(r"""\bminSdk(?:Version)?\W{1,4}(\d+)""", project.script)
    # The NDK builds for nothing older than API level 21.
    level = str(max(int(min_sdk[1]), 21)) if min_sdk else ""
    has_sources = (repository.root / project.folder / "src/main/java").is_dir()
    for artifact in dict.fromkeys(each or project.name for each in project.artifacts):
        group = project.group or "com.example"
        if project.applies("java-platform"):
            yield JavaModule(group, artifact, ModuleKind.POM_ONLY, project.file)
        elif project.is_android or (
            _NAMED_FOR_ANDROID.search(artifact) and re.search(r"\baar\b", project.script)
        ):
            source = str(project.folder / "src/main/java") if project.is_android else project.file
            yield JavaModule(group, artifact, ModuleKind.ANDROID_LIBRARY, source * has_sources, *code, level)
        else:
            yield JavaModule(group, artifact, ModuleKind.LIBRARY, project.file, *code)


def _first_in(script: str, block: str, name: str) -> str:
    """The first literal that is given to `name` after `block {`."""
    found = re.search(rf"""(?s)\b{block}\s*\{{.*?\b{name}\s*(?:=|\.set\()\s*["']([^"'$\n]+)["']""", script)
    return found[1] if found else ""


def _scan(repository: Repository, folder: PurePosixPath) -> tuple[bool, str]:
    """Whether a module's sources declare native methods, and the first of them that loads a library."""
    start = f"{folder / 'src/main'}/"
    files = (each for each in repository.files if each.startswith(start) and each.endswith((".java", ".kt")))
    sources = {file: (repository.root / file).read_bytes() for file in files}
    loaders = (file for file, text in sources.items() if _LOADS_A_FILE.search(text))
    return any(map(_NATIVE_METHOD.search, sources.values())), next(loaders, "")
