"""Read the modules that a Gradle build publishes, as far as its files say."""

import re
from collections.abc import Iterator, Mapping, Sequence

from nativeship.adopt.bindings import Bindings
from nativeship.adopt.draft import Note
from nativeship.adopt.jvm.modules import (
    BUILDS_NATIVE_CODE,
    PER_PLATFORM,
    UNKNOWN_GROUP,
    BuildFiles,
    JavaModule,
    ModuleKind,
    scan_sources,
)
from nativeship.adopt.licences import spdx
from nativeship.adopt.repository import Repository, is_own
from nativeship.core.findings import Place
from nativeship.formats import gradle
from nativeship.formats.holes import without_holes
from nativeship.formats.jvm.tokens import index_of, text_of
from nativeship.formats.names import platform_in
from nativeship.formats.paths import shared_start

_EXEC_TASK = re.compile(r"""(?:task|val) (\w+) |.*?\b(?:register|create|task) [^"']*["'](\w+)["']""")
_UNKNOWN_PLATFORM = re.compile(r"«([^»]*(?i:platform|target|classifier|arch\b)|os|[^»]*O[sS])[^»]*»")
_ARTIFACT_ID = re.compile(r"\w[\w.-]*")
_OLDEST_API = 21
"""The NDK builds for nothing older."""
_NAMED_FOR_ANDROID = re.compile(r"(^|-)android($|-)")
_MULTIPLATFORM_PLUGINS = ("org.jetbrains.kotlin.multiplatform", "multiplatform", "multi-platform")
_APPLICATION_PLUGINS = ("com.android.application", "android-application")


def published_projects(repository: Repository, file: str) -> list[gradle.GradleProject]:
    """The libraries of the Gradle build that a file belongs to."""
    return _published(repository, _projects(repository, file))


def _projects(repository: Repository, file: str) -> list[gradle.GradleProject]:
    return [each for each in gradle.projects_of(repository.root, file) if each.file]


def _published(
    repository: Repository, projects: Sequence[gradle.GradleProject]
) -> list[gradle.GradleProject]:
    own = [each for each in projects if is_own(each.file) and not each.applies(*_APPLICATION_PLUGINS)]
    published = [each for each in own if each.applies(*gradle.PUBLISHING_PLUGINS)]
    published = published or [
        each
        for each in own
        if each.is_android or _has_content(repository, each) or each.applies("java", "java-library")
    ]
    # A root that applies plugins to all projects seldom has anything to publish itself.
    return [each for each in published if each.parent or not projects[1:] or _has_content(repository, each)]


def gradle_build(repository: Repository, file: str) -> BuildFiles:
    projects = _projects(repository, file)
    published = _published(repository, projects)
    code = {each.folder: scan_sources(repository, each.folder) for each in published}
    notes: list[Note] = []
    modules = [
        module for each in published for module in _gradle_modules(repository, each, code[each.folder], notes)
    ]
    folder = gradle.root_folder(repository.root, file)
    holders_first = sorted(published, key=lambda each: not code[each.folder][0])
    candidates = [str(folder / "gradle.properties")]
    for each in (*projects[:1], *holders_first):
        candidates += (each.file, str(each.folder / "version.properties"))
    versions = {file: text for file in candidates if (text := gradle.version_in(repository.root / file))}
    notes += _other_versions(versions)
    if not versions and any(each.calls("version") for each in projects[:1]):
        notes.append(Note("its version is computed: check `project.version`", Place(projects[0].file)))

    def first(block: str, name: str) -> str:
        values = (
            each.first_value(
                call for call in each.calls(name) if index_of(call.block.head, block) is not None
            )
            for each in published
        )
        return next(filter(None, values), "")

    bindings = Bindings(
        description="".join(each.assigned("description") for each in published[:1])
        or first("pom", "description")
        or "".join(each.properties.get("POM_DESCRIPTION", "") for each in holders_first[:1]),
        url=first("pom", "url"),
        license=spdx(first("license", "name")),
        developers=list(filter(None, [first("developer", "name")])),
        version_from=next(iter(versions), ""),
        notes=notes,
    )
    tasks = dict.fromkeys(task for each in projects for task in _native_tasks(each))
    files = [*(each.file for each in projects), *(str(folder / name) for name in gradle.SETTINGS_FILES)]
    return BuildFiles(modules, bindings, [f"--exclude-task={task}" for task in tasks], files)


def _other_versions(versions: Mapping[str, str]) -> list[Note]:
    """`versions` are by file, and the first becomes the project's."""
    others = [file for file, version in versions.items() if version != next(iter(versions.values()))]
    message = "all modules now get the project's one version, and this file has another"
    return [Note(message, Place(file)) for file in others[:1]]


def _has_content(repository: Repository, project: gradle.GradleProject) -> bool:
    return (repository.root / project.folder / "src").is_dir() or project.applies("java-platform")


def _native_tasks(project: gradle.GradleProject) -> Iterator[str]:
    """The names of the `Exec` tasks that run a native build."""
    for block in (each for script in project.scripts for each in script.blocks.values()):
        found = _EXEC_TASK.match(text_of(block.head))
        if found and "Exec" in text_of(block.head).split() and BUILDS_NATIVE_CODE.search(text_of(block.body)):
            yield found[1] or found[2]


def _gradle_modules(
    repository: Repository, project: gradle.GradleProject, code: tuple[bool, str], notes: list[Note]
) -> Iterator[JavaModule]:
    level = min_sdk(project)
    has_sources = (repository.root / project.folder / "src/main/java").is_dir()
    written = [_artifact_id(each) for each in project.artifacts(project.strings())]
    if not project.group or not all(written) or any(PER_PLATFORM in each for each in written):
        message = "its group or artifact id is computed: check the package's `coordinates`"
        notes.append(Note(message, Place(project.file)))
    for call in (each for each in project.calls("artifact") if "project (" in text_of(each.arguments[0])):
        message = "this attaches another project's jar: the new one has its libraries, but not its classes"
        notes.append(Note(message, call.place))
    group = project.group or UNKNOWN_GROUP
    is_multiplatform = project.applies(*_MULTIPLATFORM_PLUGINS) and _has_a_jvm_target(project)
    if is_multiplatform:
        notes.append(Note("of its Kotlin targets, only the JVM's is imported", Place(project.file)))
        # The plugin has a publication of its own for each target. Those that a script creates come on top.
        created = [_artifact_id(each) for each in project.artifacts(project.strings(), "create", "register")]
        own = next((each for each in written if each not in created), project.name)
        written = [f"{own}-jvm", *created]
    for artifact in dict.fromkeys(each or re.sub(r"[^\w.-]", "-", project.name) for each in written):
        makes_an_aar = any(re.search(r"\baar\b", text_of(each.top.body)) for each in project.scripts)
        if project.applies("java-platform"):
            yield JavaModule(group, artifact, ModuleKind.POM_ONLY, project.file)
        elif is_multiplatform:
            yield JavaModule(group, artifact, ModuleKind.LIBRARY, project.file, *code)
        elif project.is_android or (_NAMED_FOR_ANDROID.search(artifact) and makes_an_aar):
            source = str(project.folder / "src/main/java") if project.is_android else project.file
            if project.is_android:
                message = "the AAR gets only the Java code in `from`: for more, name a jar that Gradle built"
                notes.append(Note(message, Place(project.file)))
            yield JavaModule(group, artifact, ModuleKind.ANDROID_LIBRARY, source * has_sources, *code, level)
        else:
            yield JavaModule(group, artifact, ModuleKind.LIBRARY, project.file, *code)


def min_sdk(project: gradle.GradleProject) -> str:
    """The API level that its script or its manifest states. Empty if neither does."""
    calls = project.calls("minSdk", "minSdkVersion")
    level = project.first_value(calls) or "".join(map(project.catalog_version, calls[:1]))
    manifest = project.root / project.folder / "src/main/AndroidManifest.xml"
    if not level and manifest.is_file():
        level = "".join(re.findall(r'minSdkVersion="(\d+)"', manifest.read_text("utf-8", "replace"))[:1])
    return str(max(int(level), _OLDEST_API)) if level.isdigit() else ""


def _has_a_jvm_target(project: gradle.GradleProject) -> bool:
    blocks = (block for script in project.scripts for block in script.blocks.values())
    return any(text_of(each.head) == "kotlin" and index_of(each.body, "jvm") is not None for each in blocks)


def _artifact_id(values: Sequence[str]) -> str:
    """The id that a publication with these possible ids gets in the spec. Empty if none is known."""
    known = [each for each in values if _ARTIFACT_ID.fullmatch(each)]
    named = [each for each in values if platform_in(without_holes(each)).os]
    if named[1:] or any(map(_UNKNOWN_PLATFORM.search, values)):
        start = "".join(
            shared_start([tuple(re.findall("[^-]*-", each.partition("«")[0])) for each in values])
        )
        return start + PER_PLATFORM if start else ""
    return known[0] if known and len(known) == len(values) == 1 else ""
