import pytest

from nativeship.render.tree import pending_changes, render_all
from nativeship.spec.load import load_spec
from tests.support.plans import large_spec, spec_text
from tests.support.tools import REPOSITORY, nativeship, nativeship_json, write_files

WORKFLOW = ".github/workflows/nativeship.yml"


def tree(root):
    return {
        path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()
    }


@pytest.fixture
def project(tmp_path):
    nativeship("generate", "-C", write_files(tmp_path / "a", {"matrix.yaml": large_spec("phones")}))
    return tmp_path / "a"


def edit_spec(root, old, new):
    text = (root / "matrix.yaml").read_text()
    assert old in text
    (root / "matrix.yaml").write_text(text.replace(old, new))


def test_output_depends_on_neither_the_folder_nor_the_run_nor_the_version(project, tmp_path):
    other = write_files(tmp_path / "b", {"matrix.yaml": large_spec("phones").replace("2.3.0", "9.9.9")})
    nativeship("generate", "-C", other, env={"PYTHONHASHSEED": 7, "TZ": "Asia/Tokyo"})
    assert tree(other) | {"matrix.yaml": b""} == tree(project) | {"matrix.yaml": b""}


def test_what_is_no_longer_needed_goes_and_the_users_files_stay(project):
    own = {"packaging/python/notes.txt": b"mine", ".github/workflows/lint.yml": b"on: push\n"}
    write_files(project, own)
    assert any("vulkan" in path for path in tree(project))
    edit_spec(project, ", vulkan]", "]")
    nativeship("generate", "-C", project)
    assert not list(project.rglob("*vulkan*"))
    assert tree(project).items() >= own.items()


def test_a_copy_of_a_generated_file_is_the_users(project):
    copy = (project / WORKFLOW).read_bytes()
    own = {".github/workflows/mine.yml": copy, f"{WORKFLOW}.orig": copy, "packaging/README.md": copy}
    nativeship("generate", "-C", write_files(project, own))
    assert tree(project).items() >= own.items()


def test_every_kind_of_file_can_go_stale(tmp_path):
    nativeship(
        "generate", "-C", write_files(tmp_path, {"matrix.yaml": (REPOSITORY / "matrix.yaml").read_text()})
    )
    bare = {"matrix.yaml": spec_text("targets: {os: linux, arch: x64, command: make}")}
    nativeship("generate", "-C", write_files(tmp_path, bare))
    assert tree(tmp_path).keys() == {"matrix.yaml", *render_all(load_spec(tmp_path), tmp_path)}


def test_a_link_in_the_way_is_kept(project):
    (project / WORKFLOW).unlink()
    (project / WORKFLOW).symlink_to("elsewhere.yml")
    assert "did not write it" in nativeship("generate", "-C", project, expect=1).stderr


def test_a_file_in_the_way_stops_everything(tmp_path):
    before = tree(write_files(tmp_path, {"matrix.yaml": large_spec("phones"), WORKFLOW: "name: mine\n"}))
    assert "did not write it" in nativeship("generate", "-C", tmp_path, expect=1).stderr
    assert tree(tmp_path) == before


def test_drift_is_shown_as_a_diff(project):
    edit_spec(project, "backend: [cpu, vulkan]", "backend: [cpu, vulkan, opencl]")
    printed = nativeship("check", "-C", project, expect=1).stdout
    assert f"error[drift]: {WORKFLOW} differs" in printed
    assert "+  build-opencl-android-x86_64:" in printed


def test_a_checkout_with_crlf_is_no_drift(project):
    write_files(project, {path: content.replace(b"\n", b"\r\n") for path, content in tree(project).items()})
    assert nativeship_json("check", "-C", project)["findings"] == []


def test_the_demos_committed_files_are_current():
    assert nativeship_json("check", "-C", REPOSITORY, expect=None)["findings"] == []
    assert pending_changes(load_spec(REPOSITORY), REPOSITORY) == []
