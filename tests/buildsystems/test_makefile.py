from tests.support.builds import HOST, build, call, on_x86_linux
from tests.support.tools import commit_all, nativeship, need, write_files

pytestmark = on_x86_linux


def test_init_writes_a_command_that_builds_outside_the_sources(tmp_path):
    need("make", "cc")
    makefile = "libdemo.so: demo.o\n\t$(CC) -shared $(LDFLAGS) demo.o -o $@\n"
    root = write_files(tmp_path / "demo", {"Makefile": makefile, "demo.c": "int demo(void) { return 7; }"})
    commit_all(root)
    nativeship("init", cwd=root)
    build(root, "--only", HOST)
    assert call(root / f"dist/variants/{HOST}/libdemo.so", "lib.demo()") == "7"
    assert not (root / "demo.o").exists()
