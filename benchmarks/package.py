"""`nativeship package` beside `jar cf`, `wheel pack` and zip, on this machine's own shared libraries."""

import shutil
import sys
import sysconfig
from functools import partial
from itertools import accumulate
from pathlib import Path

from benchmarks.harness import Comparison, side_by_side
from nativeship.core.findings import counted
from tests.support.packages import built_project
from tests.support.tools import nativeship, run, write_files

MB = 1_000_000
PACKAGES = {
    "jar": "{type: jar, coordinates: com.example:demo}",
    "wheel": "{type: wheel}",
    "zip": "{type: archive}",
}
WHEEL_INFO = {
    "demo-1.0.0.dist-info/METADATA": "Metadata-Version: 2.4\nName: demo\nVersion: 1.0.0\n",
    "demo-1.0.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n",
}
PEERS = {
    "jar": ("`jar cf`", ["jar", "cf", "../out/demo.jar", "demo"]),
    "wheel": ("`wheel pack`", [sys.executable, "-m", "wheel", "pack", ".", "-d", "../out"]),
    "zip": ("zip", ["zip", "-qr", "../out/demo.zip", "demo"]),
}


def measure(scratch):
    usual = system_libraries(30 * MB, 1 * MB, 12 * MB)
    one_large = system_libraries(20 * MB, 20 * MB, 40 * MB)
    cases = [
        (usual, list(PACKAGES), 5),
        *((usual, [kind], 2) for kind in PACKAGES),
        (one_large, list(PACKAGES), 5),
        (one_large, ["zip"], 2),
        (system_libraries(5 * MB, 0.1 * MB, 1 * MB), list(PACKAGES), 2),
    ]
    return [compare(scratch / str(number), *case) for number, case in enumerate(cases)]


def system_libraries(total, smallest, largest):
    """The first by name, until they add up to `total`."""
    folder = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"))
    files = [path for path in sorted(folder.glob("lib*.so*")) if not path.is_symlink()]
    fitting = [path for path in files if smallest <= path.stat().st_size <= largest]
    before = accumulate((path.stat().st_size for path in fitting), initial=0)
    return [path for path, taken in zip(fitting, before, strict=False) if taken < total]


def compare(folder, libraries, kinds, goal):
    def copy_libraries(_, target):
        target.mkdir(parents=True)
        return [Path(shutil.copy(library, target)).name for library in libraries]

    def clean():
        for results in (ours / "dist/packages", theirs):
            shutil.rmtree(results, ignore_errors=True)
        theirs.mkdir()

    def run_peers():
        for kind in kinds:
            run(*PEERS[kind][1], cwd=folder / "tree")

    ours, theirs = folder / "ours", folder / "out"
    packages = "".join(f"  {kind}: {PACKAGES[kind]}\n" for kind in kinds)
    built_project(ours, f"targets: {{os: linux, arch: x86_64}}\npackages:\n{packages}", build=copy_libraries)
    copy_libraries(None, write_files(folder / "tree", WHEEL_INFO) / "demo")
    run_ours = partial(nativeship, "package", cwd=ours)
    our_seconds, peer_seconds = side_by_side(run_ours, run_peers, before=clean)
    run_ours()
    largest = sorted((path.stat().st_size for path in (ours / "dist/packages").iterdir()), reverse=True)
    growth = sum(largest[: len(kinds)]) / sum(path.stat().st_size for path in theirs.iterdir()) - 1
    size = sum(library.stat().st_size for library in libraries) / MB
    work = f"Pack {size:.0f} MB of libraries in {counted(len(libraries), 'file')}: {', '.join(kinds)}"
    peer = ", ".join(PEERS[kind][0] for kind in kinds)
    return Comparison(work, our_seconds, peer, peer_seconds, goal, f"size {growth:+.1%}")
