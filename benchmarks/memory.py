"""The peak memory of `build` for a 500 MB library: `python -m benchmarks.memory`. For Linux.

It samples the whole process tree, and counts mapped pages of files apart, since the kernel can drop them.
"""

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from nativeship.core.tables import markdown_table
from tests.support.builds import HOST_TARGET, LIBRARY, project
from tests.support.tools import commit_all, put_tools_on_path

OBJECTS, OBJECT_SIZE = 20, 25_000_000
CMAKE = LIBRARY + "file(GLOB parts *.s)\ntarget_sources(demo PRIVATE ${parts})\ninstall(TARGETS demo)\n"
PART = '.section {section}\n.fill {count},4,0x90909090\n.section .note.GNU-stack,"",@progbits\n'
DEBUG_INFORMATION = '.debug_info,"",@progbits'
CASES = {
    "Debug information": (DEBUG_INFORMATION, []),
    "Debug information, no build ID": (DEBUG_INFORMATION, ["-Wl,--build-id=none"]),
    "Debug information, linked by lld": (DEBUG_INFORMATION, ["-fuse-ld=lld"]),
    "Data, linked by lld": (".rodata", ["-fuse-ld=lld"]),
    "Data, stripped by lld": (".rodata", ["-fuse-ld=lld", "-s"]),
}
STATUS = re.compile(r"Name:\s+(?P<name>\S+).*VmRSS:\s+(?P<all>\d+).*RssAnon:\s+(?P<own>\d+)", re.DOTALL)


def megabytes(kibibytes):
    return int(kibibytes) * 1024 / 1e6


def tree_of(process):
    with suppress(OSError):
        yield Path(f"/proc/{process}/status").read_text()
        for children in Path(f"/proc/{process}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from tree_of(child)


def peaks(root):
    """In MB: the peak of all processes, the same with mapped files, and the peak of each program."""
    environment = os.environ | {"CCACHE_DISABLE": "1", "CI": ""}
    process = subprocess.Popen(["nativeship", "build"], cwd=root, env=environment, stdout=subprocess.DEVNULL)
    total, with_files, by_program = 0, 0, Counter()
    while process.poll() is None:
        found = list(filter(None, map(STATUS.match, tree_of(process.pid))))
        total = max(total, sum(megabytes(each["own"]) for each in found))
        with_files = max(with_files, sum(megabytes(each["all"]) for each in found))
        for each in found:
            by_program[each["name"]] = max(by_program[each["name"]], megabytes(each["own"]))
        time.sleep(0.01)
    assert process.returncode == 0
    return total, with_files, by_program


def rows(root):
    for content, (section, ldflags) in CASES.items():
        part = PART.format(section=section, count=OBJECT_SIZE // 4)
        parts = {f"part{number}.s": part for number in range(OBJECTS)}
        commit_all(
            project(root, f"{HOST_TARGET}build: {{ldflags: {ldflags}}}", CMAKE, parts, languages="C ASM")
        )
        total, with_files, by_program = peaks(root)
        shutil.rmtree(root)
        largest = ", ".join(f"{name} {size:.0f} MB" for name, size in by_program.most_common(3))
        yield content, f"{total:.0f} MB", f"{with_files:.0f} MB", largest


if __name__ == "__main__":
    put_tools_on_path()
    with tempfile.TemporaryDirectory() as scratch:
        headings = ("The library is mostly", "All processes", "With mapped files", "The largest")
        print(markdown_table(headings, list(rows(Path(scratch, "demo")))))
