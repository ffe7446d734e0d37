"""The names of a workflow run's artifacts. Variants and custom jobs name their own."""

BUILT_VARIANTS = "variant-*"
REUSED_VARIANTS = "reused-variants"
PACKAGES = "packages"
PUBLISHING_RECORD = "publishing-record"
JOBS_DIR = "dist/jobs"
"""The folder in which a custom job's artifact is packed and unpacked."""
