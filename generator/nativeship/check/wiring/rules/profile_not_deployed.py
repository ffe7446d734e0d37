"""A profile makes a jar of native libraries under a classifier, and a deploy does not activate it.

Either no deploy does, and the classifier is never published, or snapshots have it and the release does not.
It is a warning unless the deploying job waits for the profile's builds, or downloads to its folder. Note that
naming any profile with `-P` switches off those that are `activeByDefault`. A jar that is published some other
way is fine, and so is a module that has a deploy of its own.
"""

import re
from collections.abc import Iterator

from nativeship.check.wiring.naming import has_word, traits_of
from nativeship.check.wiring.proof import Proof, Suspicion
from nativeship.check.wiring.trace import Trace
from nativeship.check.wiring.trace.flow import PublishingStep, Stage
from nativeship.formats.maven.pom import Profile
from nativeship.formats.paths import shown
from nativeship.formats.workflows.model import ArtifactDownload, Opaque, WorkflowJob

RULE = "profile-not-deployed"

_COMMAND_WRAPPERS = ("docker", "podman", "make", "just", "uraimo/", "vmactions/", "addnab/")
_STAGES: tuple[Stage, ...] = ("release", "snapshot")


def check(trace: Trace) -> Iterator[Suspicion]:
    runs = [publisher for flow in trace.flows for publisher in flow.shipments if publisher.run]
    published = {jar for flow in trace.flows for jar in flow.published_jars}
    packed = {jar.reading.profile for jar in published}
    by_scripts = _profiles_in_scripts(trace)
    for pom in (each for each in trace.poms.read.values() if each.profiles):
        builders = [each for each in runs if pom in each.poms]
        deploys = [each for each in builders if each.channel] or [
            each for each in builders if each.jars & published
        ]
        for profile in pom.profiles if deploys else ():
            users = [each for each in builders if each.run and profile in each.run.possible]
            deploys_with_it = [each for each in users if each in deploys]
            for stage, deploy in _deploys_without_profile(deploys, deploys_with_it):
                goes_another_way = not deploys_with_it and (
                    profile in packed
                    or _is_handed_over(users, deploys)
                    or _has_unreadable_deploy(trace, deploys)
                )
                is_lost = profile.id not in by_scripts and not goes_another_way
                if is_lost and _makes_natives(profile, users, deploys):
                    yield _suspicion(profile, stage, deploy, deploys_with_it or users)


def _is_handed_over(users: list[PublishingStep], deploys: list[PublishingStep]) -> bool:
    """Whether a deploy takes files from a job that packs with the profile."""
    legs = {each.effect.leg for each in users}
    return any(origin.leg in legs for each in deploys for origin in each.origins)


def _makes_natives(profile: Profile, users: list[PublishingStep], deploys: list[PublishingStep]) -> bool:
    if _builds_of(profile, users):
        return True
    text = " ".join([profile.id, *profile.classifiers, *profile.folders])
    if profile.classifiers:
        packs_downloads = bool(profile.folders) and any(
            each.effect.leg.all(ArtifactDownload) for each in deploys
        )
        is_a_payload = packs_downloads and not has_word(text, "diagnostics", "may-be-empty")
        return is_a_payload or traits_of(text).names_a_build or has_word(text, "libraries")
    return traits_of(profile.id).names_a_build and any(each.channel for each in users)


def _builds_of(profile: Profile, users: list[PublishingStep]) -> set[WorkflowJob]:
    """The jobs whose files those runs put under the profile's classifiers."""
    return {
        each.origin.job
        for user in users
        for each in user.files
        if each.origin and each.jar and not each.uncertain
        if each.jar.classifier and each.jar.reading.profile is profile
    }


def _profiles_in_scripts(trace: Trace) -> set[str]:
    """The profiles of the deploys that the analysis does not follow, such as those in a container."""
    texts = {step.text for flow in trace.flows for step in flow.pipeline.all(Opaque)}
    lists = (re.findall(r"-P\W*([\w,.-]+)", text) for text in texts if "mvn" in text and "deploy" in text)
    return {name for found in lists for names in found for name in names.split(",")}


def _has_unreadable_deploy(trace: Trace, deploys: list[PublishingStep]) -> bool:
    """Whether a job beside the deploys is named for publishing and hides its commands in a container."""
    flows = [flow for flow in trace.flows if any(each in flow.shipments for each in deploys)]
    return any(
        has_word(f"{step.job.title} {step.command}", "publishing")
        and step.command.startswith(_COMMAND_WRAPPERS)
        for flow in flows
        for step in flow.pipeline.all(Opaque)
    )


def _deploys_without_profile(
    deploys: list[PublishingStep], deploys_with_it: list[PublishingStep]
) -> Iterator[tuple[Stage, PublishingStep]]:
    """One deploy for each stage that lacks the profile.

    Another workflow may make smaller snapshots on purpose, unless it downloads files that it does not pack.
    """
    for stage in _STAGES:
        own = [each for each in deploys if stage in each.stages]
        if own and not any(each in deploys_with_it for each in own):
            is_apart = deploys_with_it and all(
                each.job.workflow is not own[0].job.workflow for each in deploys_with_it
            )
            idle = [each for each in own if each.origins and not each.has_sure_artifacts]
            if stage == "release" or not is_apart or idle:
                yield stage, [*idle, *own][0]


def _suspicion(
    profile: Profile, stage: Stage, deploy: PublishingStep, users: list[PublishingStep]
) -> Suspicion:
    classifier = "".join(f" (classifier `{each}`)" for each in profile.classifiers[:1])
    state = (
        f"is active in `{users[0].job.id}`, but not" if users else "is activated by no deploy, so it is not"
    )
    builds = _builds_of(profile, users)
    settings = " ".join(profile.element.itertext())
    downloads = (each.folder for each in deploy.effect.leg.all(ArtifactDownload) if each.folder[1:])
    is_wanted = not builds.isdisjoint(deploy.job.upstream) or any(
        shown(each) in settings for each in downloads
    )
    return Suspicion(
        f"the profile `{profile.id}`{classifier} {state} in the {stage} of `{deploy.job.id}`",
        (
            deploy.effect.step.place.labelled("missing from this `-P` list"),
            *(each.effect.step.place.labelled("active here") for each in users[:1]),
            profile.place.labelled("defined here"),
        ),
        f"add `{profile.id}` to `-P` in `{deploy.job.id}`",
        Proof(deploy.job, steps=(deploy.effect,), meanwhile=(deploy.effect,)) if is_wanted else None,
    )
