"""The folders that nativeship writes to."""

BUILD_DIR = "dist/build"
VARIANTS_DIR = "dist/variants"
SYMBOLS_DIR = "dist/symbols"
PACKAGES_DIR = "dist/packages"
LOCAL_DIR = "dist/local"

ROOT_VARIABLE = "NATIVESHIP_ROOT"
"""The repository's absolute path in a build's environment. `{build}` and `{out}` start with it."""


ROOT = f"${{{ROOT_VARIABLE}}}"

MANIFEST_FILE = "manifest.json"
