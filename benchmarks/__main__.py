"""Run every comparison, or those named, and print a Markdown table."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

from nativeship.core.tables import markdown_table
from tests.support.tools import put_tools_on_path

TOPICS = ("commands", "wiring", "audit", "package", "publish")


def row(comparison):
    work, ours, peer, theirs, goal, note = comparison
    return [work, f"{ours:.3f} s", peer, f"{theirs:.3f} s", f"{theirs / ours:.2f}x", f"{goal:.2g}x", note]


put_tools_on_path()
rows = []
for topic in sys.argv[1:] or TOPICS:
    print(f"Measuring {topic}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        rows += map(row, import_module(f"benchmarks.{topic}").measure(Path(scratch)))
print(markdown_table(("Work", "nativeship", "Peer", "Its time", "Speed-up", "Goal", "Note"), rows))
