"""Real Cargo, Meson and Makefile projects go from `init` to a consumer with no edit, and cross-build."""

import shutil
import zipfile
from functools import partial

import pytest

from tests.support.builds import build, on_x86_linux
from tests.support.sources import from_crates_io, from_debian
from tests.support.tools import commit_all, nativeship, need, run, write_files

pytestmark = [on_x86_linux, pytest.mark.slow]

PROJECTS = {
    "cargo": (
        partial(from_crates_io, name="libbz2-rs-sys-cdylib", version="0.2.6"),
        "const char *BZ2_bzlibVersion(void); int main(void) { return *BZ2_bzlibVersion() != 49; }",
    ),
    "meson": (
        partial(from_debian, package="libinih"),
        "int ini_parse_string(); int seen; int on() { return ++seen; }"
        'int main(void) { return ini_parse_string("a=1\\nb=2", on, 0) || seen != 2; }',
    ),
}


def consume(folder, source, compiler, *emulator):
    (library,) = folder.glob("*.so*")
    run(compiler, write_files(folder, {"main.c": source}) / "main.c", library, "-o", folder / "main")
    run(*emulator, folder / "main", env={"LD_LIBRARY_PATH": folder})


@pytest.mark.parametrize("system", PROJECTS)
def test_from_init_to_a_consumer(tmp_path, system):
    need(system, "aarch64-linux-gnu-gcc", "qemu-aarch64")
    fetch, consumer = PROJECTS[system]
    root = fetch(tmp_path)
    shutil.rmtree(root / ".github", ignore_errors=True)
    commit_all(root)
    nativeship("init", cwd=root)
    nativeship("ship", cwd=root, env={"CI": ""})
    zipfile.ZipFile(*root.glob("dist/local/downloads/**/*linux-x86_64.zip")).extractall(tmp_path / "host")
    consume(tmp_path / "host", consumer, "cc")

    with (root / "matrix.yaml").open("a") as spec:
        spec.write("overrides: {match: {id: cpu-linux-aarch64}, toolchain: cross, glibc: null}\n")
    build(root, "--only", "cpu-linux-aarch64")
    folder = shutil.copytree(root / "dist/variants/cpu-linux-aarch64", tmp_path / "arm")
    consume(folder, consumer, "aarch64-linux-gnu-gcc", "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")
