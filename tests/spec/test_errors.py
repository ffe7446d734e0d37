import pytest

from tests.support.plans import findings_of, spec_text
from tests.support.tools import nativeship, write_files

LINUX = "targets: {os: linux, arch: x86_64}\n"


def test_errors_come_all_at_once_with_excerpts_and_suggestions(tmp_path):
    body = """
        biuld: {}
        targets:
          - {os: andriod, abi: arm64-v8a}
          - {os: linux, arch: x86_64, backend: opnecl, glibc: new}
        """
    write_files(tmp_path, {"matrix.yaml": spec_text(body)})
    printed = nativeship("plan", "-C", tmp_path, expect=1).stderr
    assert [line.partition(": error")[0] for line in printed.splitlines() if ": error[" in line] == [
        "matrix.yaml:3:1",
        "matrix.yaml:5:10",
        "matrix.yaml:6:40",
        "matrix.yaml:6:55",
    ]
    assert "    5 |   - {os: andriod, abi: arm64-v8a}\n      |          ^^^^^^^\n" in printed
    assert all(f"did you mean `{meant}`?" in printed for meant in ("build", "android", "opencl"))


def test_a_bad_value_neither_hides_nor_invents_other_faults():
    body = """
        targets: {os: andriod, abi: arm64, backend: opnecl, axes: {sdk: 1}, classifier: "{bakend}"}
        overrides: {match: {sdk: 1}, source: "{sdk}"}
        """
    assert [each.rule for each in findings_of(body)] == [
        "invalid-value",
        "unknown-backend",
        "unknown-placeholder",
    ]


def test_settings_that_multiply_past_the_limit_are_refused():
    body = f"targets: {{os: linux, arch: x64, axes: {{n: {list(range(2000))}}}, cflags: {['{id}'] * 400}}}"
    assert [each.rule for each in findings_of(body)] == ["input-limit"]


def test_an_own_name_needs_a_value_only_where_it_is_used():
    body = """
        names: {LEVEL: {backend: {cpu: "api{api}"}}}
        targets: {os: [android, linux], arch: aarch64}
        packages: {app: {type: aar, coordinates: "a:b-{LEVEL}"}, zips: {type: archive}}
        """
    assert findings_of(body) == []
    (finding,) = findings_of(body.replace("type: archive", "type: archive, path: '{LEVEL}'"))
    assert finding.message == "`{LEVEL}` has no value on linux"


@pytest.mark.parametrize(
    ("body", "rule", "says"),
    [
        ("build: {}", "missing-key", "`targets`"),
        ("target: []", "unknown-key", "`targets`"),
        ("targets: []", "invalid-value", "empty"),
        ("targets: {os: linux}", "missing-key", "architecture"),
        ("targets: {os: linux, arch: x86_64, api: 28}", "invalid-target", "only android"),
        ("targets: {os: macos, arch: s390x}", "invalid-target", "macos does not run on s390x"),
        ("targets: {os: linux, arch: x86_64, exclude: {arch: arm}}", "selector-unmatched", "exclude"),
        ("targets: {os: linux, arch: x86_64, axes: {name: a}}", "name-taken", "`name`"),
        ("targets: {os: linux, arch: x86_64, march: x86-64-v9}", "march-invalid", "x86-64-v"),
        ("targets: {os: linux, arch: arm64, march: armv8-a+dotprd}", "march-invalid", "`dotprod`"),
        (
            "targets: [{os: linux, arch: x86_64}, {os: Linux, arch: amd64}]",
            "duplicate-id",
            "cpu-linux-x86_64",
        ),
        (LINUX + "build: {id: ../up}", "invalid-value", "id"),
        (LINUX + "build: {classifier: {os}}", "invalid-value", "quotes"),
        (LINUX + "build: {defines: {A: '{bakend}'}}", "unknown-placeholder", "`backend`"),
        (LINUX + "build: {defines: {A: '{api}'}}", "unknown-placeholder", "no value on linux"),
        (LINUX + "build: {stl: gnustl_static}", "invalid-value", "no current NDK"),
        (LINUX + "build: {setup: [echo]}", "invalid-value", "`setup`: expected a workflow step"),
        (LINUX + "backends: {a: {extends: b}, b: {extends: a}}", "backend-cycle", "itself"),
        (LINUX + "names: {A: {os: {linux: '{B}'}}, B: {os: {linux: '{A}'}}}", "unknown-placeholder", "{B}"),
        (LINUX + "overrides: {match: {bakend: cpu}}", "unknown-axis", "`backend`"),
        (LINUX + "overrides: {cflags: -g}", "missing-key", "`match`"),
        (LINUX + "devices: pixel4a", "unknown-device", "`pixel-4a`"),
        (LINUX + "devices: {name: x, abi: arm64, features: dotprd}", "unknown-feature", "`dotprod`"),
        (LINUX + "packages: {p: {type: whl}}", "invalid-value", "`wheel`"),
        (LINUX + "packages: {p: {type: jar}}", "missing-key", "`coordinates`"),
        (LINUX + "packages: {p: {type: archive, coordinates: a}}", "unknown-key", "`coordinates`"),
        (LINUX + "publish: {release: {to: centrall}}", "unknown-registry", "`central`"),
        (
            f"targets: {{os: linux, arch: x86_64, axes: {{{'a%d: [1, 2, 3], ' * 40 % tuple(range(40))}}}}}",
            "input-limit",
            "2,000",
        ),
    ],
)
def test_a_fault_has_a_rule_a_place_and_advice(body, rule, says):
    finding = findings_of(body)[0]
    assert finding.rule == rule
    assert says in f"{finding.message} {finding.help}"
    assert finding.help
    assert finding.places[0].line
    assert finding.places[0].column
