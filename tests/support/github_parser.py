"""GitHub's own workflow parser, from npm."""

import json
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.support.tools import CACHE, need, run

VERSION = "0.3.61"
_SCRIPT = Path(__file__).with_name("actions") / "parse-workflows.mjs"


def parser_errors(files):
    """The parser's messages for each workflow file."""
    names = json.dumps([str(file) for file in files])
    command = [need("node", "npm"), _SCRIPT]
    done = subprocess.run(
        command, cwd=_installed(), input=names, stdout=subprocess.PIPE, text=True, check=True
    )
    return json.loads(done.stdout)


def _installed():
    folder = CACHE / f"workflow-parser-{VERSION}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            prefix, package = Path(scratch, "parser"), f"@actions/workflow-parser@{VERSION}"
            run("npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", package)
            with suppress(OSError):  # another test process was quicker
                prefix.rename(folder)
    return folder
