"""Real projects from PyPI, from `init` through `ship` to an import, with no edit."""

import sys
import tarfile

import pytest

from tests.support.builds import on_x86_linux
from tests.support.tools import commit_all, nativeship, need, run
from tests.support.wheels import LAPTOP

pytestmark = on_x86_linux


@pytest.mark.parametrize(
    ("name", "version", "module", "tools"),
    [
        pytest.param("markupsafe", "3.0.4", "markupsafe._speedups", ["cc"], marks=pytest.mark.slow),
        pytest.param("sgp4", "2.27", "sgp4.vallado_cpp", ["c++"], marks=pytest.mark.slow),
        pytest.param("cysignals", "1.12.5", "cysignals.signals", ["c++"], marks=pytest.mark.long),
        pytest.param("mapbox_earcut", "2.1.0", "mapbox_earcut", ["c++"], marks=pytest.mark.long),
        pytest.param("rpds_py", "2026.9.1", "rpds", ["cargo"], marks=pytest.mark.long),
    ],
)
def test_a_project_ships_as_init_finds_it(tmp_path, name, version, module, tools):
    need(*tools)
    options = ["-q", "--no-deps", f"--no-binary={name}", "-d", tmp_path]
    run(sys.executable, "-m", "pip", "download", *options, f"{name}=={version}")
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        sdist.extractall(tmp_path / "unpacked", filter="data")
    commit_all(root := next((tmp_path / "unpacked").iterdir()))
    nativeship("init", cwd=root)
    nativeship("ship", "--only", "cpu-linux-x86_64", cwd=root, env=LAPTOP, timeout=3600)
    index = ["--index", (root / "dist/local/simple").as_uri(), "--only-binary", name, "--no-cache"]
    run("uv", "pip", "install", "-q", "--python", sys.executable, "--target", tmp_path / "site", *index, name)
    run(sys.executable, "-c", f"import {module}", cwd=tmp_path / "site")
