import pytest

from nativeship.formats.binaries import read_binaries
from tests.support.builds import HOST, build, call, on_x86_linux, shipped
from tests.support.tools import commit_all, nativeship, need, write_files

pytestmark = on_x86_linux


def test_init_writes_a_command_that_builds_outside_the_sources(tmp_path):
    need("make", "cc")
    makefile = (
        "test:\n\tfalse\nshared: libdemo.so\nlibdemo.so: demo.o\n\t$(CC) -shared $(LDFLAGS) demo.o -o $@\n"
    )
    root = write_files(tmp_path / "demo", {"Makefile": makefile, "demo.c": "int demo(void) { return 7; }"})
    commit_all(root)
    nativeship("init", cwd=root)
    build(root, "--only", HOST)
    assert call(root / f"dist/variants/{HOST}/libdemo.so", "lib.demo()") == "7"
    assert not (root / "demo.o").exists()


@pytest.mark.parametrize("sets", ["=", "?="])
def test_a_makefile_that_sets_its_own_flags_gets_ours_too_and_ships_under_its_soname(tmp_path, sets):
    need("make", "cc")
    makefile = (
        f"CC = false\nCFLAGS {sets} -DOWN=7\nLDFLAGS {sets} -shared\n"
        "libdemo.so.1.2.3: demo.socket.o\n\t$(CC) $(LDFLAGS) -Wl,-soname,libdemo.so.1 $^ -o $@\n"
    )
    source = "int demo(void) { return OWN + OURS; }"
    commit_all(root := write_files(tmp_path / "demo", {"Makefile": makefile, "demo.socket.c": source}))
    nativeship("init", cwd=root)
    with (root / "matrix.yaml").open("a") as spec:
        spec.write("overrides: {match: {os: linux}, cflags: [-DOURS=1], ldflags: ['-Wl,-rpath,$ORIGIN/x']}\n")
    build(root, "--only", HOST)
    assert shipped(root) == ["libdemo.so.1"]
    assert call(root / f"dist/variants/{HOST}/libdemo.so.1", "lib.demo()") == "8"
    assert read_binaries(root / f"dist/variants/{HOST}/libdemo.so.1")[0].rpaths == ("$ORIGIN/x",)


def test_a_versioned_library_keeps_the_plain_name_that_the_command_gave_it(tmp_path):
    need("make", "cc")
    makefile = "all:\n\t$(CC) -shared -Wl,-soname,libdemo.so.1 demo.c -o libdemo.so.1.2\n"
    files = {
        "Makefile": f"{makefile}\tcp libdemo.so.1.2 libdemo.so\n",
        "demo.c": "int demo(void) { return 7; }",
    }
    commit_all(root := write_files(tmp_path / "demo", files))
    nativeship("init", cwd=root)
    build(root, "--only", HOST)
    assert "libdemo.so" in shipped(root)
