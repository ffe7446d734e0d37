"""The settings of the ccache that the variants of one job share."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from nativeship.model.backend import Backend
from nativeship.model.layout import BUILD_DIR
from nativeship.model.variant import Variant
from nativeship.plan.graph import variants_by_job

# GitHub keeps 10 GB of caches for a whole repository, and a hosted runner has 14 GB of disk.
_MAX_MEGABYTES = 4000


def ccache_settings(variants: Sequence[Variant], root: Path, folder: Path) -> dict[str, str]:
    """The variables for a cache in `folder` that serves these variants.

    https://ccache.dev/manual/latest.html#_compiling_in_different_directories
    """
    megabytes = sum((each.builtin or Backend).compiler_cache_megabytes for each in variants)
    return {
        "CCACHE_DIR": str(folder),
        # Makes paths in the build folder relative, so that a source that includes a generated header hits.
        "CCACHE_BASEDIR": str(root.resolve() / BUILD_DIR),
        # A runner's compiler may be newly installed, so its time stamp says nothing.
        "CCACHE_COMPILERCHECK": "content",
        "CCACHE_MAXSIZE": f"{min(megabytes, _MAX_MEGABYTES)}M",
    }


@contextmanager
def shared_compiler_cache(variants: Sequence[Variant], root: Path) -> Iterator[None]:
    """Give a local build of grouped variants an empty cache, unless CCACHE_DIR names one."""
    if "CCACHE_DIR" in os.environ or len(variants_by_job(variants)) == len(variants):
        yield
        return
    builds = root.resolve() / BUILD_DIR
    builds.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".ccache-", dir=builds, ignore_cleanup_errors=True) as folder:
        settings = ccache_settings(variants, root, Path(folder))
        added = {name: value for name, value in settings.items() if name not in os.environ}
        os.environ.update(added)
        try:
            yield
        finally:
            for name in added:
                del os.environ[name]
