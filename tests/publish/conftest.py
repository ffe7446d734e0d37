import os
import subprocess
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from nativeship.cli.main import main
from nativeship.publish import pacing
from tests.support.fakes.central import FakeCentral
from tests.support.fakes.github import FakeGitHub
from tests.support.fakes.maven import FakeMaven
from tests.support.fakes.pypi import FakePyPI
from tests.support.fakes.server import PASSWORD, USER
from tests.support.tools import need, run, write_files

_FOREIGN = ("GITHUB_", "ACTIONS_", "GPG_", "CENTRAL_", "PYPI_", "TESTPYPI_")


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    """Credentials for the stand-ins, and none of those that a real workflow would have."""
    for name in [name for name in os.environ if name.startswith(_FOREIGN)]:
        monkeypatch.delenv(name)
    for registry in ("REPO", "PORTAL", "INDEX", "HUB"):
        monkeypatch.setenv(f"{registry}_USERNAME", USER)
        monkeypatch.setenv(f"{registry}_PASSWORD", PASSWORD)
    return lambda **values: [monkeypatch.setenv(name, value) for name, value in values.items()]


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The pauses that a run in this process asks for. None of them is taken."""
    asked = []
    monkeypatch.setattr(pacing, "sleep", asked.append)
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + sum(asked)))
    return asked


@pytest.fixture
def publish():
    """Runs the command in this process, and gives all that it printed."""

    def invoke(root, *arguments, expect=0):
        result = CliRunner().invoke(main, ["publish", "-C", str(root), *arguments], catch_exceptions=False)
        assert expect in (None, result.exit_code), result.output
        assert PASSWORD not in result.output
        return result.output

    return invoke


def _serving(kind):
    @pytest.fixture
    def fake():
        with kind() as server:
            yield server
        assert not server.violations

    return fake


repo, portal, index, hub = map(_serving, (FakeMaven, FakeCentral, FakePyPI, FakeGitHub))


@pytest.fixture(scope="session")
def keyring():
    """A new keyring: `keyring.gpg(...)` runs gpg in it, and `keyring.new_key(passphrase)` exports a key."""
    with tempfile.TemporaryDirectory() as home:
        write_files(Path(home), {"gpg-agent.conf": "s2k-count 65536\n"})

        def gpg(*arguments):
            return run(need("gpg"), "--homedir", home, "--batch", "--pinentry-mode", "loopback", *arguments)

        def new_key(passphrase):
            user = f"{os.urandom(4).hex()}@example.com"
            gpg("--passphrase", passphrase, "--quick-generate-key", user, "ed25519", "sign", "never")
            return gpg("--passphrase", passphrase, "--armor", "--export-secret-keys", user).stdout

        yield SimpleNamespace(gpg=gpg, new_key=new_key, plain_key=new_key(""))
        subprocess.run(["gpgconf", "--homedir", home, "--kill", "gpg-agent"], check=False)


@pytest.fixture
def signing_key(keyring, environment):
    environment(GPG_PRIVATE_KEY=keyring.plain_key)


@pytest.fixture
def everywhere(portal, index, hub, signing_key):
    """The registries of a usual release."""
    return {"portal": portal.entry, "index": index.entry, "hub": hub.entry}
