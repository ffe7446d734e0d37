"""Downloads from a run of another workflow, which `workflow_run` does not name."""

import pytest

from nativeship.check.wiring import analyse
from tests.support.tools import write_files
from tests.support.wiring import edited, workflow

BUILD = workflow(
    """
    build:
      steps:
        - uses: pypa/cibuildwheel@v3
        - {UP, with: {name: wheels, path: wheelhouse, if-no-files-found: error}}
    """,
    file=".github/workflows/wheels.yml",
)
BY_RUN = "DOWN, with: {name: wheels, path: dist, run-id: '${{ inputs.run }}'}"
BY_WORKFLOW = (
    "uses: dawidd6/action-download-artifact@v11, with: {workflow: wheels.yml, name: wheels, path: dist}"
)


def publishing(download):
    steps = f"[{{{download}}}, {{uses: pypa/gh-action-pypi-publish@release/v1}}]"
    return BUILD | workflow(f"\nrelease: {{steps: {steps}}}", "workflow_dispatch")


@pytest.mark.parametrize("download", [BY_RUN, BY_WORKFLOW])
def test_the_files_are_followed_from_the_workflow_that_uploads_them(download, warns, tmp_path):
    correct = publishing(download)
    assert analyse(write_files(tmp_path, correct)).trail().followed == ["wheels"]
    warns(correct, edited(correct, "name: wheels", "name: wheel"), "artifact-missing", "`wheel`")
    warns(correct, edited(correct, "path: dist", "path: out"), "download-unused", "to out")


@pytest.mark.parametrize(("download", "key"), [(BY_RUN, "repository"), (BY_WORKFLOW, "repo")])
def test_another_repository_may_have_any_artifact(download, key, check):
    assert check(edited(publishing(download), "name: wheels", f"name: wheel, {key}: a/b")) == []


def test_nothing_is_assumed_if_two_workflows_upload_the_name(check):
    files = publishing(BY_RUN) | {".github/workflows/ci.yml": next(iter(BUILD.values()))}
    assert check(edited(files, "path: dist", "path: out")) == []


def test_githubs_api_has_the_artifacts_of_old_versions(check):
    files = edited(publishing(BY_WORKFLOW), "@v7", "@v3", file=".github/workflows/wheels.yml")
    assert [each.severity for each in check(files)] == ["warning"]


def test_a_regular_expression_gives_each_artifact_a_folder_unless_they_are_merged(warns):
    correct = publishing(
        BY_WORKFLOW.replace("name: wheels", "name: ^whe.*, name_is_regexp: true, merge_multiple: true")
    )
    second = "\n      - {uses: actions/upload-artifact@v7, with: {name: wheat, path: docs}}\n"
    correct[".github/workflows/wheels.yml"] = BUILD[".github/workflows/wheels.yml"].rstrip() + second
    warns(correct, edited(correct, "multiple: true", "multiple: false"), "download-unused", "`wheels`")


def test_a_caller_in_another_repository_may_upload_what_an_input_asks_for(twins):
    jobs = "\ntry: {steps: [{if: inputs.server != '', DOWN, with: {name: server}}]}"
    inputs = "{inputs: {server: {type: string}}}"
    correct = workflow(jobs, f"{{push: null, workflow_call: {inputs}}}")
    twins(
        correct, edited(correct, "push: null", f"workflow_dispatch: {inputs}"), "artifact-missing", "`server`"
    )
