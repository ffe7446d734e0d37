"""However variants are arranged into layers and written out, the spec gives each its own settings."""

from hypothesis import given, settings
from hypothesis import strategies as st

from nativeship.adopt.draft import Block, Commented, Draft
from nativeship.adopt.layers import arrange
from nativeship.adopt.spec_yaml import spec_text
from nativeship.adopt.variants import DraftVariant, variants_of
from nativeship.core.yamlfile import parse_yaml
from nativeship.model.version import Version
from nativeship.plan.make import make_plan
from nativeship.spec.load import read_spec

PLATFORMS = [("linux", "x86_64"), ("linux", "aarch64"), ("android", "aarch64"), ("windows", "x86_64")]
own_settings = st.fixed_dictionaries(
    {},
    optional={
        "defines": st.dictionaries(st.sampled_from("AB"), st.sampled_from(["ON", "2.30"]), min_size=1),
        "cflags": st.lists(st.sampled_from(["-g", "-O1"]), min_size=1, max_size=2),
        "setup": st.lists(st.sampled_from([{"run": each} for each in "abc"]), min_size=1, max_size=3),
    },
)
variants = st.dictionaries(
    st.tuples(st.sampled_from(PLATFORMS), st.sampled_from(["cpu", "vulkan", "own"])), own_settings, min_size=1
)


def arranged(variants):
    draft = Draft(project={"name": "tone", "version": "1"})
    arrange(variants, draft)
    return draft


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(variants)
def test_each_variant_keeps_its_settings(wanted):
    variants = [
        DraftVariant({"os": os, "arch": arch, "backend": b}, own) for ((os, arch), b), own in wanted.items()
    ]
    text = spec_text(arranged(variants), "")
    plan = make_plan(read_spec(parse_yaml(text.encode(), "matrix.yaml")), Version.of_release("1"))
    found = {
        each.id: {key: getattr(each.settings, key) for key in ("defines", "cflags", "setup")}
        for each in plan.variants
    }
    assert found == {
        each.id: {
            "defines": each.settings.get("defines", {}),
            "cflags": tuple(each.settings.get("cflags", ())),
            "setup": tuple(each.settings.get("setup", ())),
        }
        for each in variants
    }


def test_what_is_shared_is_written_once():
    shared = {"os": ["linux", "windows"], "arch": ["x86_64", "aarch64"]}
    targets = [
        {**shared, "defines": {"A": "1"}},
        {**shared, "backend": "vulkan", "defines": {"A": "1", "V": "ON"}},
    ]
    draft = arranged(list(variants_of(targets)))
    assert (draft.build, draft.backends) == ({"defines": {"A": "1"}}, {"vulkan": {"defines": {"V": "ON"}}})
    assert draft.targets == [
        {"os": os, "arch": shared["arch"], "backend": ["cpu", "vulkan"]} for os in shared["os"]
    ]


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(
    st.text(st.sampled_from("a1 \t\n\r#:-?*&!|>'\"{}[],~%@`\\é\x85\u2028"))
    | st.sampled_from(["null", "~", "<<"])
)
def test_any_text_stays_text(text):
    build = {"env": {"A": text}, "setup": [Commented(Block(run=text, name=Commented(text, text)), text)]}
    document = parse_yaml(spec_text(Draft(build=build), text).encode(), "matrix.yaml")
    assert document == {"build": {"env": {"A": text}, "setup": [{"run": text, "name": text}]}}
