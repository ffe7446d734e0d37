import pytest

from nativeship import __version__
from nativeship.cli.main import COMMANDS
from tests.support.plans import large_spec, spec_text
from tests.support.tools import nativeship, nativeship_json, run, write_files


@pytest.fixture
def faulty(tmp_path):
    return write_files(tmp_path, {"matrix.yaml": spec_text('targets: {os: "a|b%\\n::error::", arch: x64}')})


@pytest.fixture
def project(tmp_path):
    return write_files(tmp_path, {"matrix.yaml": large_spec("phones")})


def test_json_has_the_documented_fields(faulty):
    (finding,) = nativeship_json("check", "-C", faulty, expect=1)["findings"]
    assert (
        finding.items()
        >= {"rule": "invalid-value", "severity": "error", "file": "matrix.yaml", "line": 3}.items()
    )


def test_an_annotation_is_one_line_whatever_the_value_holds(faulty):
    annotation, tally = nativeship("check", "-C", faulty, "--format", "github", expect=1).stdout.splitlines()
    assert annotation.startswith("::error file=matrix.yaml,line=3,col=15,title=invalid-value::")
    assert "a|b%25%0A::error::" in annotation
    assert tally.startswith("1 error, 0 warnings.")


def test_a_markdown_row_keeps_its_columns(faulty):
    rows = nativeship("check", "-C", faulty, "--format", "markdown", expect=1).stdout.splitlines()[:3]
    assert {row.replace("\\|", "").count("|") for row in rows} == {6}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    assert "Usage: nativeship" in nativeship(command, "--help").stdout


@pytest.mark.parametrize("call", [["plann"], ["plan", "--format", "xml"], ["plan", "-C", "nowhere"], ["add"]])
def test_a_wrong_call_exits_with_2(call):
    assert "Usage:" in nativeship(*call, expect=2).stderr


def test_version():
    assert nativeship("--version").stdout == f"nativeship {__version__}\n"


def test_a_missing_spec_says_what_to_do(tmp_path):
    assert "nativeship init" in nativeship("-C", tmp_path, "plan", expect=1).stderr


def test_an_unknown_id_suggests_a_known_one(project):
    assert "`cpu-linux-x86_64`" in nativeship("plan", "--only", "linux-x86_64", cwd=project, expect=1).stderr


def test_explain_gives_each_settings_origin_and_the_command(project):
    printed = nativeship("plan", "--only", "opencl-*", "--explain", cwd=project).stdout
    rows = {words[0]: words[1:] for words in map(str.split, printed.splitlines()) if words}
    assert rows["defines.MURMUR_EXAMPLES"] == ["OFF", "matrix.yaml:11"]
    assert rows["defines.GGML_OPENCL"][:2] == ["ON", "recipe"]
    assert rows["toolchain"] == ["ndk", "default"]
    assert "cmake" in rows
    assert "-DANDROID_ABI=arm64-v8a" in printed


def test_the_shell_completes_ids(project):
    env = {
        "_NATIVESHIP_COMPLETE": "bash_complete",
        "COMP_WORDS": "nativeship plan --only vul",
        "COMP_CWORD": 3,
    }
    offered = run("nativeship", cwd=project, env=env).stdout.split()
    assert offered == ["plain,vulkan-android-aarch64", "plain,vulkan-android-x86_64"]


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_no_color_is_set(faulty, no_color, coloured):
    in_terminal = "import pty; pty.spawn(['nativeship', 'plan'])"
    printed = run("python", "-c", in_terminal, cwd=faulty, env={"NO_COLOR": no_color}).stdout
    assert "invalid-value" in printed
    assert ("\x1b[" in printed) == coloured
