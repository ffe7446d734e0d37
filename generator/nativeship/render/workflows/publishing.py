"""The publishing jobs. Each gets only the secrets and permissions that its registries need."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from nativeship.core.findings import Failure
from nativeship.model.layout import PACKAGES_DIR
from nativeship.model.plan import Plan
from nativeship.model.publication import Publication
from nativeship.plan.graph import AFTER_PUBLISH, pages_job
from nativeship.plan.publications import needs_record_artifact
from nativeship.render.workflows.limits import MAX_ATTESTED
from nativeship.render.workflows.yaml_text import scalar

# `artifact-metadata` is needed only for images that are pushed to a registry.
_TO_ATTEST = ("attestations", "id-token")
_WAIT_FOR_CENTRAL = " --wait 1800"


class PublishJob(NamedTuple):
    """The values of one publishing job, for the template."""

    environment: str
    permissions: Mapping[str, str]
    variables: Mapping[str, str]
    attested: Sequence[str]
    keeps_record: bool
    options: str
    pages_job: str | None


def publish_job(plan: Plan, publication: Publication) -> PublishJob:
    is_release = publication.mode == "release"
    writes = [name for registry in publication.registries for name in registry.permissions]
    writes += _TO_ATTEST if is_release else ()
    return PublishJob(
        environment=scalar(publication.environment),
        permissions={"contents": "read", **dict.fromkeys(sorted(writes), "write")},
        variables={name: f"${{{{ {source} }}}}" for name, source in _variables(publication)},
        attested=_attested(plan) if is_release else (),
        keeps_record=needs_record_artifact(publication),
        options=_WAIT_FOR_CENTRAL if any(job.job.stage == AFTER_PUBLISH for job in plan.jobs) else "",
        pages_job=pages_job(publication),
    )


def _variables(publication: Publication) -> Iterator[tuple[str, str]]:
    for registry in publication.registries:
        # GitHub keeps the prefix GITHUB_ for the variables that it sets itself.
        yield from ((name, f"vars.{name}") for name in registry.variables if not name.startswith("GITHUB_"))
        yield from ((name, f"secrets.{name}") for name in registry.secrets(publication.mode))
        if registry.uses_github_token:
            yield "GITHUB_TOKEN", "github.token"


def _attested(plan: Plan) -> list[str]:
    """The glob of each attestation. A release with too many files for one gets one for each file type."""
    if len(plan.files) < MAX_ATTESTED:
        return [f"{PACKAGES_DIR}/**"]
    by_suffix = Counter(PurePosixPath(file.name).suffix or file.name for file in plan.files)
    for suffix, count in by_suffix.items():
        if count >= MAX_ATTESTED:
            message = (
                f"a release would have {count:,} {suffix} files, and GitHub attests {MAX_ATTESTED:,} at most"
            )
            advice = "narrow the packages' `variants`"
            raise Failure.of("workflow-limit", message, plan.spec.targets[0].place, help=advice)
    return [f"{PACKAGES_DIR}/**/*{suffix}" for suffix in by_suffix]
