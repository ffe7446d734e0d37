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


def test_a_makefile_that_sets_its_own_flags_gets_ours_too_and_ships_under_its_soname(tmp_path):
    need("make", "cc")
    makefile = (
        "CC = false\nCFLAGS = -DOWN=7\n"
        "libdemo.so.1.2.3: demo.o\n\t$(CC) -shared -Wl,-soname,libdemo.so.1 $^ -o $@\n"
    )
    source = "int demo(void) { return OWN + OURS; }"
    commit_all(root := write_files(tmp_path / "demo", {"Makefile": makefile, "demo.c": source}))
    nativeship("init", cwd=root)
    with (root / "matrix.yaml").open("a") as spec:
        spec.write("overrides: {match: {os: linux}, cflags: [-DOURS=1]}\n")
    build(root, "--only", HOST)
    assert shipped(root) == ["libdemo.so.1"]
    assert call(root / f"dist/variants/{HOST}/libdemo.so.1", "lib.demo()") == "8"
