"""Run the real command line, and find the real tools that tests need."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
CACHE = REPOSITORY / ".tools" / "cache"
# Starts a script with this Python. A plain `#!` line cannot hold a path with a space.
PYTHON_SHEBANG = f"#!/bin/sh\n'''exec' {shlex.quote(sys.executable)} \"$0\" \"$@\"\n' '''"


def need(*tools):
    """The path of the first tool. A missing one skips the test, or fails it under CI=true."""
    missing = [tool for tool in tools if not shutil.which(tool)]
    if missing:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {', '.join(missing)}")
    return shutil.which(tools[0])


def run(*command, cwd=None, env=None, expect=0, timeout=600):
    """Run a program to its end. `env` adds to the environment; `expect=None` takes any exit code."""
    done = subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        capture_output=True,
        text=True,
        timeout=timeout,
        stdin=subprocess.DEVNULL,
    )
    assert expect in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def nativeship(*arguments, **options):
    done = run(sys.executable, "-m", "nativeship", *arguments, **options)
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    return done


def nativeship_json(*arguments, **options):
    return json.loads(nativeship(*arguments, "--format", "json", **options).stdout)


def write_files(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def commit_all(root, message="Change"):
    """Commit everything in `root`, making it a repository if it is none."""
    run("git", "init", "-q", "-b", "main", cwd=root)
    run("git", "add", "-A", cwd=root)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    run("git", *identity, "commit", "-q", "--allow-empty", "-m", message, cwd=root)


def put_tools_on_path():
    """This environment's scripts first, and what `.ci/run` took from conda-forge last.

    Its Rust goes before the machine's, since it has the standard libraries for other targets.
    """
    rust = REPOSITORY / ".tools" / "rust" / "bin"
    folders = [Path(sys.executable).parent, rust, os.environ["PATH"], REPOSITORY / ".tools" / "conda" / "bin"]
    os.environ["PATH"] = os.pathsep.join(map(str, folders))
