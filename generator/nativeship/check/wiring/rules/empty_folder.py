"""A Maven profile, or a jar with a classifier, reads a folder that nothing fills.

Maven skips a missing folder with one line of log, and publishes a jar with no native library in it. A
folder counts as filled if a download or a `cp` puts files there, or the repository has some. The same goes
for the files that a POM attaches for several systems. Behind a script or a plugin that cannot be followed, it
is reported only if the job downloads binaries and none of those steps names the folder.

A Gradle project gets a warning if it packs some libraries from the downloads, and one for another system from
a folder that nothing fills.
"""

from collections.abc import Iterator

from nativeship.check.wiring.losses import unused_downloads
from nativeship.check.wiring.naming import has_word, is_library, systems_of_library, traits_of
from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import EmptyFolder, Flow
from nativeship.check.wiring.trace.gradle import inputs_of
from nativeship.core.findings import nearest
from nativeship.formats.paths import ANYTHING, covers, fixed_part, folder_of, is_file, is_known, select, shown
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import ArtifactDownload, GradleCommand, PackageCommand

RULE = "empty-folder"


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        for empty in flow.empty_folders:
            matters = isinstance(empty.effect, PackageCommand) or (
                _is_for_natives(empty, flow) and _is_output_used(empty, flow)
            )
            if matters and _is_likely_empty(empty, trace, flow):
                yield _suspicion(empty)
        for publisher in (each for each in flow.publishers_to("Maven") if each.traced):
            for command in publisher.effect.leg.all(GradleCommand)[-1:]:
                yield from _unfilled_gradle_inputs(command, trace.sources)


def _unfilled_gradle_inputs(command: GradleCommand, sources: Sources) -> Iterator[Suspicion]:
    """Report a library for another system that nothing brings, in a project that packs downloaded ones."""
    leg = command.leg
    filled = [(*folder, ANYTHING) for folder in leg.filled_folders]
    if not filled or command.earlier_unknown_programs:
        return
    libraries = [(module, path) for module, path, _ in inputs_of(command, sources) if is_library(path[-1])]
    unfilled = [(module, path) for module, path in libraries if not any(select(path, to) for to in filled)]
    gets_downloads = {module for module, path in libraries if (module, path) not in unfilled}
    for module, path in unfilled:
        own = leg.in_repository(path)
        is_foreign = traits_of(leg.runner).systems.isdisjoint(systems_of_library(path[-1]))
        if module in gets_downloads and is_foreign and not sources.locate(folder_of(own)):
            yield Suspicion(
                f"the Gradle project `{shown(module)}` packs {shown(path)}, "
                f"which nothing brings to job `{leg.job.id}`",
                (command.step.place,),
                "upload that library in its build job and download it there, or correct the build file",
            )


def _is_for_natives(empty: EmptyFolder, flow: Flow) -> bool:
    reading, classifier = empty.gap
    text = f"{classifier} {reading.profile.id if reading.profile else ''} {shown(reading.folder)}"
    is_named_so = traits_of(text).names_a_build or has_word(text, "libraries")
    is_filled_elsewhere = any(covers(reading.folder, download.folder) for download in flow.deliveries)
    has_a_jar = bool(classifier or (reading.profile and reading.profile.classifiers))
    # Any plugin may write below target/.
    is_a_payload = (
        has_a_jar and "target" not in reading.folder and not has_word(text, "diagnostics", "may-be-empty")
    )
    return is_known(reading.folder) and (is_named_so or is_filled_elsewhere or is_a_payload)


def _is_output_used(empty: EmptyFolder, flow: Flow) -> bool:
    """Whether the run's jars are meant for users. A run that only tests the POM needs no binaries."""
    runs = flow.publishers
    if empty.gap.reading.profile:
        runs = runs + flow.packers + flow.package_runs
    elif empty.effect.leg.all(ArtifactDownload):
        runs = runs + flow.packers
    return any(each.effect is empty.effect for each in runs)


def _is_likely_empty(empty: EmptyFolder, trace: Trace, flow: Flow) -> bool:
    strays = [each for each in unused_downloads(trace, flow) if each.leg is empty.effect.leg]
    if any(covers(empty.gap.reading.folder, each.folder) and each.is_wiped for each in strays):
        return False  # `download-unused` names the cause.
    if not empty.opaque_steps:
        return True
    downloads_in_place = any(
        each.has_sure_artifacts for each in flow.shipments if each.effect is empty.effect
    )
    folder = empty.gap.reading.folder
    names = [*folder[-2:], empty.gap.classifier] if is_file(folder) else folder[-1:]
    is_named = any(name in step.text for step in empty.opaque_steps for name in names)
    may_be_a_download = is_file(folder) and bool(empty.effect.leg.all(ArtifactDownload))
    return (downloads_in_place or may_be_a_download) and not is_named


def _suspicion(empty: EmptyFolder) -> Suspicion:
    (reading, classifier), effect, job = empty.gap, empty.effect, empty.effect.job
    proof = Proof(
        job,
        steps=(effect,),
        values=(reading.folder,),
        meanwhile=[*effect.earlier, effect],
        absent=reading.folder,
    )
    folder = shown(reading.folder + (fixed_part(reading.includes[0]) if reading.includes else ()))
    owners = [f"the profile `{reading.profile.id}`"] if reading.profile else []
    owners += [f"the classifier `{classifier}`"] if classifier else []
    places = [
        reading.place.labelled("read here"),
        effect.step.place.labelled("nothing has filled it by here"),
    ]
    downloads = {shown(each.folder[: len(reading.folder)]): each for each in effect.leg.all(ArtifactDownload)}
    expects_binaries = classifier or downloads or isinstance(effect, PackageCommand)
    if close := nearest(shown(reading.folder), downloads.keys() - {shown(reading.folder)}, 0.92):
        places.append(downloads[close].folder_at.labelled("the nearest download"))
    return Suspicion(
        f"{' for '.join(owners) or 'the main package'} reads {folder}, which nothing fills in job `{job.id}`",
        tuple(places),
        f"build those binaries, and download them to {folder} in `{job.id}`",
        proof if expects_binaries else None,
    )
