"""Digests of what decides a variant's binaries."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from nativeship import __version__
from nativeship.checkout.globs import Tree
from nativeship.checkout.state import Checkout
from nativeship.core.files import sha256_of
from nativeship.model.jobs import PlannedJob
from nativeship.model.packages import helper_libraries
from nativeship.model.plan import Plan
from nativeship.model.pythons import pythons_of
from nativeship.model.variant import Variant
from nativeship.plan.graph import BEFORE_BUILD
from nativeship.plan.inputs import declared_inputs, possible_inputs, source_tree

_NOT_ABOUT_THE_BINARIES = ("classifier", "timeout_minutes", "group", "sign_secrets")


def build_keys(
    plan: Plan, variants: Iterable[Variant], root: Path, checkout: Checkout | None
) -> dict[str, str]:
    """By variant id, a digest of what the spec says decides its binaries. A build records what it read."""
    tree = source_tree(checkout) if checkout else Tree({})

    @cache
    def of_files(glob: str) -> str:
        return digest_of_files(tree, tree.matching(glob))

    feeders = [(job, digest([job.github, _contents(root, job)])) for job in feeding_jobs(plan)]
    naming = library_naming(plan)
    return {
        variant.id: digest(
            [
                [__version__, plan.spec.tool],
                settings_digest(variant),
                [True in naming[variant.id] and len(naming[variant.id]), *helper_libraries(plan, variant)],
                list(map(of_files, declared_inputs(plan, variant, checkout, tree) if checkout else ())),
                [made for job, made in feeders if not job.variant or job.variant.id == variant.id],
            ]
        )
        for variant in variants
    }


def fingerprints(plan: Plan, variants: Sequence[Variant], root: Path) -> dict[str, str]:
    """By variant id, its key and, unless it has `inputs`, every tracked file that could feed a build."""
    checkout = Checkout.of(root)
    tree = source_tree(checkout) if checkout else Tree({})
    everything, keys = (
        digest_of_files(tree, possible_inputs(tree)),
        build_keys(plan, variants, root, checkout),
    )
    return {each.id: digest([keys[each.id], not each.settings.inputs and everything]) for each in variants}


def library_naming(plan: Plan) -> dict[str, set[bool]]:
    """By variant id, the values of `Member.private_names` that its packages ask for."""
    naming = defaultdict(set)
    for member in (member for file in plan.files for member in file.members):
        naming[member.variant.id].add(member.private_names)
    return naming


def digest_of_files(tree: Tree, paths: Iterable[str]) -> str:
    return digest([f"{tree.files[path]} {path}" for path in paths])


def settings_digest(variant: Variant) -> str:
    """The part of the fingerprint that the spec decides."""
    settings = {
        name: value
        for name, value in variant.settings.by_name().items()
        if name not in _NOT_ABOUT_THE_BINARIES
    }
    if pythons_of(variant):  # A finished wheel holds its version.
        settings["version"] = variant.placeholders["version"]
    toolchain = [
        variant.toolchain.name,
        variant.runner,
        variant.container,
        variant.platform.default_settings(variant),
    ]
    return digest([variant.axes, settings, toolchain, str(variant.cpu), variant.floor])


def feeding_jobs(plan: Plan) -> list[PlannedJob]:
    """The jobs whose `artifact` is there when a build starts."""
    return [job for job in plan.jobs if job.restores_at and job.job.stage == BEFORE_BUILD]


def _contents(root: Path, job: PlannedJob) -> dict[str, str]:
    made = root / (job.restores_at or "")
    paths = (path for path in (made, *made.rglob("*")) if path.is_file())
    return {path.relative_to(made).as_posix(): sha256_of(path) for path in paths}


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=dict).encode()).hexdigest()
