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
from nativeship.formats.paths import (
    ANYTHING,
    covers,
    fixed_part,
    folder_of,
    is_file,
    is_known,
    relative_to,
    select,
    shown,
)
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import ArtifactDownload, Copy, GradleCommand, Opaque, PackageCommand

RULE = "empty-folder"


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        for empty in flow.empty_folders:
            matters = isinstance(empty.effect, PackageCommand) or (
                _is_for_natives(empty, flow) and _is_output_used(empty, flow)
            )
            if matters and _is_likely_empty(empty, trace, flow):
                yield _suspicion(empty)
        for publisher in (each for each in flow.publishers if each.channel == "Maven" and each.traced):
            for command in publisher.effect.leg.all(GradleCommand)[-1:]:
                yield from _gradle_inputs(command, trace.sources)


def _gradle_inputs(command: GradleCommand, sources: Sources) -> Iterator[Suspicion]:
    """A project takes some libraries from the downloads, and another system's from a folder beside them."""
    leg = command.leg
    filled = [each.folder for each in leg.all(ArtifactDownload)] + [each.target for each in leg.all(Copy)]
    if not filled or any(type(each) is Opaque for each in command.earlier):
        return
    libraries = [(module, path) for module, path, _ in inputs_of(command, sources) if is_library(path[-1])]
    unfilled = [
        each for each in libraries if not any(select(each[1], (*folder, ANYTHING)) for folder in filled)
    ]
    gets_downloads = {module for module, path in libraries if (module, path) not in unfilled}
    for module, path in unfilled:
        own = relative_to(leg.checkout, path)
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
    effect = empty.effect
    is_asked_for = bool(empty.gap.reading.profile or effect.leg.all(ArtifactDownload))
    runs = flow.publishers + (flow.packers if is_asked_for else [])
    return any(
        each.effect is effect for each in runs + (flow.package_runs if empty.gap.reading.profile else [])
    )


def _is_likely_empty(empty: EmptyFolder, trace: Trace, flow: Flow) -> bool:
    strays = [each for each in unused_downloads(trace, flow) if each.leg is empty.effect.leg]
    if any(covers(empty.gap.reading.folder, each.folder) and each.is_wiped for each in strays):
        return False  # `download-unused` names the cause.
    if not empty.opaque_steps:
        return True
    packed = (file for each in flow.shipments if each.effect is empty.effect for file in each.files)
    downloads_in_place = any(file.origin and not file.uncertain for file in packed)
    folder = empty.gap.reading.folder
    names = [*folder[-2:], empty.gap.classifier] if is_file(folder) else folder[-1:]
    is_named = any(name in step.text for step in empty.opaque_steps for name in names)
    expects_downloads = downloads_in_place or (
        is_file(folder) and bool(empty.effect.leg.all(ArtifactDownload))
    )
    return expects_downloads and not is_named


def _suspicion(empty: EmptyFolder) -> Suspicion:
    (reading, classifier), effect, job = empty.gap, empty.effect, empty.effect.job
    proof = Proof(job, False, (effect,), (reading.folder,), [*effect.earlier, effect], absent=reading.folder)
    folder = shown(reading.folder + (fixed_part(reading.includes[0]) if reading.includes else ()))
    owners = [f"the profile `{reading.profile.id}`"] if reading.profile else []
    owners += [f"the classifier `{classifier}`"] if classifier else []
    places = [
        reading.place.labelled("read here"),
        empty.effect.step.place.labelled("nothing has filled it by here"),
    ]
    downloads = {
        shown(each.folder[: len(reading.folder)]): each for each in empty.effect.leg.all(ArtifactDownload)
    }
    if close := nearest(shown(reading.folder), downloads.keys() - {shown(reading.folder)}, 0.92):
        places.append(downloads[close].folder_at.labelled("the nearest download"))
    return Suspicion(
        f"{' for '.join(owners) or 'the main package'} reads {folder}, which nothing fills in job `{job.id}`",
        tuple(places),
        f"build those binaries, and download them to {folder} in `{job.id}`",
        proof
        if classifier or isinstance(effect, PackageCommand) or effect.leg.all(ArtifactDownload)
        else None,
    )
