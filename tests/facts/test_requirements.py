"""The pinned requirements, which jobs install with `--no-deps`."""

import pytest

from nativeship.facts.load import DATA
from tests.support.tools import need, run


@pytest.mark.slow
@pytest.mark.parametrize("platform", ["x86_64-manylinux_2_39", "aarch64-apple-darwin", "windows"])
@pytest.mark.parametrize("name", ["build.txt", "publish.txt"])
def test_they_hold_every_dependency_on_the_runners(tmp_path, name, platform):
    """With `--require-hashes`, uv refuses a dependency that is not pinned."""
    install = [need("uv"), "pip", "install", "--dry-run", "--require-hashes", "--target", tmp_path]
    run(
        *install, "--python-version=3.13", f"--python-platform={platform}", "-r", DATA / "requirements" / name
    )
