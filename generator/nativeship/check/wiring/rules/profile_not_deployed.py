"""A profile makes a jar of native libraries under a classifier, and a deploy does not activate it.

Either no deploy does, and the classifier is never published, or snapshots have it and the release does not, or the
other way round. Note that naming any profile with `-P` switches off those that are `activeByDefault`.

Add the profile to that deploy's `-P` list. A jar that is packed and then published some other way is fine, and so
is a second module that has a deploy of its own.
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
    runs = [each for each in chain.shipments if each.run]
    for pom in chain.poms.read.values():
        deploys = [
            each
            for each in runs
            if each.channel
            and each.run
            and not each.run.line.deployed_files
            and any(build.pom is pom for build in each.run.builds)
        ]
        for profile in pom.profiles if deploys else ():
            users = [each for each in runs if each.run and profile in each.run.possible]
            if _makes_natives(profile, users) and not _is_named_by_a_script(profile, chain):
                yield from _gaps(chain, profile, deploys, users)


def _classifiers(profile: Profile) -> list[str]:
    elements = [
        *profile.element.iterfind("build/plugins/plugin//configuration/classifier"),
        *profile.element.iterfind("build//artifact/classifier"),
    ]
    elements += [
        each for each in profile.element.iterfind("properties/*") if "classifier" in each.tag.lower()
    ]
    return [text for each in elements if (text := (each.text or "").strip())]


def _makes_natives(profile: Profile, users: list[Shipment]) -> bool:
    classifiers = " ".join(_classifiers(profile))
    if any(
        parcel.origin
        and not parcel.loose
        and parcel.jar
        and parcel.jar.classifier
        and parcel.jar.reading.profile is profile
        for each in users
        for parcel in each.parcels
    ):
        return True
    if classifiers:
        return traits_of(f"{classifiers} {profile.id}").names_a_build or has_word(classifiers, "libraries")
    return bool(traits_of(profile.id).backends) and any(each.channel for each in users)


def _is_named_by_a_script(profile: Profile, chain: Chain) -> bool:
    texts = (each.text for flow in chain.flows for each in flow.pipeline.effects if isinstance(each, Opaque))
    return any(
        re.search(rf"(-P\s*|,){re.escape(profile.id)}(?![\w-])", text)
        for text in texts
        if "mvn" in text and "deploy" in text
    )


def _gaps(
    chain: Chain, profile: Profile, deploys: list[Shipment], users: list[Shipment]
) -> Iterator[Finding]:
    having = [each for each in deploys if each in users]
    published = (parcel.jar for each in chain.shipments if each.channel for parcel in each.parcels)
    if not having and any(jar and jar.reading.profile is profile for jar in published):
        return
    classifiers = _classifiers(profile)
    subject = f"the profile `{profile.id}`" + (f" (classifier `{classifiers[0]}`)" if classifiers else "")
    for stage in _STAGES:
        lacking = [each for each in deploys if stage in each.stages]
        if not lacking or any(each in having for each in lacking):
            continue
        deploy = lacking[0].effect
        if (
            stage == "snapshot"
            and having
            and all(each.effect.job.workflow is not deploy.job.workflow for each in having)
        ):
            continue
        others = [each.effect for each in having or users][:1]
        elsewhere = (
            f"is active in `{others[0].job.id}`, but not in"
            if others
            else "is activated by no deploy, so it is not in"
        )
        yield Finding(
            RULE,
            f"{subject} {elsewhere} the {stage} that `{deploy.job.id}` deploys",
            (
                deploy.step.place.labelled("missing from this `-P` list"),
                *(each.step.place.labelled("active here") for each in others),
                profile.place.labelled("defined here"),
            ),
            f"add `{profile.id}` to `-P` in `{deploy.job.id}`",
        )
