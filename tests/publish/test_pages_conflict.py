import json

import pytest

from nativeship.check.spec import pages_conflict
from nativeship.plan.make import load_plan
from nativeship.render.tree import generate
from tests.support.packed import packed
from tests.support.tools import commit_all, write_files

GH_PAGES = "peaceiris/actions-gh-pages@v4"


def conflicts(root):
    return [finding.message for finding in pages_conflict.check(load_plan(root), root)]


def generated(root, registry="pages"):
    generate(packed(root, {registry: None}).spec, root)
    return root


@pytest.mark.parametrize(
    ("job", "deploys"),
    [
        ({"steps": [{"uses": "actions/deploy-pages@v5"}]}, True),
        ({"steps": [{"uses": "actions/upload-pages-artifact@v5"}]}, False),
        ({"steps": [{"uses": GH_PAGES}]}, True),
        ({"steps": [{"uses": GH_PAGES, "with": {"external_repository": "example/site"}}]}, False),
        ({"steps": [{"run": "pip install mkdocs\nmkdocs gh-deploy --force"}]}, True),
        ({"steps": [{"run": "mkdocs build  # not mkdocs gh-deploy"}]}, False),
        ({"steps": [{"run": "git push -f origin HEAD:gh-pages"}]}, True),
        ({"uses": "example/ci/.github/workflows/docs.yml@v1", "permissions": {"pages": "write"}}, True),
        ({"uses": "example/ci/.github/workflows/docs.yml@v1", "permissions": "read-all"}, False),
    ],
)
def test_another_workflow_that_deploys_pages(tmp_path, job, deploys):
    write_files(generated(tmp_path), {".github/workflows/docs.yaml": json.dumps({"jobs": {"docs": job}})})
    assert len(conflicts(tmp_path)) == deploys


def test_it_is_no_conflict_when_pages_is_no_destination(tmp_path):
    workflow = json.dumps({"jobs": {"docs": {"steps": [{"uses": GH_PAGES}]}}})
    assert not conflicts(write_files(generated(tmp_path, "github"), {".github/workflows/docs.yml": workflow}))


def test_two_specs_of_one_repository_cannot_both_have_pages(tmp_path):
    commit_all(tmp_path)
    assert not conflicts(generated(tmp_path / "one"))
    assert "nativeship-one" in conflicts(generated(tmp_path / "two"))[0]
