"""A `nativeship` process that starts in milliseconds, for tests that kill hundreds of them."""

import multiprocessing
import os
import sys
import tempfile

from nativeship.cli.main import main
from nativeship.publish import pacing, signing


def process(arguments, environment, scratch, signatures):
    """Where the system can fork, it comes from a server that has imported all that this process has."""
    context = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
    loaded = [name for name in sys.modules if name.startswith(("nativeship.", "twine.", "jinja2"))]
    context.set_forkserver_preload([__name__, "pytest", *loaded])
    return context.Process(target=_run, args=(arguments, environment, scratch, signatures))


def signing_once(sign, signatures):
    """Like `sign`, but gpg runs only for contents that are not yet in `signatures`."""

    def cached(uploads):
        if unsigned := [upload for upload in uploads if upload.sha256 not in signatures]:
            signatures.update({upload.sha256: signature for upload, signature in sign(unsigned).items()})
        return {upload: signatures[upload.sha256] for upload in uploads}

    return cached


def _run(arguments, environment, scratch, signatures):
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = str(scratch)
    signing.sign = signing_once(signing.sign, signatures)
    pacing.sleep = lambda seconds: None
    with tempfile.TemporaryFile("w") as sys.stdout:
        sys.stderr = sys.stdout
        main(arguments)
