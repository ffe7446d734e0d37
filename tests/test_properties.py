"""What holds for any valid spec, and for any damage to a file that we read."""

import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from nativeship.check.spec import check_spec
from nativeship.check.wiring import analyse
from nativeship.core.findings import Failure
from nativeship.core.yamlfile import parse_yaml
from nativeship.model.version import Version
from nativeship.plan.make import load_plan, make_plan
from nativeship.render.tree import generate, pending_changes, render_all
from nativeship.spec.load import read_spec
from nativeship.spec.model import STAGES
from tests.support.plans import HEADER, large_spec
from tests.support.tools import need, run, write_files

PLATFORMS = [
    ("android", "arm64-v8a", "armv8.2-a+dotprod", ["opencl", "vulkan"]),
    ("android", "armeabi-v7a", "armv7-a+neon-vfpv4", ["opencl", "vulkan"]),
    ("android", "x86_64", "x86-64-v3", ["vulkan"]),
    ("linux", "x86_64", "x86-64-v4", ["opencl", "vulkan", "cuda"]),
    ("linux", "aarch64", "armv9-a", ["vulkan"]),
    ("linux", "s390x", "z15", []),
    ("macos", "arm64", "armv8.6-a", ["metal"]),
    ("windows", "x64", "x86-64-v2", ["opencl", "cuda"]),
    ("windows", "arm64", "armv8.4-a", ["opencl"]),
]
PACKAGES = {
    "jars": {"type": "jar", "coordinates": "org.example:demo", "main": {"backend": "cpu"}, "loader": True},
    "wheels": {"type": "wheel", "distribution": "demo-{backend}"},
    "tarballs": {"type": "archive", "file": "{id}.tar.gz"},
}
AWKWARD = st.text(st.sampled_from("a é'\"\\;:#&<>|*$()`%\n-"), max_size=12)


def some(values, min_size=0):
    return (
        st.lists(st.sampled_from(list(values)), unique_by=repr, min_size=min_size) if values else st.just([])
    )


@st.composite
def specs(draw):
    targets = [
        {
            "os": system,
            "arch": arch,
            "march": ["baseline", *draw(some([march]))],
            "backend": ["cpu", *draw(some(backends))],
            "axes": draw(st.sampled_from([{}, {"abi-tag": ["1.0", "2+x"]}])),
            **({"api": 28} if system == "android" else {}),
        }
        for system, arch, march, backends in draw(some(PLATFORMS, 1))
    ]
    registries = ["central", "pypi", "testpypi", "github-packages", "pages"]
    publish = {
        mode: {"to": ["github", *draw(some(registries))], "manual": draw(st.booleans())}
        for mode in draw(some(["snapshot", "release"]))
    }
    jobs = {
        f"own-{stage}": {"stage": stage, "steps": [{"run": "echo {name}", "env": {"TEXT": draw(AWKWARD)}}]}
        for stage in draw(some(STAGES if publish else STAGES[:-1]))
    }
    body = {
        "build": {"recipe": "ggml", "libraries": "demo", "defines": {"TEXT": draw(AWKWARD)}},
        "targets": targets,
        "packages": dict(draw(some(PACKAGES.items(), 1))),
        "jobs": jobs,
        "publish": publish,
    }
    return HEADER + "".join(f"{key}: {json.dumps(value)}\n" for key, value in body.items())


@settings(max_examples=20)
@given(text=specs())
def test_a_valid_spec_gives_unique_names_a_clean_workflow_and_no_finding(tmp_path_factory, text):
    root = write_files(tmp_path_factory.mktemp("spec"), {"matrix.yaml": text})
    plan = load_plan(root)
    names = [name for each in plan.variants for name in (each.id, each.job, each.artifact, each.out_dir)]
    names += [file.path for file in plan.files]
    assert len(names) == len(set(names))
    generate(plan.spec, root)
    assert [*check_spec(plan), *pending_changes(plan.spec, root), *analyse(root).findings] == []
    workflow = ".github/workflows/nativeship.yml"
    run(need("actionlint", "shellcheck"), workflow, cwd=root)
    run(need("zizmor"), "--offline", workflow, cwd=root)


STRAY = [
    "",
    "null",
    "[]",
    "{}",
    "[[a]]",
    "{a: b}",
    "''",
    "'{id}'",
    "'${{ x }}'",
    "../x",
    "-1",
    "0",
    "é",
    "'*'",
    "\t",
    "a b",
]


@st.composite
def mangled(draw, text):
    """Some words swapped for others of the file or for stray values, and perhaps a line lost."""
    words = re.split(r"([\w.+*/-]+)", text)
    for _ in range(draw(st.integers(1, 3))):
        position = 2 * draw(st.integers(0, len(words) // 2 - 1)) + 1
        words[position] = draw(st.sampled_from(STRAY) | st.sampled_from(words[1::2]))
    lines = "".join(words).splitlines(keepends=True)
    lost = draw(st.integers(0, 3 * len(lines)))
    return "".join(lines[:lost] + lines[lost + 1 :])


@settings(max_examples=400)
@given(text=mangled(large_spec("many")) | mangled(large_spec("phones")))
def test_a_mangled_spec_gives_findings_that_say_where(tmp_path_factory, text):
    try:
        plan = make_plan(read_spec(parse_yaml(text.encode(), "matrix.yaml")), Version.of_release("1.0"))
        findings = check_spec(plan)
        render_all(plan.spec, tmp_path_factory.getbasetemp())
    except Failure as failure:
        findings = failure.findings
        assert findings
    assert all(finding.places and finding.places[0].line for finding in findings)


@settings(max_examples=100)
@given(data=st.data())
def test_a_mangled_pom_or_workflow_gives_at_worst_findings(tmp_path_factory, data):
    root = tmp_path_factory.mktemp("pipeline")
    files = render_all(read_spec(parse_yaml(large_spec("phones").encode(), "matrix.yaml")), root)
    name = data.draw(
        st.sampled_from([".github/workflows/nativeship.yml", "packaging/maven/org.example/murmur/pom.xml"])
    )
    write_files(root, {**files, name: data.draw(mangled(files[name]))})
    wiring = analyse(root)
    assert all(finding.message and finding.places for finding in wiring.findings)
    assert wiring.mermaid().startswith(("flowchart", "graph"))
