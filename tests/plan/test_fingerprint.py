import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nativeship.checkout.globs import Tree
from nativeship.checkout.state import Checkout
from nativeship.plan.fingerprint import fingerprints
from nativeship.plan.reuse import always_built
from tests.support.plans import plan_of, spec_text
from tests.support.tools import commit_all, nativeship, run, write_files

CPU, OPENCL = "cpu-linux-x86_64", "opencl-linux-x86_64"
WHOLE = "targets: {os: linux, arch: x86_64, backend: [cpu, opencl]}\n"
NARROW = WHOLE + "build: {inputs: [src/*.c, 'src/{backend}', lib/src/**]}\n"
FILES = {"src/a.c": "a\n", "src/opencl/k.cl": "k\n", "docs/a.md": "d\n", "ci/setup.sh": "s\n"}


@pytest.fixture
def root(tmp_path):
    commit_all(write_files(tmp_path / "repository", FILES))
    return tmp_path / "repository"


def of(root, body=NARROW):
    plan = plan_of(body)
    return fingerprints(plan, plan.variants, root)


def changed(before, after):
    return {id for id in before if before[id] != after[id]}


@pytest.mark.parametrize(
    ("body", "path", "expected"),
    [
        (WHOLE, "docs/a.md", set()),
        (WHOLE, "ci/setup.sh", {CPU, OPENCL}),
        (NARROW, "docs/a.md", set()),
        (NARROW, "src/a.c", {CPU, OPENCL}),
        (NARROW, "src/opencl/k.cl", {OPENCL}),
        (NARROW, "ci/setup.sh", set()),
        (NARROW + "backends: {opencl: {setup: [run: bash ./ci/setup.sh]}}", "ci/setup.sh", {OPENCL}),
        (NARROW + "backends: {opencl: {setup: [uses: ./ci]}}", "ci/setup.sh", {OPENCL}),
        (NARROW + "backends: {opencl: {prepare: ci/setup.sh}}", "ci/setup.sh", {OPENCL}),
        (NARROW + "backends: {opencl: {test: [sh, ci/setup.sh]}}", "ci/setup.sh", {OPENCL}),
    ],
)
def test_an_edit_counts_for_the_variants_that_read_the_file_before_and_after_its_commit(
    root, body, path, expected
):
    before = of(root, body)
    edited = of(write_files(root, {path: "new\n"}), body)
    commit_all(root)
    assert changed(before, edited) == expected
    assert of(root, body) == edited


@pytest.mark.parametrize(
    "edit",
    [
        lambda path: path.unlink(),
        lambda path: path.chmod(0o755),
        lambda path: path.rename(path.with_name("b.c")),
    ],
    ids=["delete", "mode", "rename"],
)
def test_other_changes_count_too(root, edit):
    before = of(root)
    edit(root / "src" / "a.c")
    assert changed(before, of(root)) == {CPU, OPENCL}


def test_only_the_settings_of_a_variants_own_build_count(root):
    before = of(root)
    assert changed(before, of(root, NARROW + "backends: {opencl: {cflags: [-O1]}}")) == {OPENCL}
    assert changed(before, of(root, NARROW + "backends: {opencl: {timeout-minutes: 5}}")) == set()
    assert changed(before, of(root, NARROW + "packages: {all: {type: archive}}")) == set()


def test_the_spec_and_generated_files_do_not_count_but_the_users_own_beside_them_do(root):
    before = of(root, WHOLE)
    nativeship("generate", cwd=write_files(root, {"matrix.yaml": spec_text(WHOLE)}))
    commit_all(root)
    assert of(root, WHOLE) == before
    commit_all(write_files(root, {"packaging/fix.patch": "mine"}))
    assert of(root, WHOLE) != before


def test_the_tools_own_source_counts_when_it_is_in_the_repository(root):
    before = of(root)
    commit_all(write_files(root, {"vendor/nativeship/x.py": ""}))
    assert changed(before, of(root)) == {CPU, OPENCL}


def test_a_checkout_with_windows_line_ends_gives_the_same_value(root, tmp_path):
    clone = tmp_path / "a clone é"
    run("git", "clone", "-q", "-c", "core.autocrlf=true", "-c", "core.fileMode=false", root, clone)
    assert (clone / "src" / "a.c").read_bytes() == b"a\r\n"
    assert of(clone, WHOLE) == of(root, WHOLE)
    assert of(write_files(clone, {"src/a.c": "b\r\n"})) == of(write_files(root, {"src/a.c": "b\n"}))


def test_a_submodule_counts_by_its_commit_and_its_edits_whether_or_not_it_is_checked_out(root, tmp_path):
    commit_all(write_files(root / "lib", {"src/x.c": "1"}))
    commit_all(root)
    first = of(root)
    run("git", "clone", "-q", root, tmp_path / "clone")
    assert of(tmp_path / "clone") == first
    edited = of(write_files(root, {"lib/src/x.c": "2"}))
    commit_all(root / "lib")
    moved = of(root)
    commit_all(root)
    assert len({first[CPU], edited[CPU], moved[CPU]}) == 3
    assert of(root) == moved


def test_what_an_earlier_job_made_counts(root):
    body = NARROW + "jobs: {web: {stage: before-build, artifact: web, steps: [run: a]}}"
    values = [of(write_files(root, {"web/index.js": text}), body)[CPU] for text in "aab"]
    assert values[0] == values[1] != values[2]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("defines: {A: '${SDK}/x'}", "${SDK}"),
        ("setup: [run: 'get ${{ vars.SDK }}']", "vars.SDK"),
        ("setup: [{run: a, env: {A: '${{ github.sha }}'}}]", "github.sha"),
        ("runner: ubuntu-latest", "ubuntu-latest"),
        ("container: debian:12", "no digest"),
        ("source: cloned-later", "does not track"),
        ("baseline: native, publish: false", "native"),
        ("defines: {A: '{build}/$ORIGIN'}, setup: [run: 'ls ${HOME} ${{ runner.temp }}'], glibc: 2.28", None),
    ],
)
def test_what_cannot_be_resolved_turns_reuse_off(root, settings, words):
    reasons = always_built(plan_of(WHOLE + f"backends: {{opencl: {{{settings}}}}}"), root)
    assert {id: words in reason for id, reason in reasons.items()} == ({OPENCL: True} if words else {})


def test_nothing_is_reused_outside_a_repository(root):
    shutil.rmtree(root / ".git")
    assert always_built(plan_of(WHOLE), root).keys() == of(root).keys() == {CPU, OPENCL}


@pytest.fixture(scope="module")
def many_files(tmp_path_factory):
    folders = ("", "a/", "a/b/", "ab/", "b/a/b/")
    root = write_files(
        tmp_path_factory.mktemp("globs"), {f"{at}{name}": "" for at in folders for name in ("a.c", "c", ".c")}
    )
    commit_all(root)
    return root, Tree(Checkout.of(root).tracked)


@given(
    st.lists(
        st.sampled_from(["a", "b", "c", "*", "**", "a*", "*.c", "?", "[ab]", "[!a]"]), min_size=1, max_size=3
    )
)
def test_globs_match_as_gits_do(many_files, parts):
    root, tree = many_files
    glob = "/".join(parts)
    assert tree.matching(glob) == run("git", "ls-files", f":(glob){glob}", cwd=root).stdout.split()
