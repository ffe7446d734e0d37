"""actionlint with shellcheck, zizmor and nativeship's own check find nothing, and GitHub's limits hold."""

import json

import pytest

from nativeship.core.findings import Failure
from nativeship.render.workflows import WORKFLOW
from tests.support.plans import spec_text
from tests.support.tools import REPOSITORY, nativeship, nativeship_json, need, run, write_files
from tests.support.workflow import jobs_of, workflow_text

SPECS = REPOSITORY / "tests" / "support" / "specs"
EVERY_REGISTRY = """
targets: {os: linux, arch: x86_64}
packages: {jars: {type: jar, coordinates: com.example:demo}, wheels: {type: wheel}}
jobs:
  announce: {stage: after-publish, if: always(), steps: [run: nativeship plan]}
  label: {stage: after-package, variants: {os: linux}, steps: [run: 'echo {version} "{version}"']}
publish:
  snapshot: {to: [central, testpypi, pages, github-packages]}
  release: {branch: release/**, tags: v*, to: [central, pypi]}
"""


def large(flavours):
    return f"""
targets:
  - os: android
    abi: arm64-v8a
    api: 28
    backend: [cpu, opencl, vulkan]
    march: [baseline, armv8.2-a+dotprod]
    axes: {{flavour: {list(range(flavours))}}}
build: {{setup: [run: ci/setup.sh]}}
jobs: {{web: {{stage: before-build, artifact: web, steps: [run: ci/web.sh]}}}}
packages: {{jars: {{type: jar, coordinates: com.example:demo}}}}
publish: {{snapshot: {{to: central}}, release: {{to: [central, github]}}}}
"""


@pytest.fixture(
    scope="module",
    params=[
        pytest.param((REPOSITORY / "matrix.yaml").read_text(), id="demo"),
        pytest.param((SPECS / "phones.yaml").read_text(), id="phones"),
        pytest.param((SPECS / "many.yaml").read_text(), id="many"),
        pytest.param(spec_text(EVERY_REGISTRY), id="every-registry"),
        pytest.param(spec_text(large(50)), id="300-variants"),
    ],
)
def generated(request, tmp_path_factory):
    root = write_files(tmp_path_factory.mktemp("generated"), {"matrix.yaml": request.param})
    (root / "examples").symlink_to(REPOSITORY / "examples")
    nativeship("generate", cwd=root)
    return root


def test_actionlint_finds_nothing(generated):
    run(need("actionlint", "shellcheck"), WORKFLOW, cwd=generated)


def test_zizmor_finds_nothing(generated):
    report = run(need("zizmor"), "--offline", "--format", "json", WORKFLOW, cwd=generated, expect=None)
    assert json.loads(report.stdout) == []
    assert "ignore[" not in (generated / WORKFLOW).read_text()


def test_the_wiring_analysis_finds_nothing(generated):
    findings = nativeship_json("check", cwd=generated, expect=None)["findings"]
    assert [finding for finding in findings if finding["file"] != "matrix.yaml"] == []


def test_300_variants_fit_with_a_job_for_each_fourth():
    tests = f"unit: {{stage: after-build, variants: {{flavour: {list(range(12))}}}, steps: [run: a]}}"
    assert len(jobs_of(large(50).replace("jobs: {", f"jobs: {{{tests}, "))) > 372


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (large(130), "bytes"),
        (f"targets: {{os: linux, arch: x86_64, axes: {{n: {list(range(450))}}}}}", "YAML nodes"),
    ],
    ids=["size", "nodes"],
)
def test_a_workflow_that_github_would_not_start_is_refused(body, words):
    with pytest.raises(Failure, match=words) as refusal:
        workflow_text(body)
    assert refusal.value.findings[0].rule == "workflow-limit"


def test_more_files_than_one_attestation_holds_are_attested_by_type():
    archives = [
        f"  {kind}: {{type: archive, file: '{{id}}.{kind.replace('_', '.')}'}}" for kind in ("zip", "tar_gz")
    ]
    wheels = "  wheels: {type: wheel, distribution: 'demo-{id}'}"
    packages = "\n".join(
        ["packages:", "  jars: {type: jar, coordinates: com.example:demo}", *archives, wheels]
    )
    body = large(50).replace("packages: {jars: {type: jar, coordinates: com.example:demo}}", packages)
    subjects = [
        step.get("with", {}).get("subject-path") for step in jobs_of(body)["publish-release"]["steps"]
    ]
    assert {f"dist/packages/**/*.{suffix}" for suffix in ("jar", "zip", "gz", "whl")} <= set(subjects)
