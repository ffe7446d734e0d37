"""An artifact or a matrix row is meant for one architecture, and its job builds for the runner's, which is
another.

Compilers and cibuildwheel build for the machine that they run on unless they are given a target, and
`macos-latest` is arm64. The artifact then holds a second copy of another platform's binary, and its own
platform is never published. The same goes for a job that is given another architecture's compiler or target,
or copies one library into the folders of two. It is a warning, because a build file can set the target too.
"""

from collections.abc import Iterator

from nativeship.check.wiring.heuristics.build_targets import (
    has_cross_compiler,
    may_be_universal,
    may_cross_compile,
    mentioned_architectures,
    stated_architectures,
)
from nativeship.check.wiring.naming import Kind, is_library, traits_of
from nativeship.check.wiring.proof import Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.formats.paths import Glob, shown
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.evaluate import scalars_in
from nativeship.formats.workflows.model import ArtifactUpload, Copy, Leg
from nativeship.formats.workflows.runners import runner_architecture

RULE = "wrong-architecture"

_UNAMBIGUOUS = ("aarch64", "x86_64")
"""The architectures that a name states clearly. `arm` and `x86` may also mean the 64-bit kinds."""


def check(trace: Trace) -> Iterator[Suspicion]:
    for flow in trace.flows:
        uploads = [each for each in flow.binaries if each.job in flow.schedule]
        found = [each for upload in uploads for each in _built_for_the_runner(upload, trace.sources)]
        wheels = [each for each in uploads if flow.binaries[each] == Kind.WHEEL]
        yield from found or _no_intel_mac(wheels, trace.sources)
        for upload in uploads:
            yield from _built_for_another_target(upload)
        for leg in dict.fromkeys(each.leg for each in uploads):
            yield from _one_library_for_two_architectures(leg, trace.sources)


def _built_for_the_runner(upload: ArtifactUpload, sources: Sources) -> Iterator[Suspicion]:
    job, native = upload.job, min(runner_architecture(upload.leg.runner), default="")
    meant = native and _other_architecture(upload, native)
    if meant and not may_cross_compile(upload, sources):
        yield Suspicion(
            f"job `{job.id}` builds `{upload.name}` for its {native} runner, but it is meant for {meant}",
            (upload.name.place.labelled("named here"), job.place_of("runs-on").labelled("built here")),
            f"give the build a target, or use an {meant} runner",
        )


def _other_architecture(upload: ArtifactUpload, native: str) -> str | None:
    """The architecture in its job's id, its name or its row, if the runner's is of another family."""
    leg = upload.leg
    named = traits_of(leg.job.id if traits_of(leg.job.id).architectures else upload.name)
    if not named.architectures and leg.job.legs[1:]:
        named = traits_of(" ".join(each for each in scalars_in(leg.row) if each != leg.runner))
    is_for_the_runner = named.systems <= traits_of(leg.runner).systems and "wasm" not in upload.name.lower()
    return min(named.architectures) if is_for_the_runner and named.contradicts(traits_of(native)) else None


def _built_for_another_target(upload: ArtifactUpload) -> Iterator[Suspicion]:
    """Report a job that is given a target, and never mentions the architecture in its artifact's name."""
    leg, meant = upload.leg, min(traits_of(upload.name).architectures, default="")
    is_native = meant in runner_architecture(leg.runner)
    if meant not in _UNAMBIGUOUS or is_native or len(leg.all(ArtifactUpload)) > 1:
        return
    stated = stated_architectures(leg)
    if stated and meant not in mentioned_architectures(leg) and not may_be_universal(leg):
        yield Suspicion(
            f"`{upload.name}` is meant for {meant}, but job `{leg.job.id}` builds for {min(stated)}",
            (upload.name.place.labelled("named here"), leg.job.place.labelled("built here")),
            f"give the build a compiler or a target for {meant}",
        )


def _one_library_for_two_architectures(leg: Leg, sources: Sources) -> Iterator[Suspicion]:
    firsts: dict[tuple[object, Glob], Copy] = {}
    for copy in (each for each in leg.all(Copy) if each.certain and is_library(shown(each.source))):
        first = firsts.setdefault((copy.step, copy.source), copy)
        ours, theirs = (traits_of(shown(each.target)).architectures for each in (copy, first))
        if not ours or not theirs or ours & theirs or "*" in shown(copy.source):
            continue
        if may_be_universal(leg) or has_cross_compiler("universal", sources):
            return
        # Any other command between the two may build the library again.
        if all(isinstance(each, Copy) for each in copy.earlier[leg.effects.index(first) :]):
            yield Suspicion(
                f"job `{leg.job.id}` copies one {copy.source[-1]} for both {min(theirs)} and {min(ours)}",
                (copy.step.place,),
                "build it for each architecture, or on macOS as a universal library",
            )
            return


def _no_intel_mac(wheels: list[ArtifactUpload], sources: Sources) -> Iterator[Suspicion]:
    """Report a build on `macos-latest` beside one for arm64, left from when that runner was x86-64."""
    macs = [each for each in wheels if each.leg.is_on_a_mac]
    if any(_may_be_for_intel(each, sources) for each in macs):
        return
    plain = (each for each in macs if each.leg.runner.lower() == "macos-latest" and not _asks_for_arm(each))
    for latest in plain:
        twins = (each for each in macs if _asks_for_arm(each) and _is_counterpart(each, latest))
        if twin := next(twins, None):
            yield Suspicion(
                f"`{latest.leg.label}` and `{twin.leg.label}` both build wheels for aarch64, "
                "as macos-latest is, and no job builds them for x86_64",
                (latest.job.matrix.place or latest.job.place,),
                "use macos-15-intel for one of them",
            )
            return


def _may_be_for_intel(upload: ArtifactUpload, sources: Sources) -> bool:
    leg = upload.leg
    if runner_architecture(leg.runner) != {"aarch64"} or mentioned_architectures(leg) - {"aarch64"}:
        return True
    if may_be_universal(leg):
        return True
    return not stated_architectures(leg) and may_cross_compile(upload, sources)


def _asks_for_arm(upload: ArtifactUpload) -> bool:
    """Whether the job asks for arm64 on purpose, by a target or by a runner of a fixed version."""
    return upload.leg.runner.lower() != "macos-latest" or bool(stated_architectures(upload.leg))


def _is_counterpart(upload: ArtifactUpload, latest: ArtifactUpload) -> bool:
    """Whether an arm64 build belongs with the one on `macos-latest`: it has the same job, or a target."""
    return upload.job is latest.job or bool(stated_architectures(upload.leg))
