"""The Pythons of one variant run at the same time, on this machine and in a container."""

import io
from contextlib import ExitStack

import pytest

from nativeship.core.findings import Failure
from nativeship.workspace.concurrency import JOBS_VARIABLE, run_concurrently, worker_count
from nativeship.workspace.container import started_container
from nativeship.workspace.shell import LocalShell
from nativeship.workspace.workspace import Workspace
from tests.support.builds import on_x86_linux
from tests.support.docker import path_with, stand_in_docker
from tests.support.plans import plan_of

pytestmark = on_x86_linux
GIB = 1 << 30


@pytest.fixture(params=["here", "container"])
def scripts(request, tmp_path, monkeypatch):
    """A function that runs shell scripts two at a time, and returns the lines that they printed."""
    (variant,) = plan_of("targets: {os: linux, arch: x86_64}").variants
    root, log = tmp_path / "project", io.StringIO()
    (root / variant.work_dir).mkdir(parents=True)

    def run_all(*texts):
        def task(view, text):
            view.run("test", ["sh", "-c", text])
            return text

        assert run_concurrently(workspace, task, texts) == list(texts)
        return [line for line in log.getvalue().splitlines() if not line.startswith("$")]

    with ExitStack() as stack:
        shell = LocalShell(root)
        if request.param == "container":
            monkeypatch.setenv("PATH", path_with(stand_in_docker(tmp_path / "bin"))["PATH"])
            shell = stack.enter_context(started_container("image", root, variant, None))
        workspace = Workspace(root, variant, shell, log, lambda *_: None)
        workspace.environment[JOBS_VARIABLE] = "2"
        yield run_all


def wait_for(file):
    return f"timeout 60 sh -c 'until [ -e {file} ]; do sleep 0.02; done'"


def test_tasks_overlap_and_their_logs_do_not(scripts):
    first = f"echo a1; touch a; {wait_for('b')} && echo a2"
    second = f"{wait_for('a')} && echo b1; printf jobs=${JOBS_VARIABLE}; touch b"
    assert scripts(first, second) == ["a1", "a2", "b1", "jobs=1"]


def test_a_task_that_another_was_in_the_way_of_runs_again(scripts):
    holder = f"mkdir port; {wait_for('tried')}; rmdir port; touch free"
    other = f"[ -e free ] || {wait_for('port')}; [ ! -e port ] || {{ touch tried; exit 1; }}; echo passed"
    assert scripts(holder, other)[-1] == "passed"


def test_a_task_that_fails_by_itself_fails_the_build(scripts):
    with pytest.raises(Failure) as raised:
        scripts("true", "echo the cause; exit 3")
    (finding,) = raised.value.findings
    assert "exit code 3" in finding.message and "the cause" in finding.detail


@pytest.mark.parametrize(
    ("tasks", "limit", "memory", "workers"),
    [
        (5, 3, 16 * GIB, 3),
        (4, 3, 16 * GIB, 2),
        (5, 9, 4 * GIB, 2),
        (5, 9, GIB, 1),
        (5, 1, None, 1),
        (0, 3, None, 1),
    ],
)
def test_cores_and_memory_bound_the_workers(tasks, limit, memory, workers):
    assert worker_count(tasks, limit, memory) == workers
