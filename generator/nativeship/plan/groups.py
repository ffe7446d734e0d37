"""Decide which variants share a build job, from their `group` setting."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from nativeship.core.yamlfile import places_of
from nativeship.model.variant import Variant
from nativeship.plan.graph import BEFORE_BUILD
from nativeship.plan.installs import uses_ccache
from nativeship.spec.model import Job

MAX_JOB_MINUTES = 360
"""GitHub's limit on a hosted job, and on any step."""

_MAX_NAME_LENGTH = 85


class Grouping(NamedTuple):
    """A `group` for all variants, and the backends that should have `group: null` all the same."""

    template: str
    except_backends: tuple[str, ...]


def with_groups(variants: Sequence[Variant], custom_jobs: Mapping[str, Job]) -> tuple[Variant, ...]:
    """The variants, with `group` set on those that share a job."""
    groups = _groups([each for each in variants if each.settings.group and _can_share(each, custom_jobs)])
    grouped = {variant.id for group in groups for variant in group}
    taken = {variant.id.lower() for variant in variants if variant.id not in grouped}
    names: dict[str, str] = {}
    for group in groups:
        name = _unused_name(group[0].settings.group or "", taken)
        taken.add(name.lower())
        names |= {variant.id: name for variant in group}
    return tuple(replace(each, group=names[each.id]) if each.id in names else each for each in variants)


def suggested_grouping(variants: Sequence[Variant]) -> Grouping | None:
    """The grouping that lets these variants share compiles, or None if they have none in common.

    Variants compile their common sources alike only with the same compiler, CPU and minimum system.
    A slow build, such as CUDA's, keeps its own job, so that the others do not wait for it.
    """
    slow = dict.fromkeys(
        each.backend for each in variants if each.settings.timeout_minutes >= MAX_JOB_MINUTES
    )
    cached = [each for each in variants if uses_ccache(each) and each.backend not in slow]
    compiles = Counter(
        (each.os, each.arch, str(each.cpu), each.toolchain.name, each.minimum, each.container, each.runner)
        for each in cached
    )
    if all(number == 1 for number in compiles.values()):
        return None
    has_marches = len({key[:3] for key in compiles}) > len({key[:2] for key in compiles})
    return Grouping("{os}-{arch}-{march}" if has_marches else "{os}-{arch}", tuple(slow))


def _can_share(variant: Variant, custom_jobs: Mapping[str, Job]) -> bool:
    """A shared job repeats `after` for each variant, and has one workspace for all artifacts."""
    producers = (job for job in custom_jobs.values() if job.stage == BEFORE_BUILD and job.artifact)
    has_own_artifact = any(job.variants and job.variants.matches(variant.axes) for job in producers)
    return not has_own_artifact and not any("id" in step for step in variant.settings.after)


def _groups(variants: Sequence[Variant]) -> list[list[Variant]]:
    """The sets of two or more variants that have the same value of `group`, runner and steps."""
    by_value: dict[object, list[list[Variant]]] = {}
    for variant in variants:
        groups = by_value.setdefault((variant.settings.group, variant.runner), [])
        if group := next((each for each in groups if _have_same_steps(each[0], variant)), None):
            group.append(variant)
        else:
            groups.append([variant])
    return [group for groups in by_value.values() for group in groups if len(group) > 1]


def _have_same_steps(one: Variant, other: Variant) -> bool:
    """`after` runs once for each variant, so its placeholders may have different values."""
    a, b = one.settings, other.settings
    return a.setup == b.setup and (a.after == b.after or places_of(*a.after) == places_of(*b.after))


def _unused_name(value: str, taken: set[str]) -> str:
    """A name that is valid in a job's id, with a number after it if it is taken. GitHub ignores case."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", value)[:_MAX_NAME_LENGTH]
    candidates = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(each for each in candidates if each.lower() not in taken)
