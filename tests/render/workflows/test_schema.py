"""Faults in custom jobs and steps, each beside a correct twin."""

import sys

import pytest

from nativeship.core.findings import Failure
from tests.support.github_parser import parser_errors
from tests.support.plans import spec_text
from tests.support.tools import nativeship_json, run, write_files
from tests.support.workflow import workflow_text

LINUX = "targets: {os: linux, arch: x86_64}\n"
LINE = 5
IN_JOBS = [
    ("permissions: {contnets: read}", "contnets", "contents", "did you mean `contents`"),
    ("permissions: {id-token: read}", "read", "write", "use one of: write, none"),
    ("permissions: all", "all", "read-all", "`read-all`"),
    ("strategy: {matrx: {a: [1]}}", "matrx", "matrix", "did you mean `matrix`"),
    ("strategy: {matrix: {a: one}}", "one", "[one]", "a list or an expression"),
    ("strategy: {fail-fast: no, matrix: {a: [1]}}", "no", "false", "`true`, `false`"),
    ("timeout-minutes: soon", "soon", "'${{ fromJSON(vars.T) }}'", "a number"),
    ("timeout-minutes: '30'", "'30'", "30", "remove the quotes"),
    ("env: {A: [b]}", "[b]", "3.10", "takes text"),
    ("runs-on: {label: big}", "label", "labels", "did you mean `labels`"),
    ("environment: {url: u}", "{url", "{name", "needs a `name`"),
    ("concurrency: {group: g, cancel: true}", "cancel", "cancel-in-progress", "no `cancel`"),
    ("defaults: {shell: bash}", "shell: bash", "run: {shell: bash}", "no `shell`"),
    ("container: {image: a, port: [80]}", "port", "ports", "did you mean `ports`"),
    ("services: {db: {image: a, ports: 80}}", "80", "[80]", "a list"),
    ("if: secrets.A != ''", "secrets", "vars", "no `secrets` context"),
    ('if: vars.A == "a"', 'vars.A == "a"', "vars.A == 'a'", "single quotes"),
    ("runs-on: ${{ env.R }}", "${{ env.R }}", "${{ vars.R }}", "no `env` context"),
]
IN_STEPS = [
    ("{run: a, working_directory: b}", "working_directory", "working-directory", "did you mean"),
    ("{run: a, with: {b: c}}", "with", "env", "no `with` in a step with `run`"),
    ("{uses: a/b@v1, shell: bash}", "shell", "name", "no `shell` in a step with `uses`"),
    ("{uses: a/b@v1, with: {path: [a, b]}}", "[a, b]", "a", "takes text"),
    ("{run: a, continue-on-error: yes}", "yes", "true", "`true`, `false`"),
    ("{run: a, id: 1st}", "1st", "first", "starts with a letter"),
    ("{run: a, id: x}, {id: x, run: b}", "x, run: b", "y, run: b", "already the id"),
    ("{run: a, if: secrets.A}", "secrets", "env", "no `secrets` context"),
    ("{run: 'echo ${{ secret.A }}'}", "'echo ${{ secret", "'echo ${{ secrets", "did you mean `secrets`"),
]
ONLY_ON_THE_RUNNER = [
    ("{uses: actions/checkout}", "actions/checkout", "actions/checkout@v4", "@REF"),
]


def with_job(keys):
    return f"{LINUX}jobs:\n  own:\n    stage: after-build\n    steps: [run: a]\n    {keys}\n", 8


def assert_twins(body, line, wrong, right, words):
    with pytest.raises(Failure) as failure:
        workflow_text(body)
    (finding,) = failure.value.findings
    text = spec_text(body).splitlines()[line - 1]
    assert finding.places[0][:3] == ("matrix.yaml", line, text.index(wrong) + 1)
    assert words in f"{finding.message} {finding.help}"
    workflow_text(body.replace(text, text.replace(wrong, right, 1)))


@pytest.mark.parametrize(("keys", "wrong", "right", "words"), IN_JOBS)
def test_a_fault_in_a_job_is_reported_at_its_place(keys, wrong, right, words):
    assert_twins(*with_job(keys), wrong, right, words)


@pytest.mark.parametrize(("steps", "wrong", "right", "words"), IN_STEPS + ONLY_ON_THE_RUNNER)
@pytest.mark.parametrize(
    "owner",
    ["build: {setup:", "build: {after:", "packaging: {setup:", "jobs:\n  own: {stage: after-build, steps:"],
)
def test_a_fault_in_a_step_is_reported_at_its_place(owner, steps, wrong, right, words):
    assert_twins(f"{LINUX}{owner}\n    [{steps}]}}\n", LINE + owner.count("\n"), wrong, right, words)


def test_check_reports_a_fault_once_however_many_variants_have_it(tmp_path):
    body = "targets: {os: linux, arch: [x86_64, aarch64], setup: [{run: 'echo {id}', nmae: a}]}"
    write_files(tmp_path, {"matrix.yaml": spec_text(body)})
    findings = nativeship_json("check", cwd=tmp_path, expect=1)["findings"]
    assert [each["help"] for each in findings if each["rule"] == "job-invalid"] == ["did you mean `name`?"]


@pytest.mark.parametrize(("build", "imported"), [("{}", False), ("{setup: [run: a]}", True)])
def test_jsonschema_is_imported_only_for_new_or_changed_custom_steps(tmp_path, build, imported):
    write_files(tmp_path, {"matrix.yaml": spec_text(f"{LINUX}build: {build}")})
    command = [sys.executable, "-X", "importtime", "-m", "nativeship", "generate"]
    first, unchanged = (run(*command, cwd=tmp_path).stderr for _ in range(2))
    assert ("jsonschema" in first, "jsonschema" in unchanged) == (imported, False)


@pytest.mark.slow
def test_githubs_parser_refuses_each_fault_and_accepts_its_twin(tmp_path):
    cases = [(keys, wrong, right, "steps: [run: a]") for keys, wrong, right, _ in IN_JOBS]
    cases += [(f"steps: [{steps}]", *twins, "") for steps, *twins, _ in IN_STEPS]
    files, expected = {}, {}
    for keys, wrong, right, rest in cases:
        for text in (keys, keys.replace(wrong, right, 1)):
            runner = "" if text.startswith("runs-on") else "runs-on: any"
            files[f"{len(files)}.yml"] = f"on: push\njobs:\n  own:\n    {runner}\n    {rest}\n    {text}\n"
            expected[text] = text == keys
    errors = parser_errors(write_files(tmp_path, files) / name for name in files)
    assert dict(zip(expected, map(bool, errors), strict=True)) == expected
