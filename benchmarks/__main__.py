"""Run every comparison, or those named, and print a Markdown table."""

import compileall
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from nativeship.core.tables import markdown_table
from tests.support.tools import REPOSITORY, put_tools_on_path

TOPICS = ("commands", "wiring", "audit", "groups", "wheels", "loaders", "package", "publish", "features")


def row(comparison):
    work, ours, peer, theirs, goal, note = comparison
    return [work, f"{ours:.3f} s", peer, f"{theirs:.3f} s", f"{theirs / ours:.2f}x", f"{goal:.2g}x", note]


put_tools_on_path()
# pip compiled the peers' sources when it installed them; an editable install leaves ours as they are.
compileall.compile_dir(REPOSITORY / "generator", quiet=1)
rows = []
for topic in sys.argv[1:] or TOPICS:
    print(f"Measuring {topic}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        rows += map(row, import_module(f"benchmarks.{topic}").measure(Path(scratch)))
print(markdown_table(("Work", "nativeship", "Peer", "Its time", "Speed-up", "Goal", "Note"), rows))
