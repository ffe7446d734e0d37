"""Detached PGP signatures, made by gpg in a temporary keyring."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from nativeship.core.findings import Failure
from nativeship.publish.access import environment
from nativeship.publish.model import Upload

KEY, PASSPHRASE = "GPG_PRIVATE_KEY", "GPG_PASSPHRASE"


def has_key() -> bool:
    return bool(environment(KEY))


def sign(uploads: Sequence[Upload]) -> dict[Upload, bytes]:
    """An armoured signature for each file."""
    export = f"set {KEY} to what `gpg --armor --export-secret-keys KEY_ID` prints"
    if not has_key():
        raise Failure.of("signing", f"the files must be signed, and {KEY} is not set", help=export)
    if not shutil.which("gpg"):
        raise Failure.of("signing", "signing needs `gpg`, which is not installed", help="install GnuPG")
    passphrase = os.environ.get(PASSPHRASE, "").rstrip("\r\n")
    unlock = f"check {PASSPHRASE}, and that {KEY} holds a private key that may sign and has not expired"
    options = ["--pinentry-mode", "loopback", "--passphrase-fd", "0", "--digest-algo", "SHA512"]

    with TemporaryDirectory(prefix="gpg-", dir=_short_scratch(), ignore_cleanup_errors=True) as home:

        def signature(upload: Upload) -> bytes:
            arguments = [*options, "--armor", "--output", "-", "--detach-sign", str(upload.path)]
            return _gpg(home, arguments, passphrase, "gpg could not sign", unlock)

        # By default the agent slows each unlocking against guessing, which protects nothing here.
        Path(home, "gpg-agent.conf").write_text("s2k-count 65536\n")
        try:
            _gpg(home, ["--import"], environment(KEY), f"{KEY} is not a key that gpg can read", export, False)
            # One at a time: with a fresh keyring, gpg now and then fails when it signs in parallel.
            return {upload: signature(upload) for upload in uploads}
        finally:
            subprocess.run(["gpgconf", "--homedir", home, "--kill", "gpg-agent"], capture_output=True)


def _short_scratch() -> str:
    """gpg's agent puts sockets in the keyring, and a socket's path has room for about 100 bytes."""
    return "/tmp" if os.name == "posix" and len(os.fsencode(gettempdir())) > 60 else gettempdir()


def _gpg(
    home: str, arguments: list[str], secret: str, problem: str, remedy: str, quote: bool = True
) -> bytes:
    """Runs gpg with the secret on standard input. Turn `quote` off where its errors could show the key."""
    command = ["gpg", "--homedir", home, "--batch", "--quiet", *arguments]
    done = subprocess.run(command, input=os.fsencode(f"{secret}\n"), capture_output=True)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip() if quote else ""
        raise Failure.of("signing", problem, help=remedy, detail=said)
    return done.stdout
