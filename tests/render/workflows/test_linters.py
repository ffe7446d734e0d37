"""actionlint with shellcheck, zizmor and nativeship's own check find nothing, and GitHub's limits hold."""

import json

import pytest

from nativeship.core.findings import Failure
from tests.support.github_parser import parser_errors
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
EVERY_SETTING = """
build:
  group: "{os}"
  setup: [run: ci/setup.sh]
  after: [run: "ci/size.sh {out} {version}", {if: failure(), run: ci/logs.sh}]
targets:
  - {os: linux, arch: x86_64, backend: [cpu, vulkan], sign: [ci/sign.sh, "${KEY_ID}"], sign-secrets: KEY}
  - {os: windows, arch: [x86_64, x86], system: pep517, python: cp314t, after: null, group: null}
  - {os: macos, arch: aarch64, sign: ci/sign.sh, sign-secrets: KEY}
packages:
  jars: {type: jar, coordinates: com.example:demo, variants: {os: [linux, macos]}}
  wheels: {type: wheel, variants: {os: windows}}
  fat: {type: file, job: fat, from: all.jar}
packaging: {jdk: 21, setup: [run: ci/setup.sh]}
jobs:
  fat: {stage: after-package, artifact: all.jar, steps: [run: ci/fat.sh dist/packages]}
  docs: {stage: beside-build, artifact: site, steps: [run: ci/docs.sh]}
  unit: {stage: after-build, variants: {os: linux}, steps: [run: "ci/test.sh {out}"]}
publish:
  snapshot: {to: [central, pages], if: vars.SNAPSHOTS}
  release: {to: [central, pages]}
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
        pytest.param(spec_text(EVERY_SETTING), id="every-setting-in-a-subfolder"),
        pytest.param(spec_text(large(50)), id="300-variants"),
    ],
)
def generated(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("generated")
    run("git", "init", "-q", cwd=root)
    folder = root / ("my lib" if "beside-build" in request.param else ".")
    write_files(folder, {"matrix.yaml": request.param})
    (folder / "examples").symlink_to(REPOSITORY / "examples")
    nativeship("generate", cwd=folder)
    return root


def workflows(root):
    return sorted(root.glob(".github/workflows/*"))


@pytest.mark.slow
def test_githubs_parser_finds_nothing(generated):
    assert not any(parser_errors(workflows(generated)))


def test_actionlint_finds_nothing(generated):
    run(need("actionlint", "shellcheck"), *workflows(generated), cwd=generated)


def test_zizmor_finds_nothing(generated):
    report = run(need("zizmor"), "--offline", "--format", "json", *workflows(generated), expect=None)
    assert json.loads(report.stdout) == []
    assert not any("ignore[" in file.read_text() for file in workflows(generated))


def test_the_wiring_analysis_finds_nothing(generated):
    (spec,) = generated.rglob("matrix.yaml")
    findings = nativeship_json("check", cwd=spec.parent, expect=None)["findings"]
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
