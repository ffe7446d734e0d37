import pytest

from nativeship.core.findings import Failure, Place
from nativeship.core.yamlfile import MAX_BYTES, MAX_DEPTH, parse_yaml


def refusal(text):
    with pytest.raises(Failure) as failure:
        parse_yaml(text if isinstance(text, bytes) else text.encode(), "x.yaml")
    return failure.value.findings[0]


def test_scalars_stay_as_typed_and_know_their_place():
    document = parse_yaml(b"a: ON\nb: [3.10, 2.30, 010, 'null', null]\n", "x.yaml")
    assert document == {"a": "ON", "b": ["3.10", "2.30", "010", "null", None]}
    assert document["b"][1].place == Place("x.yaml", 2, 11, 4)
    assert [item.plain for item in document["b"][2:4]] == [True, False]


def test_own_keys_win_over_merged_ones_and_earlier_merges_over_later():
    document = parse_yaml(b"a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}", "x.yaml")
    assert document["c"] == {"x": "3", "y": "1", "z": "2"}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a:\n\tb: 1\n", 2, "tab"),
        ("a: 1\nclassifier: {backend}-{os}\n", 2, "`{`"),
        ("a: {b: 1, path: lib/{os}}\n", 1, "`{`"),
        ("a:\n  b:\xa01\n  c: 2\n", 2, "no-break space"),
        ("```yaml\na: 1\n```\n", 1, "Markdown"),
        ("a:\n\tb: 1\n".encode("utf-16"), 2, "tab"),
        ("a: 1\nb: 2\na: 3\n", 3, "given twice"),
        ("a: 1\nif: !vars.OFF\n", 2, "`!`"),
        ("files: [*.so]\n", 1, "`*`"),
        ("external: [*cuda]\n", 1, "no anchor"),
        ("a: &a [*a]\n", 1, "no anchor"),
        ("a: 1\n---\nb: 2\n", 3, "more than one"),
        ("a: 1\nname: Zoë\n".encode("latin-1"), 2, "not text"),
    ],
)
def test_a_fault_is_named_with_its_line(text, line, cause):
    finding = refusal(text)
    assert cause in finding.message
    assert finding.places[0].line == line
    assert finding.help


@pytest.mark.parametrize(
    "text",
    [
        "#" * (MAX_BYTES + 1),
        "[" * 1_000_000,
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(MAX_DEPTH)),
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30)),
        f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1000}]",
    ],
    ids=["size", "nesting", "nesting by alias", "values by alias", "text by alias"],
)
def test_input_past_a_limit_is_refused(text):
    assert refusal(text).rule == "input-limit"
