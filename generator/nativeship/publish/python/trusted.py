"""Trusted publishing: trade the workflow's identity for a short-lived token, and attest the files."""

import os
import shutil
import subprocess
import sysconfig
import threading
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from urllib.parse import urlencode

from nativeship.core.findings import Failure
from nativeship.facts.registries import Registry
from nativeship.publish import access
from nativeship.publish.body import Body, json_body
from nativeship.publish.client import NOT_FOUND, NOT_OFFERED, Client
from nativeship.publish.model import ATTESTATION_SUFFIX, Upload

TOKEN_USER = "__token__"
_IDENTITY_URL, _IDENTITY_TOKEN = "ACTIONS_ID_TOKEN_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"
_RENEW_AFTER = 600
"""Seconds. A token lasts 15 minutes."""


def has_identity() -> bool:
    return bool(access.environment(_IDENTITY_URL) and access.environment(_IDENTITY_TOKEN))


class TrustedPublisher:
    """The workflow's upload token for one index.

    Minting a token uses up a pending publisher and creates its project, and an identity token is accepted
    only once. See `mint_token` in https://github.com/pypi/warehouse/blob/main/warehouse/oidc/views.py
    """

    def __init__(self, registry: Registry, upload_url: str, note: Callable[[str], None]) -> None:
        self._password_variable = registry.credentials[1]
        self._index = Client(registry.name, access.origin(upload_url), lambda: None, note)
        self._lock = threading.Lock()
        self._minted: tuple[float, access.Credentials] | None = None

    def credentials(self) -> access.Credentials:
        with self._lock:
            if not self._minted or time.monotonic() - self._minted[0] > _RENEW_AFTER:
                self._minted = time.monotonic(), access.Credentials("Basic", TOKEN_USER, self._mint())
            return self._minted[1]

    @cached_property
    def audience(self) -> str:
        """Asking for it changes nothing, and shows whether the index offers trusted publishing."""
        index = self._index
        reply = index.get(f"{index.home}/_/oidc/audience", expect={403, *NOT_FOUND, *NOT_OFFERED})
        if not reply.ok:
            message = f"{index.name} has no password set, and offers no trusted publishing"
            raise Failure.of("credentials", message, help=f"set {self._password_variable}")
        return str(index.json(reply, itemgetter("audience")))

    def _mint(self) -> str:
        def with_new_identity() -> Body:
            return json_body({"token": self._identity(self.audience)})

        index = self._index
        url = f"{index.home}/_/oidc/mint-token"
        reply = index.request("POST", url, with_new_identity, expect=(400, 403, 422))
        if not reply.ok:
            reasons = index.json(
                reply, lambda answer: "\n".join(each["description"] for each in answer["errors"])
            )
            message = f"{index.name} does not know this workflow as a trusted publisher"
            advice = "add one there with this repository, the workflow's file name and its environment"
            raise Failure.of("credentials", message, help=advice, detail=reasons)
        return str(index.json(reply, itemgetter("token")))

    def _identity(self, audience: str) -> str:
        url = access.environment(_IDENTITY_URL)
        access.require_safe(self._index.name, url)
        bearer = access.Credentials("Bearer", "", access.environment(_IDENTITY_TOKEN))
        runner = Client(self._index.name, url, lambda: bearer, self._index.note)
        reply = runner.get(f"{url}{'&' if '?' in url else '?'}{urlencode({'audience': audience})}", expect=())
        return str(runner.json(reply, itemgetter("value")))


def attestation_tool() -> str | None:
    folders = os.pathsep.join([os.environ.get("PATH", ""), sysconfig.get_path("scripts")])
    return shutil.which("pypi-attestations", path=folders)


def attestation_of(upload: Upload) -> Path:
    return upload.path.with_name(f"{upload.name}{ATTESTATION_SUFFIX}")


def attest(tool: str, uploads: Sequence[Upload]) -> None:
    """Leaves an attestation beside each file, in place of one from an earlier run."""
    for upload in uploads:
        attestation_of(upload).unlink(missing_ok=True)
    command = [tool, "sign", *(str(upload.path) for upload in uploads)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        message = "pypi-attestations could not sign the files"
        raise Failure.of("attestation", message, help="run this again", detail=done.stderr.strip())
