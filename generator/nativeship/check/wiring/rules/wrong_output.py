"""A step takes what a build made under a name or from a folder that the build does not use.

Cargo writes to the `target` of the crate's workspace: with `--target` to `target/<triple>/release`, and
without `--release` to `debug`. It turns a crate's `-` into `_`, and puts `lib` before a library's name except
on Windows. Gradle writes jars to `build/libs`. An upload ignores `working-directory`, and its path may be
left from before a project was moved. It then finds nothing, and passes. It is a warning, because settings
outside the repository can move a build's output.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from nativeship.check.wiring.heuristics.cargo_output import (
    cargo_builds_before,
    corrected_library_name,
    has_build_config,
    is_copied_to_target,
    output_folder,
    reads_output,
    workspace_of,
)
from nativeship.check.wiring.heuristics.folder_names import may_be_made, moved_folder, unusual_folder
from nativeship.check.wiring.heuristics.mentions import is_in_a_file, mentions, runs_a_program
from nativeship.check.wiring.proof import Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.formats.holes import is_literal
from nativeship.formats.paths import Glob, folder_of, glob_of, is_known, shown
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.evaluate import resolved
from nativeship.formats.workflows.model import (
    ArtifactUpload,
    CargoCommand,
    Copy,
    Effect,
    GradleCommand,
    Leg,
    Opaque,
)
from nativeship.formats.workflows.nodes import text_at

RULE = "wrong-output"

_BUILDS = r"auditwheel|bdist_wheel|-m build|(?:cargo|maturin|poetry|uv) build|cibuildwheel|gradlew|\bmvnw?\b"
_OUTPUT_FOLDERS = {
    "build": ("settings.gradle", "settings.gradle.kts", "CMakeLists.txt"),
    "dist": ("pyproject.toml",),
    "target": ("Cargo.toml", "pom.xml"),
    "wheelhouse": (),
}
"""The usual folders of builds, each with the files that may make it at the top of the repository."""


def check(trace: Trace) -> Iterator[Suspicion]:
    sources = trace.sources
    for flow in trace.flows:
        for leg in dict.fromkeys(each.leg for each in flow.pipeline.all(CargoCommand)):
            yield from _cargo_folders(leg, sources)
            yield from _cargo_workspace(leg, sources)
            yield from _cargo_names(leg, sources)
        for leg in dict.fromkeys(each.leg for each in flow.pipeline.all(GradleCommand)):
            yield from _gradle_folders(leg, sources)
        for upload in flow.binaries:
            if upload in flow.published:
                yield from _debug_build(upload)
            takes_no_known_file = all(each.anywhere for each in flow.taken.get(upload, ()))
            if takes_no_known_file and not upload.step.parent:
                yield from _above_the_working_directory(upload, sources)
                unmentioned = list(_unmentioned_folder(upload, sources)) if upload in flow.downloaded else []
                yield from unmentioned or _outdated_path(upload, sources)
                yield from _written_to_another_path(upload)


def _suspicion(reader: Effect, taken: str, fact: str, right: str) -> Suspicion:
    message = f"job `{reader.job.id}` takes {taken}, but {fact} {right}"
    return Suspicion(message, (reader.paths_place,), f"take {right}")


def _debug_build(upload: ArtifactUpload) -> Iterator[Suspicion]:
    if {output_folder(each)[-1:] for each in upload.paths} == {("debug",)}:
        message = f"job `{upload.job.id}` publishes `{upload.name}` from Cargo's debug build"
        yield Suspicion(message, (upload.paths_at,), "build with `--release`, and take that build")


def _unmentioned_folder(upload: ArtifactUpload, sources: Sources) -> Iterator[Suspicion]:
    """Report an upload from a folder that no tool makes by default, and that nothing names."""
    if any(isinstance(each, Opaque) and each.may_upload for each in upload.earlier[-1:]):
        return  # An unknown action chooses its own folder.
    for path in (upload.leg.in_repository(each) for each in upload.paths):
        name = unusual_folder(folder_of(path), sources)
        if name and not may_be_made(name, upload.step, sources):
            message = (
                f"job `{upload.job.id}` takes {shown(path)}, but no step or build file mentions `{name}`"
            )
            yield Suspicion(message, (upload.paths_at,), "take the files from where the build writes them")


def _outdated_path(upload: ArtifactUpload, sources: Sources) -> Iterator[Suspicion]:
    """Report a path that leads through a folder which has been moved or removed."""
    for path in (upload.leg.in_repository(folder_of(each)) for each in upload.paths):
        if right := moved_folder(path, upload.step, sources):
            message = f"job `{upload.job.id}` takes files from {shown(path)}, a folder that nothing makes"
            yield Suspicion(message, (upload.paths_at,), f"did you mean {shown(right)}?")


def _written_to_another_path(upload: ArtifactUpload) -> Iterator[Suspicion]:
    """Report an upload from outside the workspace, if the commands have that folder at another path."""
    folder = upload.root
    if folder[:1] in (("",), ("~",)) and folder[1:] and is_known(folder):
        words = ((word.rpartition("=")[2], each) for _, each in upload.leg.commands for word in each.words)
        paths = [glob_of(word, each.folder) for word, each in words if folder[-1] in word]
        named = {path[: path.index(folder[-1]) + 1] for path in paths if folder[-1] in path}
        is_home = any(each[:2] in (("", "home"), ("", "Users"), ("", "root")) for each in (folder, *named))
        if named and folder not in named and not is_home and all(map(is_known, named)):
            yield _suspicion(upload, shown(folder), "its commands write to", shown(min(named)))


def _above_the_working_directory(upload: ArtifactUpload, sources: Sources) -> Iterator[Suspicion]:
    """Report an upload that assumes `working-directory`. An action's paths start at the workspace's top."""
    leg, tops = upload.leg, {path[0] for path in upload.paths if path}
    if len(tops) != 1 or (top := min(tops)) not in _OUTPUT_FOLDERS:
        return
    default = leg.job.defaults
    if not any("working-directory" in each for each in (default, *leg.job.steps)):
        return
    steps = [*takewhile(lambda each: each is not upload.step.table, leg.written_steps)]
    builds = [each for each in steps if re.search(_BUILDS, text_at(each, "run") or "")]
    folders = {
        glob_of(resolved((default | each).get("working-directory"), leg.scope) or "") for each in builds
    }
    if len(folders) != 1 or not (folder := min(folders)) or not sources.locate(folder):
        return
    text = "\n".join(map(leg.text_of, steps))
    scripts = "\n".join([text, *(each.text for each in leg.all(Opaque))])
    # A workspace or a parent build keeps its output at the top.
    has_a_parent = any(sources.file((name,)) for name in _OUTPUT_FOLDERS[top])
    if not has_a_parent and not re.search(r"(?i)\.\.|workspace", text) and not mentions(scripts, top):
        yield _suspicion(upload, top, "its scripts build in", shown((*folder, top)))


def _paths_read(leg: Leg) -> Iterator[tuple[Effect, Glob]]:
    return ((each, path) for each in leg.effects for path in each.paths_read)


def _gradle_folders(leg: Leg, sources: Sources) -> Iterator[Suspicion]:
    for reader, path in _paths_read(leg):
        if path[-3:-1] != ("build", "lib") or not path[-1].endswith(("*", ".jar")):
            continue
        is_gradles = all(isinstance(each, GradleCommand) for each in filter(runs_a_program, reader.earlier))
        if is_gradles and not is_in_a_file("build/lib", "build", sources):
            yield _suspicion(reader, shown(path), "Gradle writes jars to", shown((*path[:-2], "libs")))


def _cargo_names(leg: Leg, sources: Sources) -> Iterator[Suspicion]:
    for reader, path in _paths_read(leg):
        is_cargo_output = "target" in path and not is_copied_to_target(reader)
        if not is_cargo_output or not (right := corrected_library_name(path[-1], sources)):
            continue
        is_renamed = any(path[-1] in each.text for each in reader.earlier if isinstance(each, Opaque))
        if not is_renamed and not mentions(reader.step.text, right):
            yield _suspicion(reader, path[-1], "Cargo names that library", right)


def _cargo_folders(leg: Leg, sources: Sources) -> Iterator[Suspicion]:
    read = [each.source for each in leg.all(Copy)] + [path for _, path in _paths_read(leg)]
    for reader in leg.effects:
        folders = [*map(output_folder, reader.paths_read)]
        builds = cargo_builds_before(reader) if folders and all(folders) else []
        # A job may look in each of the folders that one of its legs writes to.
        is_found = any(reads_output(path, build.output) for build in builds for path in read)
        if builds and not is_found and not has_build_config(builds[0], sources):
            taken, written = (shown(("target", *each)) for each in (folders[0], builds[-1].output))
            yield _suspicion(reader, f"files from {taken}", "Cargo writes to", written)


def _cargo_workspace(leg: Leg, sources: Sources) -> Iterator[Suspicion]:
    for reader, path in _paths_read(leg):
        builds = cargo_builds_before(reader) if output_folder(path) else []
        if not builds or any(has_build_config(each, sources) for each in builds):
            continue
        workspaces = [workspace_of(leg.in_repository(each.folder), sources) for each in builds]
        taken = leg.in_repository(path[: path.index("target")])
        known = [each for each in workspaces if each is not None]
        if known == workspaces and taken not in known and all(map(is_literal, taken)):
            written = shown((*leg.checkout, *known[-1], "target"))
            yield _suspicion(reader, shown(path), "Cargo writes to", written)
