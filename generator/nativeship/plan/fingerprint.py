"""A digest of everything that decides a variant's binaries."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from nativeship import __version__
from nativeship.checkout.globs import Tree
from nativeship.core.files import sha256_of
from nativeship.model.jobs import PlannedJob
from nativeship.model.layout import BUILD_DIR
from nativeship.model.packages import helper_libraries
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.plan.graph import BEFORE_BUILD
from nativeship.plan.inputs import input_files, input_globs, is_native_source, source_tree

_NOT_ABOUT_THE_BINARIES = ("classifier", "timeout_minutes", "group", "sign_secrets")


def fingerprints(plan: Plan, variants: Iterable[Variant], root: Path) -> dict[str, str]:
    """By variant id. Outside a repository they cover no source file, and nothing is reused."""
    tree = source_tree(root) or Tree({})

    @cache
    def of_files(glob: str) -> str:
        return _digest([f"{tree.files[path]} {path}" for path in tree.matching(glob)])

    feeders = [(job, _digest([job.github, _contents(root, job)])) for job in feeding_jobs(plan)]
    return {
        variant.id: _digest(
            [
                [__version__, plan.spec.tool],
                settings_digest(variant),
                *helper_libraries(plan, variant),
                [of_files(glob) for glob in input_globs(plan, variant, tree)],
                [digest for job, digest in feeders if not job.variant or job.variant.id == variant.id],
            ]
        )
        for variant in variants
    }


def code_digests(plan: Plan, variants: Sequence[Variant], root: Path) -> dict[str, str]:
    """By variant id, of the inputs that are surely code and no README. Empty outside a repository."""
    if not variants or not (tree := source_tree(root)):
        return {}

    def is_code(path: str) -> bool:
        return (is_native_source(path) or path in tree.submodules) and not path.startswith(BUILD_DIR)

    return {
        variant.id: _digest(
            {path: tree.files[path] for path in filter(is_code, input_files(plan, variant, tree))}
        )
        for variant in variants
    }


def settings_digest(variant: Variant) -> str:
    """The part of the fingerprint that the spec decides."""
    settings = {
        name: value
        for name, value in variant.settings.by_name().items()
        if name not in _NOT_ABOUT_THE_BINARIES
    }
    toolchain = [
        variant.toolchain.name,
        variant.runner,
        variant.container,
        variant.platform.default_settings(variant),
    ]
    return _digest([variant.axes, settings, toolchain, str(variant.cpu), variant.floor])


def feeding_jobs(plan: Plan) -> list[PlannedJob]:
    """The jobs whose `artifact` is there when a build starts."""
    return [job for job in plan.jobs if job.restores_at and job.job.stage == BEFORE_BUILD]


def _contents(root: Path, job: PlannedJob) -> dict[str, str]:
    made = root / (job.restores_at or "")
    paths = (path for path in (made, *made.rglob("*")) if path.is_file())
    return {path.relative_to(made).as_posix(): sha256_of(path) for path in paths}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=dict).encode()).hexdigest()
