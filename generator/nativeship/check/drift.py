"""A generated file is not what `generate` would write now: it was edited, or matrix.yaml changed.

The finding shows the difference. Run `nativeship generate` and commit the result. To change a
generated file, change matrix.yaml: `setup`, `after` and `jobs` take custom steps.

The schema for editors is not compared. It does not depend on the spec, and no release reads it.
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from nativeship.core.findings import Finding, Place, listing
from nativeship.render.tree import Change, foreign_file, pending_changes
from nativeship.spec.model import Spec

RULE = "drift"
_ADVICE = "run `nativeship generate`, and commit the result"
_DIFF_LINES = 200


def check(spec: Spec, root: Path) -> Iterator[Finding]:
    changes = pending_changes(spec, root, with_schema=False)
    if missing := [change.path for change in changes if change.old is None]:
        yield Finding(RULE, f"not generated yet: {listing(missing, limit=4)}", (Place(missing[0]),), _ADVICE)
    for change in changes:
        if change.is_foreign:
            yield foreign_file(change)
        elif change.new is None:
            yield Finding(RULE, f"{change.path} is no longer needed", (Place(change.path),), _ADVICE)
        elif change.old is not None:
            yield _differs(change, change.old.splitlines(), change.new.splitlines())


def _differs(change: Change, old: list[str], new: list[str]) -> Finding:
    from difflib import unified_diff

    first = next((index for index, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), 0)
    diff = unified_diff(old, new, change.path, f"{change.path} (from matrix.yaml)", n=2, lineterm="")
    shown = list(islice(diff, _DIFF_LINES))
    if rest := sum(1 for _ in diff):
        shown.append(f"... and {rest} more lines")
    message = f"{change.path} differs from what matrix.yaml gives"
    return Finding(RULE, message, (Place(change.path, first + 1),), _ADVICE, detail="\n".join(shown))
