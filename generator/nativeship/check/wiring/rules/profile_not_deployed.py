"""A profile makes a jar of native libraries under a classifier, and a deploy does not activate it.

Either no deploy does, and the classifier is never published, or snapshots have it and the release does not.
It is a warning if only snapshots lack it. Note that naming any profile with `-P` switches off those that
are `activeByDefault`.

Add the profile to that deploy's `-P` list. A jar that is packed and then published some other way is fine,
and so is a second module that has a deploy of its own.
"""

import re
from collections.abc import Iterator

from nativeship.check.wiring.chain import Chain
from nativeship.check.wiring.flow import Shipment, Stage
from nativeship.check.wiring.maven.pom import Profile
from nativeship.check.wiring.model import Opaque
from nativeship.check.wiring.naming import has_word, traits_of
from nativeship.core.findings import Finding

RULE = "profile-not-deployed"

_STAGES: tuple[Stage, ...] = ("release", "snapshot")


def check(chain: Chain) -> Iterator[Finding]:
    runs = [shipment for flow in chain.flows for shipment in flow.shipments if shipment.run]
    published = {jar for flow in chain.flows for jar in flow.published_jars}
    by_scripts = _named_by_scripts(chain)
    for pom in (each for each in chain.poms.read.values() if each.profiles):
        builders = [each for each in runs if pom in each.poms]
        deploys = [each for each in builders if each.channel] or [
            each for each in builders if each.jars & published
        ]
        for profile in pom.profiles if deploys else ():
            users = [each for each in builders if each.run and profile in each.run.possible]
            having = [each for each in users if each in deploys]
            goes_another_way = not having and any(jar.reading.profile is profile for jar in published)
            if _makes_natives(profile, users) and not goes_another_way and profile.id not in by_scripts:
                for stage, deploy in _lacking(deploys, having):
                    yield _finding(profile, stage, deploy, having or users)


def _makes_natives(profile: Profile, users: list[Shipment]) -> bool:
    jars = {each.jar for user in users for each in user.parcels if each.origin and not each.loose}
    if any(jar and jar.classifier and jar.reading.profile is profile for jar in jars):
        return True
    text = " ".join([profile.id, *profile.classifiers, *profile.folders])
    if profile.classifiers:
        return traits_of(text).names_a_build or has_word(text, "libraries")
    return traits_of(profile.id).names_a_build and any(each.channel for each in users)


def _named_by_scripts(chain: Chain) -> set[str]:
    """The profiles of the deploys that the analysis does not follow, such as those in a container."""
    texts = {step.text for flow in chain.flows for step in flow.pipeline.all(Opaque)}
    lists = (re.findall(r"-P\W*([\w,.-]+)", text) for text in texts if "mvn" in text and "deploy" in text)
    return {name for found in lists for names in found for name in names.split(",")}


def _lacking(deploys: list[Shipment], having: list[Shipment]) -> Iterator[tuple[Stage, Shipment]]:
    """A workflow of its own may make smaller snapshots on purpose."""
    for stage in _STAGES:
        own = [each for each in deploys if stage in each.stages]
        if own and not any(each in having for each in own):
            is_apart = having and all(each.job.workflow is not own[0].job.workflow for each in having)
            if stage == "release" or not is_apart:
                yield stage, own[0]


def _finding(profile: Profile, stage: Stage, deploy: Shipment, users: list[Shipment]) -> Finding:
    classifier = "".join(f" (classifier `{each}`)" for each in profile.classifiers[:1])
    state = (
        f"is active in `{users[0].job.id}`, but not" if users else "is activated by no deploy, so it is not"
    )
    return Finding(
        RULE,
        f"the profile `{profile.id}`{classifier} {state} in the {stage} of `{deploy.job.id}`",
        (
            deploy.effect.step.place.labelled("missing from this `-P` list"),
            *(each.effect.step.place.labelled("active here") for each in users[:1]),
            profile.place.labelled("defined here"),
        ),
        f"add `{profile.id}` to `-P` in `{deploy.job.id}`",
        "warning" if stage == "snapshot" and any(each.channel for each in users) else "error",
    )
