"""Publish to a real pypiserver and a real devpi.

By default both pass unknown projects on to PyPI. Here a stand-in on loopback takes PyPI's place.
"""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest
import requests

from tests.support.fakes.server import PASSWORD, USER
from tests.support.packed import packed
from tests.support.tools import CACHE, need, run

DEVPI = "devpi-server==6.22.0"


@contextmanager
def serving(*command):
    """Runs a server with `--host` and `--port`, and gives its address."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    arguments = [*map(str, command), "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + 120
            while not is_listening(port):
                assert server.poll() is None and time.monotonic() < deadline, "the server did not start"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def check_publishing(root, publish, url, simple):
    """The first run uploads, the second sends nothing, pip gets the wheel, and other bytes are refused."""
    registries = {"index": {"type": "pypi", "url": url}}
    packed(root, registries)
    printed = publish(root, "release")
    assert printed.count("index: sent") == 2 and "2 verified" in printed
    assert "index: sent" not in publish(root, "release")
    options = ["--isolated", "--platform=manylinux_2_28_x86_64", "--no-deps", "--disable-pip-version-check"]
    run(sys.executable, "-m", "pip", "download", *options, "-i", simple, "-d", root / "got", "demo")
    [wheel] = (root / "got").iterdir()
    assert wheel.read_bytes() == (root / "dist/packages" / wheel.name).read_bytes()
    packed(root, registries, build=1)
    assert "other bytes" in publish(root, "release", expect=1)


@pytest.mark.parametrize("path", ["", "/simple/"])
def test_pypiserver_gets_files_that_its_fallback_already_has(tmp_path, index, publish, path):
    packed(tmp_path, {"index": index.entry})
    publish(tmp_path, "release")
    index.log.clear()
    (tmp_path / "served").mkdir()
    options = ["--fallback-url", f"{index.origin}/simple/", "--authenticate", ".", "--passwords", "."]
    with serving(need("pypi-server"), "run", tmp_path / "served", *options) as url:
        check_publishing(tmp_path, publish, url + path, f"{url}/simple/")
    assert len(list((tmp_path / "served").iterdir())) == 2 and not index.log


@pytest.fixture(scope="module")
def devpi(tmp_path_factory):
    """It has an environment of its own, since it needs an old setuptools."""
    scripts, data = CACHE / DEVPI.replace("==", "-") / "bin", tmp_path_factory.mktemp("devpi")
    if not (scripts / "devpi-server").exists():
        run(need("uv"), "venv", "--clear", "--python", sys.executable, scripts.parent)
        run(need("uv"), "pip", "install", "--python", scripts.parent, DEVPI)
    run(scripts / "devpi-init", "--no-root-pypi", "--root-passwd", PASSWORD, "--serverdir", data)
    with serving(scripts / "devpi-server", "--offline-mode", "--serverdir", data) as url:
        put(f"{url}/{USER}", {"password": PASSWORD}, auth=("root", PASSWORD))
        yield url


def put(url, content, auth=(USER, PASSWORD)):
    with requests.Session() as session:
        session.trust_env = False
        session.put(
            url, json=content, auth=auth, headers={"Accept": "application/json"}, timeout=60
        ).raise_for_status()
    return url


@pytest.mark.slow
@pytest.mark.parametrize(("name", "path"), [("bare", ""), ("slash", "/"), ("listing", "/+simple/")])
def test_devpi_gets_files_that_its_base_already_has(tmp_path, devpi, publish, name, path):
    base = put(f"{devpi}/{USER}/{name}-base", {"bases": [], "volatile": False})
    packed(tmp_path, {"index": {"type": "pypi", "url": f"{base}/"}})
    publish(tmp_path, "release")
    url = put(f"{devpi}/{USER}/{name}", {"bases": [f"{USER}/{name}-base"], "volatile": False})
    check_publishing(tmp_path, publish, url + path, f"{url}/+simple/")
