"""A module's build file, loader or resource folders name a platform, and no job of its release builds for it.

The jar is published, and fails to load there. Usually the release runs on one Linux machine, or a new module
or platform has no job yet. It is a warning, and is left out if the repository holds such a library, or if
the build may fetch or cross-compile one.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

from nativeship.check.wiring.heuristics.build_targets import has_cross_compiler
from nativeship.check.wiring.naming import has_word, systems_of_library, traits_of
from nativeship.check.wiring.proof import Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.facts.wiring import mapped
from nativeship.formats.names import platform_in
from nativeship.formats.paths import shown
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import ArtifactDownload, Leg, Opaque, PublishStep
from nativeship.formats.workflows.runners import runner_architecture

if TYPE_CHECKING:
    from nativeship.check.wiring.heuristics.expected_platforms import ExpectedPlatform

RULE = "platform-not-built"

_ARCHITECTURES = ("", "aarch64", "x86_64")
_FETCHES = r"(?i)download|\b(?:curl|wget)\b|unpack|zipTree"
_PLATFORM_WORD = r"linux|darwin|mac_?os|osx|win(?:dows|32|64)|aarch_?64|arm64|x86[_-]64|x64|amd64"


def check(trace: Trace) -> Iterator[Suspicion]:
    publishers = {each: flow for flow in trace.flows for each in flow.publishers if _publishes_jars(each)}
    legs = [*dict.fromkeys(leg for each, flow in publishers.items() for leg in _legs_before(flow, each))]
    are_runners_known = all(traits_of(leg.runner).systems for leg in legs)
    if not publishers or not are_runners_known or not all(each.traced for each in publishers):
        return
    from nativeship.check.wiring.heuristics.expected_platforms import expected_platforms

    folders = {shown(each.folder) for leg in legs for each in leg.all(ArtifactDownload)}
    platforms: dict[object, ExpectedPlatform] = {}
    for each in expected_platforms(trace, folders):
        if each.system in mapped("words", "runner-systems") and each.architecture in _ARCHITECTURES:
            platforms.setdefault((each.build_file, each.system, each.architecture), each)
    # Where the downloads go into some modules, the builds are for those alone.
    is_by_module = any(
        folder.startswith(f"{each.module}/") for each in platforms.values() for folder in folders
    )
    for expected in platforms.values():
        name = expected.module.rpartition("/")[2]
        if is_by_module and not any(name in text for text in chain(folders, map(_build_text, legs))):
            runners = (each.effect.leg.runner for each in publishers)
            built: Iterable[str] = ("" for each in runners if expected.system in traits_of(each).systems)
            committed = _committed_architectures(expected.system, expected.module, trace.sources)
        else:
            likeliest = sorted(legs, key=lambda leg: expected.system not in traits_of(leg.runner).systems)
            built = (each for leg in likeliest for each in _built_architectures(leg, expected.system))
            committed = _committed_architectures(expected.system, "", trace.sources)
        if not _may_be_provided(expected, chain(committed, built), trace.sources):
            yield _suspicion(expected, publishers)


def _suspicion(expected: "ExpectedPlatform", publishers: Iterable[PublishingStep]) -> Suspicion:
    best = max(
        publishers, key=lambda each: (expected.module in str(each.job.table), "release" in each.stages)
    )
    platform = f"{expected.system} {expected.architecture}".strip()
    return Suspicion(
        f"{expected.place.file} names `{expected.text}`, but no job builds that for {platform} "
        f"before `{best.job.id}` publishes",
        (best.effect.step.place.labelled("published here"), expected.place.labelled("expected here")),
        f"build it for {platform} in another job, and download the library in `{best.job.id}`",
    )


def _publishes_jars(publisher: PublishingStep) -> bool:
    effect = publisher.effect
    if publisher.channel != "GitHub Releases" or not isinstance(effect, PublishStep):
        return publisher.channel == "Maven"
    takes_jars = any(shown(path).endswith((".jar", "*")) for path in effect.paths or ())
    return takes_jars and any(re.search("gradle|mvn", str(each.get("run"))) for each in publisher.job.steps)


def _legs_before(flow: Flow, publisher: PublishingStep) -> Iterator[Leg]:
    earlier = (job for each in flow.earlier for job in each.pipeline.jobs)
    jobs = (
        job for job in (*publisher.job.upstream, *earlier) if job.uploads_something or job.may_upload_unseen
    )
    return (leg for job in (publisher.job, *jobs) if not job.called for leg in job.legs)


def _may_be_provided(expected: "ExpectedPlatform", built: Iterable[str], sources: Sources) -> bool:
    """Whether the platform may be built or fetched. `built` has its system's architectures; "" is any."""
    has_the_system = False
    for architecture in built:
        if not expected.architecture or architecture in (expected.architecture, "", "universal2"):
            return True
        has_the_system = True
    if re.search(_FETCHES, sources.searchable_text(expected.build_file)):
        return True
    return has_cross_compiler("architectures" if has_the_system else expected.system, sources)


@cache
def _committed_architectures(system: str, folder: str, sources: Sources) -> set[str]:
    names = (name for name in sources.all_names if name.endswith((".dll", ".dylib", ".jnilib", ".so")))
    return {
        platform_in(name).arch
        for name in names
        if name.startswith(folder) and "src/test/" not in name and system in systems_of_library(name)
    }


def _only_verifies(script: str) -> bool:
    name = script.rpartition("/")[2]
    return has_word(name, "verifications") and not has_word(name, "outputs")


@cache
def _build_text(leg: Leg) -> str:
    """The text of the leg's steps and scripts, without the scripts that only verify the result."""
    scripts = (each.text for each in leg.all(Opaque) if not _only_verifies(each.file))
    commands = (" ".join(each.words) for _, each in leg.commands if not _only_verifies(each.script))
    steps = (each for each in leg.written_steps if "download-artifact" not in str(each.get("uses")))
    return "\n".join([leg.job.id, str(leg.row), *map(leg.text_of, steps), *scripts, *commands])


@cache
def _built_architectures(leg: Leg, system: str) -> set[str]:
    """The architectures that the runner has or the steps name, if either is for the system."""
    text = _build_text(leg).lower()
    named = platform_in(" ".join(sorted(set(re.findall(_PLATFORM_WORD, text)))))
    if system not in (*traits_of(leg.runner).systems, *named.systems):
        return set()
    return {""} if "universal" in text else {*(runner_architecture(leg.runner) or [""]), *named.architectures}
