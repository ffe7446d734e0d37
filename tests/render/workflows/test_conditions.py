"""The jobs' conditions under GitHub's rules, which act follows only roughly."""

import json
from itertools import product

import pytest

from nativeship.plan.graph import variants_by_job
from nativeship.plan.refs import published_by
from tests.support.plans import plan_of
from tests.support.workflow import jobs_of, needs_of, simulate, upstream

A, B = "cpu-linux-x86_64", "cpu-linux-aarch64"
TARGETS = """
targets: {os: linux, arch: [x86_64, aarch64]}
packages: {all: {type: archive}}
"""
PUBLISH = "publish: {snapshot: {to: github}, release: {to: github}}\n"
STAGES = """
jobs:
  early: {stage: before-build, artifact: made, if: vars.EARLY, steps: [run: a]}
  unit: {stage: after-build, variants: {arch: x86_64}, steps: [run: a]}
  smoke: {stage: after-package, steps: [run: a]}
  extra: {stage: after-package, if: vars.EXTRA, steps: [run: a]}
  announce: {stage: after-publish, steps: [run: a]}
"""
MAIN, TAG = "refs/heads/main", "refs/tags/v1.0.0"
ENDS = ("success", "failure", "cancelled")


def github(body):
    jobs, plan = jobs_of(body), plan_of(body)

    def run(
        event="push",
        ref=MAIN,
        reused=(),
        variables=(),
        repository="example/demo",
        fork=False,
        uploaded=(),
        **more,
    ):
        details = {"event_name": event, "ref": ref, "repository": repository}
        contexts = {
            "github": {**details, "event": {"repository": {"fork": fork}}},
            "vars": dict.fromkeys(variables, "yes"),
        }
        outputs = {
            "reused": json.dumps(reused) if reused else "",
            "reused-jobs": json.dumps(
                [id for id, own in variants_by_job(plan.variants).items() if all(v.id in reused for v in own)]
            ),
            **{f"variant-{id}": "success" for id in uploaded},
            "publish": published_by(plan, event, ref) or "",
        }
        return simulate(jobs, contexts, outputs, **more)

    return run


def published(results):
    return [mode for mode in ("snapshot", "release") if results.get(f"publish-{mode}") == "success"]


@pytest.mark.parametrize(("ref", "mode"), [(MAIN, "snapshot"), (TAG, "release")])
def test_over_every_mix_of_results_only_a_clean_run_publishes_and_passes_the_gate(ref, mode):
    run = github(TARGETS + PUBLISH + STAGES)
    skippable = (*ENDS, "skipped")
    ids = ("early", f"build-{A}", f"build-{B}", f"unit-{A}", "extra")
    for mix in product(skippable, skippable, skippable, ENDS, skippable):
        wanted = dict(zip(ids, mix, strict=True))
        results = run(
            ref=ref,
            reused=[id for id in (A, B) if wanted[f"build-{id}"] == "skipped"],
            variables=[id.upper() for id in ("early", "extra") if wanted[id] != "skipped"],
            outcomes={id: end for id, end in wanted.items() if end != "skipped"},
        )
        clean = set(mix) <= {"success", "skipped"}
        assert published(results) == [mode] * clean, wanted
        assert (results["gate"], results["announce"]) == (
            ("success",) * 2 if clean else ("failure", "skipped")
        )
        assert not clean or wanted.items() <= results.items()


@pytest.mark.parametrize("end", ["failure", "cancelled"])
@pytest.mark.parametrize("job", ["plan", "reuse", "package", "smoke", "publish-snapshot"])
def test_any_other_job_going_wrong_turns_the_gate_red(job, end):
    results = github(TARGETS + PUBLISH + STAGES)(outcomes={job: end})
    assert (published(results), results["announce"], results["gate"]) == ([], "skipped", "failure")


@pytest.mark.parametrize("job", ["plan", "reuse", f"build-{A}", f"unit-{A}", "package", "smoke"])
def test_a_run_cancelled_between_jobs_does_not_pass(job):
    results = github(TARGETS + PUBLISH + STAGES)(cancelled_at=job)
    assert (published(results), results["gate"]) == ([], "failure")


def test_a_variants_job_waits_for_that_build_alone():
    results = github(TARGETS + STAGES.replace("after-publish", "after-package"))(
        outcomes={f"build-{B}": "failure"}
    )
    assert (results[f"unit-{A}"], results["package"]) == ("success", "skipped")


def test_reusing_a_variant_does_not_skip_one_whose_id_contains_its_id():
    results = github("targets: {os: linux, arch: x86_64, libc: [glibc, musl]}")(reused=[f"{A}-musl"])
    assert (results[f"build-{A}"], results[f"build-{A}-musl"]) == ("success", "skipped")


@pytest.mark.parametrize(
    ("trigger", "event", "ref", "modes"),
    [
        ("snapshot: {to: github}", "pull_request", MAIN, []),
        ("snapshot: {to: github}", "merge_group", MAIN, []),
        ("snapshot: {to: github}", "push", "refs/heads/main-2", []),
        ("snapshot: {to: github}", "push", "refs/tags/main", []),
        ("snapshot: {to: github}", "workflow_dispatch", MAIN, ["snapshot"]),
        ("snapshot: {to: github, branch: [it's]}", "push", "refs/heads/it's", ["snapshot"]),
        ("snapshot: {to: github, if: vars.ON}", "push", MAIN, []),
        ("snapshot: {to: github, if: '${{ vars.ON || !vars.OFF }}'}", "push", MAIN, ["snapshot"]),
        ("snapshot: {to: github, if: '${{ vars.ON || !vars.OFF }}'}", "pull_request", MAIN, []),
        ("release: {to: github, manual: true}", "push", TAG, []),
        ("release: {to: github, manual: true}", "workflow_dispatch", MAIN, []),
        ("release: {to: github, manual: true}", "workflow_dispatch", TAG, ["release"]),
        ("release: {to: github, tags: ['v[0-9]+.*']}", "push", TAG, ["release"]),
        ("release: {to: github, tags: ['v[0-9]+.*']}", "workflow_dispatch", "refs/tags/vNext.1", []),
        ("release: {to: github, tags: [v*, '!v*-rc*']}", "workflow_dispatch", f"{TAG}-rc1", []),
        ("release: {to: github, tags: ['v?1*']}", "push", "refs/tags/1.0.0", ["release"]),
        ("release: {to: github, branch: rel/*}", "push", "refs/heads/rel/a/b", []),
        ("release: {to: github, branch: rel/**}", "push", "refs/heads/rel/a/b", ["release"]),
    ],
)
def test_what_publishes(trigger, event, ref, modes):
    results = github(f"{TARGETS}publish: {{{trigger}}}")(event, ref)
    assert (published(results), results["gate"]) == (modes, "success")


def test_a_fork_publishes_only_if_it_is_the_projects_own_repository():
    run = github(TARGETS + PUBLISH)
    assert published(run(ref=TAG, fork=True, repository="someone/demo")) == []
    assert published(run(ref=TAG, fork=True)) == ["release"]


def test_a_jobs_own_condition_and_needs_mean_what_they_mean_on_github():
    run = github(
        TARGETS
        + """jobs:
  maybe: {stage: after-build, if: vars.MAYBE, steps: [run: a]}
  then: {stage: after-build, needs: maybe, steps: [run: a]}
  usual: {stage: after-package, if: "${{ success() && 'success()' }}", steps: [run: a]}
  alarm: {stage: after-package, if: failure(), steps: [run: a]}
"""
    )
    ran = {"then": "skipped", "usual": "success", "alarm": "skipped", "gate": "success"}
    assert ran.items() <= run(reused=[A]).items()
    failed = {"usual": "skipped", "alarm": "success", "gate": "failure"}
    assert failed.items() <= run(outcomes={f"build-{A}": "failure"}).items()


def test_a_job_that_may_fail_cannot_silently_skip_a_test_that_needs_it():
    jobs = """jobs:
  fetch: {stage: after-build, continue-on-error: true, steps: [run: a]}
  test: {stage: after-build, needs: fetch, steps: [run: a]}
"""
    results = github(TARGETS + PUBLISH + jobs)(outcomes={"fetch": "cancelled"})
    assert (published(results), results["gate"]) == ([], "failure")


@pytest.mark.parametrize(
    ("reused", "uploaded", "outcomes", "unit", "gate"),
    [
        ([], [A, B], {}, "success", "success"),
        ([A], [B], {}, "success", "success"),
        ([A, B], [], {}, "success", "success"),
        ([], [A], {"build-all": "failure"}, "success", "failure"),
        ([A], [], {"build-all": "failure"}, "success", "failure"),
        ([], [B], {"build-all": "failure"}, "skipped", "failure"),
        ([A, B], [], {"lint": "failure"}, "skipped", "failure"),
    ],
)
def test_a_grouped_variants_job_depends_on_that_variant_alone(reused, uploaded, outcomes, unit, gate):
    jobs = """jobs:
  lint: {stage: before-build, steps: [run: a]}
  unit: {stage: after-build, variants: {arch: x86_64}, steps: [run: a]}
"""
    run = github(TARGETS + PUBLISH + jobs + "build: {group: all, runner: own}")
    results = run(reused=reused, uploaded=uploaded, outcomes=outcomes)
    assert (results[f"unit-{A}"], results["gate"]) == (unit, gate)
    assert (results["build-all"] == "skipped") == (len(reused) == 2)
    assert bool(published(results)) == (gate == "success")


def test_a_job_beside_the_builds_holds_up_only_publishing():
    body = TARGETS + PUBLISH + STAGES + "  docs: {stage: beside-build, artifact: site, steps: [run: a]}"
    jobs = jobs_of(body)
    assert set(needs_of(jobs["docs"])) == {"plan", "early"}
    assert {id for id in jobs if "docs" in upstream(jobs, id)} == {
        *("publish-snapshot", "publish-release", "announce", "gate")
    }
    assert published(github(body)()) == ["snapshot"]
    results = github(body)(outcomes={"docs": "failure"})
    assert (results["smoke"], published(results), results["gate"]) == ("success", [], "failure")
