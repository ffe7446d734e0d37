"""A build may read no tracked file outside `inputs`."""

import pytest

from tests.support.builds import HOST_TARGET, LIBRARY, build, build_errors, on_x86_linux, project
from tests.support.tools import commit_all, need

pytestmark = on_x86_linux
FILES = {
    "demo.c": '#include "my headers/seven.h"\nint demo(void) { return SEVEN; }\n',
    "my headers/seven.h": "#define SEVEN 7\n",
    "options.cmake": "",
    "VERSION": "1",
    "generate.sh": 'echo "int generated;" > "$1"\n',
    "README.md": "Never read.",
}
CMAKE = (
    LIBRARY
    + """
include(options.cmake)
file(READ VERSION version)
add_custom_command(OUTPUT generated.c COMMAND sh ${CMAKE_SOURCE_DIR}/generate.sh generated.c)
target_sources(demo PRIVATE generated.c)
"""
)


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_every_way_of_reading_is_seen(tmp_path, generator):
    need("make")

    def with_inputs(*inputs):
        spec = f"build: {{generator: {generator}, inputs: {list(inputs)}}}\n{HOST_TARGET}"
        commit_all(project(tmp_path / "a b", spec, CMAKE, FILES))
        return tmp_path / "a b"

    [error] = build_errors(with_inputs("CMakeLists.txt", "*.c"))
    assert error["rule"] == "input-undeclared"
    assert "read VERSION and options.cmake," in error["message"]
    [error] = build_errors(with_inputs("CMakeLists.txt", "*.c", "VERSION", "*.cmake"))
    assert "read generate.sh and my headers/seven.h," in error["message"]
    build(with_inputs("CMakeLists.txt", "*.c", "VERSION", "*.sh", "my headers/**", "*.cmake"))


def test_a_command_is_watched_too(tmp_path):
    need("strace")
    script = 'git status; cc -shared demo.c -o "$1/libdemo.so"\n'

    def with_inputs(*inputs):
        spec = f"build: {{command: [sh, make.sh, '{{out}}'], inputs: {list(inputs)}}}\n{HOST_TARGET}"
        commit_all(project(tmp_path, spec, files={**FILES, "make.sh": script}))
        (tmp_path / "README.md").touch()
        return tmp_path

    [error] = build_errors(with_inputs("make.sh", "*.c"))
    assert "read my headers/seven.h," in error["message"]
    build(with_inputs("make.sh", "*.c", "**/*.h"))
