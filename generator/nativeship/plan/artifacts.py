"""The names of a run's CI artifacts, beside each variant's and each hand-written job's own."""

from nativeship.model.variant import Variant

BUILT_VARIANTS = "variant-*"
REUSED_VARIANTS = "reused-variants"
PACKAGES = "packages"
PUBLISHING_RECORD = "publishing-record"
JOBS_DIR = "dist/jobs"
"""Where a hand-written job's artifact is packed and unpacked."""


def symbols_of(variant: Variant) -> str:
    return f"symbols-{variant.id}"
