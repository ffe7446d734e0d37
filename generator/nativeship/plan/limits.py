"""Refuse a small spec that would multiply into a huge plan, before any of it is made."""

from nativeship.core.findings import Failure
from nativeship.core.yamlfile import texts_in
from nativeship.plan.axes import count_combinations
from nativeship.spec.model import Spec

MAX_VARIANTS = 2_000
MAX_SETTINGS_BYTES = 64 * 1024 * 1024
_BYTES_A_VALUE = 100


def check_limits(spec: Spec) -> None:
    layers = [spec.build.settings, *(each.settings for each in spec.overrides)]
    layers += [each.settings for each in spec.backends.values() if each]
    shared = _size([layers, spec.names, *(job.github for job in spec.jobs.values() if job.variants)])
    variants = size = 0
    for target in spec.targets:
        count = count_combinations(target)
        variants += count
        size += count * (shared + _size(target.settings))
        if variants > MAX_VARIANTS:
            message = f"the targets multiply to more than {MAX_VARIANTS:,} variants"
            raise Failure.of("input-limit", message, target.place, help="list fewer values on their axes")
        if size > MAX_SETTINGS_BYTES:
            message = f"the variants' settings multiply to more than {MAX_SETTINGS_BYTES >> 20} MiB"
            raise Failure.of("input-limit", message, target.place, help="move long values into a script")


def _size(value: object) -> int:
    return sum(len(text) + _BYTES_A_VALUE for text in texts_in(value))
