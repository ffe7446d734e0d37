import pytest

from nativeship.core.findings import Failure
from nativeship.plan.graph import Graph
from tests.support.plans import plan_of
from tests.support.workflow import workflow_text

A, B = "cpu-linux-x86_64", "cpu-linux-aarch64"
START = "targets: {os: linux, arch: [x86_64, aarch64]}\njobs:\n"
FIRST_JOB_LINE = 5
STEPS = "steps: [run: a]"


def planned(*jobs):
    return plan_of(START + "".join(f"  {job}\n" for job in jobs))


def needs(*jobs):
    plan = planned(*jobs)
    graph = Graph(plan.variants, plan.jobs, ())
    return {job.id: set(graph.custom(job).needs) for job in plan.jobs} | {
        "package": set(graph.package().needs)
    }


def test_a_need_on_a_job_with_variants_means_the_same_variants_copy_or_all_copies():
    found = needs(
        f"unit: {{stage: after-build, variants: {{os: linux}}, {STEPS}}}",
        f"more: {{stage: after-build, variants: {{arch: x86_64}}, needs: unit, {STEPS}}}",
        f"all: {{stage: after-build, needs: [unit], {STEPS}}}",
    )
    assert found[f"more-{A}"] == {"plan", f"build-{A}", f"unit-{A}"}
    assert found["all"] == {"plan", f"build-{A}", f"build-{B}", f"unit-{A}", f"unit-{B}"}


def test_a_job_that_may_fail_is_waited_for_only_if_it_has_an_artifact():
    found = needs(
        f"bench: {{stage: after-build, continue-on-error: true, {STEPS}}}",
        f"docs: {{stage: after-build, continue-on-error: true, artifact: docs, {STEPS}}}",
    )
    assert found["package"] & {"bench", "docs"} == {"docs"}


@pytest.mark.parametrize(
    ("job", "rule", "words"),
    [
        (f"Package: {{stage: after-build, {STEPS}}}", "name-taken", "generates"),
        (f"build: {{stage: after-build, variants: {{os: linux}}, {STEPS}}}", "name-taken", f"build-{A}"),
        (f"{'a' * 90}: {{stage: after-build, variants: {{os: linux}}, {STEPS}}}", "job-invalid", "longer"),
        (f"a: {{stage: after-build, needs: smoek, {STEPS}}}", "unknown-job", "did you mean `smoke`"),
        (f"a: {{stage: after-build, needs: gate, {STEPS}}}", "unknown-job", "gate"),
        (f"a: {{stage: after-build, needs: {{x: y}}, {STEPS}}}", "job-invalid", "names of jobs"),
        (f"a: {{stage: after-build, needs: smoke, {STEPS}}}", "job-cycle", "stage: after-package"),
        (f"a: {{stage: after-build, needs: package, {STEPS}}}", "job-cycle", "comes later"),
        (f"a: {{stage: before-build, needs: build-{A}, {STEPS}}}", "job-cycle", "comes later"),
        (f"a: {{stage: after-build, needs: a, {STEPS}}}", "job-cycle", "cycle"),
        (f"a: {{stage: after-publish, {STEPS}}}", "job-invalid", "nothing is published"),
        ("a: {stage: after-build}", "job-invalid", "either"),
        ("a: {stage: after-build, uses: a/b/c.yml@v1, runs-on: x}", "job-invalid", "`runs-on`"),
        (f"a: {{stage: after-build, if: [x], {STEPS}}}", "job-invalid", "expression"),
        (f"a: {{stage: after-build, artifact: a/../../b, {STEPS}}}", "job-invalid", "inside the repository"),
        (
            f"a: {{stage: after-build, artifact: b, strategy: {{matrix: {{x: [1]}}}}, {STEPS}}}",
            "job-invalid",
            "each job of the matrix",
        ),
    ],
)
def test_a_faulty_job_is_reported_at_its_line(job, rule, words):
    with pytest.raises(Failure) as failure:
        planned(job, f"smoke: {{stage: after-package, {STEPS}}}")
    finding = failure.value.findings[0]
    assert (finding.rule, finding.places[0].line) == (rule, FIRST_JOB_LINE)
    assert words in f"{finding.message} {finding.help}"


def test_a_cycle_names_each_of_its_needs():
    with pytest.raises(Failure) as failure:
        planned(
            f"a: {{stage: after-build, needs: b, {STEPS}}}", f"b: {{stage: after-build, needs: a, {STEPS}}}"
        )
    (finding,) = failure.value.findings
    assert sorted(place.line for place in finding.places) == [FIRST_JOB_LINE, FIRST_JOB_LINE + 1]


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("job: fat", "job: fatt", "did you mean `fat`"),
        ("after-package", "after-publish", "too late"),
        ("artifact: ./out/, ", "", "not in the `artifact`"),
        ("from: out/", "from: output/", "not in the `artifact`"),
    ],
)
def test_a_packaged_file_must_come_from_the_artifact_of_a_job_before_publishing(right, wrong, words):
    body = f"""{START}  fat: {{stage: after-package, artifact: ./out/, {STEPS}}}
packages: {{zips: {{type: archive}}, all: {{type: file, job: fat, from: out/all.jar}}}}
publish: {{release: {{to: github}}}}
"""
    assert "nativeship package --add all" in workflow_text(body)
    with pytest.raises(Failure) as failure:
        workflow_text(body.replace(right, wrong))
    (finding,) = failure.value.findings
    assert words in f"{finding.message} {finding.help}" and finding.places[0].line
