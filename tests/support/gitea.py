"""A real Gitea on loopback, as a Maven repository and a Python index."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from typing import NamedTuple

import requests

from tests.support.tools import need, run, write_files

USER = "maintainer"
_CONFIGURATION = """\
WORK_PATH = {folder}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = error
"""


class Gitea(NamedTuple):
    url: str
    user: str
    token: str
    owner: str

    @property
    def maven_url(self):
        return f"{self.url}/api/packages/{self.owner}/maven"

    @property
    def pypi_url(self):
        return f"{self.url}/api/packages/{self.owner}/pypi"

    def get(self, url):
        return self.call("GET", url).content

    def call(self, method, url, **options):
        response = requests.request(method, url, auth=(self.user, self.token), timeout=60, **options)
        response.raise_for_status()
        return response

    def for_new_owner(self):
        """The same server, with empty registries."""
        owner = f"owner-{os.urandom(4).hex()}"
        self.call("POST", f"{self.url}/api/v1/orgs", json={"username": owner})
        return self._replace(owner=owner)


@contextmanager
def running_gitea(parent):
    folder, port = parent / "gitea", _free_port()
    write_files(folder, {"app.ini": _CONFIGURATION.format(folder=folder, port=port)})
    gitea = [need("gitea"), "--config", folder / "app.ini", "--work-path", folder]
    run(*gitea, "migrate")
    account = ["--username", USER, "--email", f"{USER}@example.com", "--random-password"]
    switches = ["--must-change-password=false", "--access-token", "--access-token-scopes", "all"]
    token = run(*gitea, "admin", "user", "create", *account, *switches).stdout.split()[-1]
    with (folder / "server.log").open("wb") as log:
        server = subprocess.Popen([*gitea, "web"], stdout=log, stderr=log)
    try:
        _wait_for(server, port, folder / "server.log")
        yield Gitea(f"http://127.0.0.1:{port}", USER, token, USER)
    finally:
        server.kill()
        server.wait()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _wait_for(server, port, log):
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    raise AssertionError(f"Gitea did not start:\n{log.read_text()}")
