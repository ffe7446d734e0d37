"""A job copies, uploads or publishes binaries from a folder that nothing has filled, or copies downloads
into a folder that does not exist.

The step fails on the day of the release, or the release goes out with no files. Each job starts with an
empty workspace, so usually a download is missing, or puts its files somewhere else.
"""

from collections.abc import Iterator

from nativeship.check.wiring.heuristics.mentions import mentions
from nativeship.check.wiring.naming import is_diagnostic, is_library
from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow
from nativeship.facts.wiring import listed
from nativeship.formats.holes import is_literal, may_match
from nativeship.formats.names import words_in
from nativeship.formats.paths import (
    ANYTHING,
    Glob,
    fixed_part,
    glob_of,
    is_file,
    is_known,
    is_outside,
    select,
    shown,
)
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import (
    ArtifactDownload,
    ArtifactUpload,
    Copy,
    Effect,
    GitCommit,
    MavenCommand,
    Opaque,
    PublishStep,
    Remove,
    Write,
)

RULE = "missing-file"

_CREATE_NOTHING = ("mkdir", "ls", "tree", "echo", "cp", "mv", "zip", "unzip", "find")


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        yield from _missing_copy_sources(flow, trace)
        yield from _missing_published_files(flow, trace)
    for flow in trace.flows:
        yield from _misspelt_assets(flow)
        yield from _missing_target_folders(flow, trace.sources)
        yield from _empty_uploads(flow, trace.sources)


def _misspelt_assets(flow: Flow) -> Iterator[Suspicion]:
    """Report a file that is published by name, when the downloads hold only one with a similar name."""
    for step in (each.effect for each in flow.publishers if isinstance(each.effect, PublishStep)):
        names = {path[-1] for each in flow.delivered_to(step.leg) for path in each.paths if is_file(path)}
        for name in (path[-1] for path in step.paths or () if is_file(path) and is_literal(path[-1])):
            is_made = any(name in each.step.text for each in step.earlier if each.step is not step.step)
            close = next((each for each in sorted(names) if words_in(each) == words_in(name)), None)
            if close and not is_made and not any(may_match(each, name) for each in names):
                message = f"job `{step.job.id}` publishes {name}, but it downloads {close}"
                yield Suspicion(message, (step.step.place,), f"publish {close}")


def _missing_copy_sources(flow: Flow, trace: Trace) -> Iterator[Suspicion]:
    reported = set()
    for copy, files in flow.copied.items():
        if copy.leg in reported or any(not each.anywhere for each in files):
            continue
        awaited = [each for each in flow.uploads if each.job in copy.job.upstream and not is_diagnostic(each)]
        named = next((each for each in awaited if each.name in copy.source), None)
        needs_files = awaited and (copy.certain or _is_downloaded_but_unread(flow, copy, named))
        if needs_files and _is_source_missing(trace, copy, named):
            reported.add(copy.leg)
            yield _suspicion(flow, copy, named)


def _missing_published_files(flow: Flow, trace: Trace) -> Iterator[Suspicion]:
    for step in (each.effect for each in flow.publishers if each.job.upstream and not each.files):
        if isinstance(step, PublishStep) and step.paths and _has_no_files(trace, step):
            yield Suspicion(
                f"job `{step.job.id}` publishes {shown(step.paths[0])}, where no step has put anything",
                (step.step.place,),
                "upload the files as an artifact in the job that builds them, and download them here",
            )


def _is_downloaded_but_unread(flow: Flow, copy: Copy, named: ArtifactUpload | None) -> bool:
    """Whether the job downloads the artifact, and no copy in any branch of its scripts finds it."""
    downloads = {each for each in copy.leg.all(ArtifactDownload) if named in flow.deliveries[each]}
    return bool(downloads) and not any(file.download in downloads for file in flow.copied_in(copy.leg))


def _has_no_files(trace: Trace, step: PublishStep) -> bool:
    """Whether a job that only checks out the repository looks in folders that it does not have."""
    folders = [fixed_part(step.leg.in_repository(path))[:1] for path in step.paths or ()]
    is_idle = all(isinstance(each, Remove) for each in step.earlier) and not any(
        each.place < step.step.place for each, _ in step.leg.commands
    )
    return is_idle and all(is_known(each) and not trace.sources.locate(each) for each in folders)


def _is_source_missing(trace: Trace, copy: Copy, named: ArtifactUpload | None) -> bool:
    source = fixed_part(copy.leg.in_repository(copy.source))
    may_be_there = not source or not is_known(source) or trace.sources.locate(source)
    if may_be_there or copy.step.optional or copy.step.condition is not True:
        return False
    if source[-1] in listed("commands", "usual"):
        return False  # `misread-yaml` names the cause.
    programs = _programs_before(copy)
    if any(isinstance(each, Opaque) and each.may_download for each in programs):
        return False
    name = named.name if named else source[trace.sources.depth_of(source)]
    for command in (command for step, command in copy.leg.commands if step.place <= copy.step.place):
        words = () if command.words[0] in _CREATE_NOTHING else command.words
        if mentions(" ".join([command.output, *words]), name):
            return False
    holds_binaries = (
        not is_file(copy.source) or is_library(copy.source[-1]) or copy.source[-1].endswith(".whl")
    )
    return bool(named) or (holds_binaries and not programs and not is_outside(source))


def _programs_before(effect: Effect) -> list[Effect]:
    """The earlier steps that may have made files unseen."""
    return [each for each in effect.earlier_programs if not isinstance(each, GitCommit)]


def _empty_uploads(flow: Flow, sources: Sources) -> Iterator[Suspicion]:
    """Report a job that only gathers binaries, and then uploads a path where none of them lies."""
    for upload in (each for each in flow.binaries if each.job in flow.schedule and not flow.taken[each]):
        downloads = [each for each in upload.earlier if isinstance(each, ArtifactDownload)]
        folders = (fixed_part(upload.leg.in_repository(each)) for each in upload.paths)
        if (
            downloads
            and all(flow.deliveries[each] for each in downloads)
            and not _programs_before(upload)
            and not any(command.output for _, command in upload.leg.commands)
            and all(each and is_known(each) and not sources.locate(each) for each in folders)
        ):
            yield Suspicion(
                f"job `{upload.job.id}` uploads {shown(upload.paths[0])}, where no step has put anything",
                (upload.paths_at.labelled("read here"), downloads[0].folder_at.labelled("downloaded here")),
                "correct the `path`; without `merge-multiple`, each artifact gets a folder of its own",
            )


def _missing_target_folders(flow: Flow, sources: Sources) -> Iterator[Suspicion]:
    """Report a `cp` or `mv` of downloads into a folder that does not exist. They make no folders."""
    for copy, files in flow.copied.items():
        folder, leg = copy.needed_folder, copy.leg
        own = leg.in_repository(folder)
        is_absent = own and all(map(is_literal, own)) and sources.locate(own[:1]) and not sources.locate(own)
        if is_absent and any(each.download for each in files) and not _may_make(copy, folder, sources):
            yield Suspicion(
                f"job `{copy.job.id}` copies downloads into {shown(folder)}, a folder that no step has made",
                (copy.step.place,),
                f"run `mkdir -p {shown(folder)}` first; git keeps no empty folder",
            )


def _may_make(copy: Copy, folder: Glob, sources: Sources) -> bool:
    """Whether something before the copy may make the folder."""
    if sources.submodule_at(copy.leg.in_repository(folder)):
        return True
    made = [
        glob_of(word, command.folder)
        for _, command in copy.leg.commands
        if command.words[0].lower() in ("mkdir", "new-item")
        for word in command.words[1:]
    ]
    for effect in copy.earlier:
        match effect:
            case Opaque() | MavenCommand():
                return True
            case ArtifactDownload(folder=path) | Write(path=path):
                made.append((*path, ANYTHING))
            case Copy(target=path) if effect.needed_folder != folder:
                made.append((*path, ANYTHING))
    return any(select(folder, path) for path in made)


def _suspicion(flow: Flow, copy: Copy, named: ArtifactUpload | None) -> Suspicion:
    downloads = [
        each for each in copy.leg.all(ArtifactDownload) if not named or named in flow.deliveries[each]
    ]
    places = [copy.step.place.labelled("read here")]
    places += [each.folder_at.labelled(f"this downloads to {shown(each.folder)}") for each in downloads[:1]]
    return Suspicion(
        f"job `{copy.job.id}` reads {shown(copy.source)}, where no step has put anything",
        tuple(places),
        f"download {f'`{named.name}`' if named else 'the binaries'} to that folder, or correct the command",
        Proof(
            copy.job,
            fails=True,
            steps=(copy,),
            values=(copy.source,),
            meanwhile=copy.earlier,
            absent=copy.source,
        ),
    )
