"""Commands on a generated input and on one ten times as large. None may grow faster than its input."""

import shutil
from functools import partial

from benchmarks import wiring
from benchmarks.harness import Comparison, side_by_side
from tests.support.binaries import defining, elf, zipped
from tests.support.builds import HOST, HOST_TARGET
from tests.support.packages import built_project
from tests.support.plans import spec_text
from tests.support.tools import commit_all, nativeship, run, write_files
from tests.support.wheels import pyproject

SCALES = (1, 10)
CMAKE = "cmake_minimum_required(VERSION 3.21)\nproject(demo C)\nadd_library(demo SHARED {})\n"
CRATE = '[package]\nname = "demo"\nversion = "1.0.0"\nedition = "2021"\n[lib]\ncrate-type = ["cdylib"]\n'
BARE_BUILDS = {
    "cmake": "cmake -B dist/bare -G Ninja -DCMAKE_BUILD_TYPE=Release && ninja -C dist/bare",
    "meson": "meson setup dist/bare --buildtype=release && ninja -C dist/bare",
    "cargo": "cargo build --release --target-dir dist/bare",
}
UNCACHED = {"CCACHE_DISABLE": 1, "CI": ""}


def measure(scratch):
    features = (init, compare, add, audit_against, rebuild, package_maven, package_sdist, package_file)
    comparisons = [growth(scratch / feature.__name__, feature) for feature in features]
    return comparisons + [overhead(scratch, system, scale) for system in BARE_BUILDS for scale in SCALES]


def growth(folder, feature):
    """A feature prepares its input, and returns a description of that and the command's arguments."""
    roots = [folder / str(scale) for scale in SCALES]
    (small, first), (large, second) = map(feature, roots, SCALES)

    def undo_edits():
        for root in roots:
            run("git", "checkout", "-q", ".", cwd=root)
            run("git", "clean", "-qfd", cwd=root)

    ours, smaller = side_by_side(
        partial(nativeship, *second, cwd=roots[1], env=UNCACHED),
        partial(nativeship, *first, cwd=roots[0], env=UNCACHED),
        runs=1,
        before=undo_edits,
    )
    note = f"{ours / smaller:.1f} times as long"
    return Comparison(f"`{' '.join(second)}`, {large}", ours, small, smaller, 1 / SCALES[1], note)


def committed(root, files):
    commit_all(write_files(root, {".gitignore": "dist/\nout/\n", **files}))


def init(root, scale):
    files = wiring.repository(wiring.TARGETS[: 5 * scale])
    files["pom.xml"] = files["pom.xml"].replace(
        "<project>", "<project><groupId>com.example</groupId><version>1.0.0</version>"
    )
    committed(root, {**files, "CMakeLists.txt": CMAKE.format("demo.c")})
    return f"a pipeline with {5 * scale} builds", ["init"]


def compare(root, scale):
    described, arguments = init(root, scale)
    nativeship(*arguments, cwd=root)
    commit_all(root)
    return described, ["compare"]


def add(root, scale):
    targets = "".join(f"  - {{os: linux, arch: x86_64, backend: b{n}}}\n" for n in range(10 * scale))
    backends = "".join(f"  b{n}: {{defines: {{BACKEND: {n}}}}}\n" for n in range(10 * scale))
    spec = f"backends:\n{backends}targets:\n{targets}packages: {{downloads: {{type: archive}}}}\n"
    committed(root, {"matrix.yaml": spec_text(spec)})
    return f"{10 * scale} targets", ["add", "--os", "macos", "--arch", "aarch64"]


def audit_against(root, scale):
    source = defining(*(f"function_{n}" for n in range(1000)))
    library = elf(root / "libdemo.so", source=source, cflags=["-O0"]).read_bytes()
    members = {f"linux-aarch64/lib{n}.so": library for n in range(10 * scale)}
    for name in ("old.jar", "new.jar"):
        zipped(root / name, members)
    committed(root, {})
    return f"{10 * scale} libraries of 1,000 symbols", ["audit", "new.jar", "--against", "old.jar"]


def native_project(root, system, scale):
    """Each source has ten functions, and the repository 100 other files for each source."""
    numbers = range(5 * scale)
    if system == "cargo":
        function = '#[no_mangle] pub extern "C" fn f{0}_{1}(x: f64) -> f64 {{ x.sin() * {1}.0 }}\n'
        files = {f"src/s{n}.rs": "".join(function.format(n, m) for m in range(10)) for n in numbers}
        files |= {"Cargo.toml": CRATE, "src/lib.rs": "".join(f"mod s{n};\n" for n in numbers)}
    else:
        function = "int f{0}_{1}(const char *text) {{ return atoi(text) * {1}; }}\n"
        bodies = {f"src/s{n}.c": "".join(function.format(n, m) for m in range(10)) for n in numbers}
        files = {name: f"#include <stdlib.h>\n{body}" for name, body in bodies.items()}
        files["meson.build"] = f"project('demo', 'c')\nlibrary('demo', {list(bodies)})\n"
        files["CMakeLists.txt"] = CMAKE.format(" ".join(bodies))
    files |= {f"java/p{n}/C{m}.java": "" for n in numbers for m in range(100)}
    committed(root, {**files, "matrix.yaml": spec_text(f"build: {{system: {system}}}\n{HOST_TARGET}")})
    return f"{len(numbers)} sources among {len(files):,} files"


def rebuild(root, scale):
    described = native_project(root, "cmake", scale)
    nativeship("build", cwd=root, env=UNCACHED)
    return f"{described}, all built before", ["build"]


def overhead(scratch, system, scale):
    root = scratch / f"{system}-{scale}"
    described = native_project(root, system, scale)
    ours, bare = side_by_side(
        partial(nativeship, "build", "--only", HOST, cwd=root, env=UNCACHED),
        partial(run, "sh", "-c", BARE_BUILDS[system], cwd=root, env=UNCACHED),
        runs=1,
        before=partial(shutil.rmtree, root / "dist", ignore_errors=True),
    )
    return Comparison(
        f"`build`, {described}", ours, f"{system} alone", bare, 0.5, f"{ours - bare:.1f} s more"
    )


def to_package(root, package, files, more=""):
    committed(root, files)
    built_project(root, f"{HOST_TARGET}packages: {{demo: {package}}}\n{more}")
    commit_all(root)


def package_maven(root, scale):
    """From a folder of sources, so that Maven's own time does not hide ours."""
    source = "package demo;\n/** A class. */\npublic final class C{0} {{ private C{0}() {{}} }}\n"
    files = {f"java/demo/C{n}.java": source.format(n) for n in range(20 * scale)}
    to_package(root, "{type: maven, coordinates: 'com.example:demo', from: java}", files)
    return f"`type: maven` with {20 * scale} classes", ["package"]


def package_sdist(root, scale):
    files = {f"demo/m{n}.py": f"VALUE = {n}\n" * 100 for n in range(200 * scale)}
    files |= {"pyproject.toml": pyproject("hatchling", "hatchling.build"), "demo/__init__.py": ""}
    to_package(root, "{type: sdist}", files)
    return f"`type: sdist` with {200 * scale:,} files", ["package"]


def package_file(root, scale):
    job = "jobs: {make: {stage: beside-build, runs-on: ubuntu-24.04, artifact: out, steps: [run: make]}}"
    to_package(root, "{type: file, job: make, from: out/big.bin}", {"out/big.bin": bytes(scale * 10**7)}, job)
    return f"`type: file` of {10 * scale} MB", ["package"]
