"""Run a repository's generated workflow under act, on this machine, with no network."""

import json
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import click

from nativeship.facts.load import load
from tests.support.tools import need, run, write_files

STAND_INS = Path(__file__).with_name("actions")
_FUNCTIONS = {
    "upload-artifact": {"main": "upload"},
    "download-artifact": {"main": "download"},
    "cache": {"main": "restore", "post": "save"},
    "cache/restore": {"main": "restore"},
    "cache/save": {"main": "save"},
    "setup-python": {"main": "setUpPython"},
    "attest": {"main": "attest"},
    "upload-pages-artifact": {"main": "uploadPages"},
    "deploy-pages": {"main": "deployPages"},
    "setup-java": {"main": "setUpJava"},
    "checkout": {"main": "checkout"},
}


class Run(NamedTuple):
    """`results` has the jobs that started a runner."""

    results: dict[str, str]
    log: str
    summary: str
    artifacts: Path

    @property
    def built(self):
        """The variants that were compiled and passed."""
        return set(re.findall(r"\] built (\S+) in ", click.unstyle(self.log)))

    def expect(self, **results):
        found = {job: self.results.get(job.replace("_", "-")) for job in results}
        assert found == results, self.log
        return self


class Act:
    """One repository's GitHub: its cache outlives a run, and its artifacts do not."""

    def __init__(self, repository, folder, env=None, variables=None, secrets=None, clones=False):
        """With `clones`, a checkout is a clone that honours `lfs`. Otherwise act copies the work tree."""
        need("act", "node")
        self.clones = clones
        self.repository, self.folder = repository, folder
        self.cache = folder / "store" / "cache"
        self.variables, self.secrets = variables or {}, secrets or {}
        self.env = {
            "STORE": folder / "store",
            "REPOSITORY_FOLDER": repository,
            "PYTHON_FOLDER": STAND_INS,
            "NATIVESHIP_UNDER_TEST": Path(sys.executable).with_name("nativeship"),
            "VULKAN_SDK": "/usr",  # or a job would download one
            "DOCKER_HOST": f"unix://{folder}/no-docker.sock",
            **dict.fromkeys(("GITHUB_API_URL", "GITHUB_GRAPHQL_URL"), "http://127.0.0.1:9"),
            **(env or {}),
        }
        self._runs = 0
        self.cache.mkdir(parents=True, exist_ok=True)
        for action, stages in _FUNCTIONS.items():
            _write_stand_in(folder / "actions" / action, stages)

    def push(self, ref="refs/heads/main", **options):
        return self.run("push", {"ref": ref}, **options)

    def pull_request(self, base, **options):
        """From a fork, so with no secrets."""
        event = {"number": 1, "pull_request": {"number": 1, "base": {"sha": base, "ref": "main"}}}
        return self.run("pull_request", event, **options)

    def run(self, name, event, fork=False, made_elsewhere=None, workflow="nativeship.yml"):
        """`made_elsewhere` holds artifacts, a folder each, in place of jobs that need another system."""
        self._runs += 1
        artifacts = self.folder / "store" / "artifacts"
        shutil.rmtree(artifacts, ignore_errors=True)
        if made_elsewhere:
            shutil.copytree(made_elsewhere, artifacts)
        event = {"repository": {"fork": fork, "default_branch": "main"}, **event}
        write_files(self.folder, {"event.json": json.dumps(event)})
        isolated = {"ACT_DISABLE_VERSION_CHECK": 1, "XDG_CONFIG_HOME": self.folder, **self.env}
        options = self._options({} if name == "pull_request" else self.secrets)
        options += ["--workflows", f".github/workflows/{workflow}", *["--no-skip-checkout"] * self.clones]
        done = run("act", name, *options, cwd=self.repository, env=isolated, expect=None, timeout=1800)
        return _outcome(done.stdout + done.stderr, artifacts)

    def _options(self, secrets):
        options = ["--json", "--eventpath", self.folder / "event.json", "--concurrent-jobs", 2]
        options += ["-P", "ubuntu-24.04=-self-hosted"]
        options += ["--container-daemon-socket", "-", "--action-offline-mode", "--no-cache-server"]
        options += ["--action-cache-path", self.folder / "act", "--artifact-server-addr", "127.0.0.1"]
        for action, pin in load("actions").items():
            options += ["--local-repository", f"{action}@{pin['sha']}={self.folder / action}"]
        given = {
            "--env": {**self.env, "GITHUB_RUN_ID": self._runs},
            "--var": self.variables,
            "--secret": {"GITHUB_TOKEN": "none", **secrets},
        }
        return options + [f"{flag}={key}={value}" for flag in given for key, value in given[flag].items()]


def _write_stand_in(folder, stages):
    module = json.dumps(str(STAND_INS / "stand-in.js"))
    runs = {"using": "node20", **{stage: f"{stage}.js" for stage in stages}, "post-if": "success()"}
    scripts = {f"{stage}.js": f"require({module}).{function}();" for stage, function in stages.items()}
    write_files(folder, {"action.yml": json.dumps({"name": folder.name, "runs": runs}), **scripts})


def _outcome(output, artifacts):
    lines = [json.loads(line) if line.startswith("{") else {"msg": line} for line in output.splitlines()]
    finished = (line for line in lines if line.get("jobResult") in ("success", "failure"))
    return Run(
        results={line["jobID"]: line["jobResult"] for line in finished},
        log="\n".join(f"[{line.get('jobID', '')}] {line['msg'].rstrip()}" for line in lines),
        summary="".join(line["content"] for line in lines if line.get("command") == "summary"),
        artifacts=artifacts,
    )
