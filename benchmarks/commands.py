"""`plan`, `generate` and `check` as whole processes, beside cibuildwheel listing its builds."""

import shutil
from functools import partial

from benchmarks.harness import Comparison, side_by_side
from tests.support.plans import large_spec
from tests.support.tools import commit_all, run, write_files

PEER = "`cibuildwheel --print-build-identifiers`"
FILES = 50_000
GOALS = {"plan": 1 / 0.6, "plan --format json": 1 / 0.6, "generate": 1, "check": 1 / 1.2}


def times_ten(spec):
    """Each variant ten times over, on a custom axis. Only the first of them gets its custom job."""
    axis = f"axes: {{n: {list(range(10))}}}, os: "
    spec = spec.replace("backend: cpu}, {os: macos}]", "backend: cpu, n: 0}, {os: macos, n: 0}]")
    spec = spec.replace("  - {os: ", f"  - {{{axis}").replace("id: metal-newest", 'id: "newest{n}"')
    return spec.replace("{System}/{arch}\n", "{System}/{arch}/{n}\n").replace(
        'android-{backend}"', 'android-{backend}{n}"'
    )


def project(folder, spec, files=0):
    sources = {f"native/{number // 100}/{number}.c": f"int f{number};\n" for number in range(files)}
    write_files(folder, {"matrix.yaml": spec, **sources})
    run("nativeship", "generate", cwd=folder)
    commit_all(folder)
    return folder


def measure(scratch):
    small = project(scratch / "30", large_spec("many"))
    large = project(scratch / "300", times_ten(large_spec("many")))
    crowded = project(scratch / "files", large_spec("many"), FILES)
    package = write_files(scratch / "peer", {"pyproject.toml": '[project]\nname = "x"\nversion = "1"\n'})
    peer = partial(run, shutil.which("cibuildwheel"), "--print-build-identifiers", cwd=package)
    for command, goal in GOALS.items():
        ours = [
            partial(run, shutil.which("nativeship"), *command.split(), cwd=each)
            for each in (small, large, crowded)
        ]
        theirs, at_30, at_300, in_crowd = side_by_side(peer, *ours, runs=15)
        note = f"300 variants: {at_300:.3f} s ({at_300 / at_30:.1f} times). {FILES:,} files: {in_crowd:.3f} s"
        yield Comparison(f"`{command}`, 30 variants", at_30, PEER, theirs, goal, note)
