"""Which variants share a build job."""

import pytest

from nativeship.plan.graph import variants_by_job
from nativeship.plan.groups import Grouping, suggested_grouping
from tests.support.plans import plan_of, spec_text
from tests.support.tools import nativeship, nativeship_json, write_files

BACKENDS = "targets: {os: linux, arch: x86_64, backend: [cpu, opencl, vulkan]}\n"
ALL = {"build-all": ["cpu", "opencl", "vulkan"]}
VULKAN_ALONE = {"build-all": ["cpu", "opencl"], "build-vulkan-linux-x86_64": ["vulkan"]}


def jobs(body):
    grouped = variants_by_job(plan_of(body).variants)
    return {job: [variant.backend for variant in variants] for job, variants in grouped.items()}


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("build: {group: all}", ALL),
        ("build: {group: all, setup: [run: a], after: [run: 'ls {out}']}", ALL),
        ("build: {group: all}\nbackends: {vulkan: {group: null}}", VULKAN_ALONE),
        ("build: {group: all}\nbackends: {vulkan: {runner: gpu}}", VULKAN_ALONE),
        ("build: {group: all}\nbackends: {vulkan: {setup: [run: a]}}", VULKAN_ALONE),
        ("build: {group: all}\nbackends: {vulkan: {after: [run: a]}}", VULKAN_ALONE),
        (
            "build: {group: all}\njobs: {shaders: {stage: before-build, artifact: spv,"
            " variants: {backend: vulkan}, steps: [run: a]}}",
            VULKAN_ALONE,
        ),
    ],
)
def test_variants_with_one_value_runner_and_steps_share_a_job(more, expected):
    assert jobs(BACKENDS + more) == expected


@pytest.mark.parametrize(
    "build",
    ["{}", "{group: '{id}'}", "{group: all, setup: [run: '{id}']}", "{group: all, after: [{id: a, run: a}]}"],
)
def test_the_others_keep_their_own_jobs(build):
    assert list(jobs(f"{BACKENDS}build: {build}")) == [
        f"build-{each}-linux-x86_64" for each in ALL["build-all"]
    ]


def test_job_ids_are_valid_and_distinct():
    body = """
    build: {group: "a.b+c"}
    targets:
      - {os: linux, arch: [x86_64, aarch64], backend: [cpu, vulkan]}
      - {os: windows, arch: x86_64, id: A_B_C}
    """
    assert list(jobs(body)) == ["build-a_b_c-2", "build-a_b_c-3", "build-A_B_C"]


def test_plan_shows_the_jobs_and_grouping_changes_no_fingerprint(tmp_path):
    def variants(more):
        write_files(tmp_path, {"matrix.yaml": spec_text(BACKENDS + more)})
        return nativeship_json("plan", cwd=tmp_path)["variants"]

    alone, grouped = variants(""), variants("build: {group: '{os}-{arch}'}")
    assert [each | {"job": "build-linux-x86_64"} for each in alone] == grouped
    assert "build-linux-x86_64  cpu-linux-x86_64, opencl" in nativeship("plan", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (BACKENDS, Grouping("{os}-{arch}", ())),
        (BACKENDS + "backends: {vulkan: {timeout-minutes: 360}}", Grouping("{os}-{arch}", ("vulkan",))),
        (BACKENDS.replace("}", ", march: [baseline, x86-64-v3]}"), Grouping("{os}-{arch}-{march}", ())),
        ("targets: {os: linux, arch: [x86_64, aarch64]}", None),
        ("targets: {os: linux, arch: x86_64, march: [baseline, x86-64-v3]}", None),
        (BACKENDS + "build: {command: make}", None),
    ],
)
def test_grouping_is_suggested_where_compiles_are_shared(body, expected):
    assert suggested_grouping(plan_of(body).variants) == expected
