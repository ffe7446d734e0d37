"""Findings about the user's own jobs and steps point into matrix.yaml."""

import pytest

from tests.support.plans import spec_text
from tests.support.tools import nativeship, nativeship_json, write_files

SPEC = spec_text("""
    targets:
      - os: linux
        arch: [x86_64, aarch64]
        after:
          - run: echo {id} ${{ matrix.flavour }}
    packages: {zips: {type: archive}}
    jobs:
      report:
        stage: before-build
        steps:
          - uses: actions/upload-artifact@v4
            with: {name: report, path: report.txt}
      early:
        stage: before-build
        steps:
          - uses: actions/download-artifact@v4
            with: {name: report}
      smoke:
        stage: after-package
        variants: {os: linux}
        strategy: {matrix: {runner: [ubuntu-latest]}}
        steps:
          - run: |
              echo {version} {id}
              echo {id} ${{ needs.reprot.result }}
""")


def generated(root, spec=SPEC):
    nativeship("generate", "-C", write_files(root, {"matrix.yaml": spec}))
    return root


def findings_in(root):
    return nativeship_json("check", "-C", root)["findings"]


def marked(finding):
    return SPEC.splitlines()[finding["line"] - 1][finding["column"] - 1 :]


@pytest.mark.parametrize("bump", ["@v4", "@v5"])
def test_each_fault_is_shown_once_where_it_was_written(tmp_path, bump):
    workflow = generated(tmp_path) / ".github/workflows/nativeship.yml"
    workflow.write_text(workflow.read_text().replace("@v4\n", f"{bump}\n"))
    findings = findings_in(tmp_path)
    assert {place["file"] for finding in findings for place in finding["places"]} == {"matrix.yaml"}
    assert [(finding["rule"], marked(finding)) for finding in findings] == [
        ("unknown-matrix-key", "echo {id} ${{ matrix.flavour }}"),
        ("artifact-not-awaited", "report}"),
        ("unknown-job", "needs.reprot.result }}"),
    ]


def test_a_comment_in_the_spec_silences_a_finding(tmp_path):
    spec = SPEC.replace("  early:", "  # nativeship: ignore[artifact-not-awaited] It polls\n  early:")
    assert {each["rule"] for each in findings_in(generated(tmp_path, spec))} == {
        "unknown-matrix-key",
        "unknown-job",
    }


def test_the_graph_still_links_a_finding_to_its_job(tmp_path):
    assert "-.-x" in nativeship("check", "--graph", "-C", generated(tmp_path)).stdout
