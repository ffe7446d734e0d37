"""Steps that several jobs have, written once with a YAML anchor and as an alias after that.

Local actions would work too, but zizmor accepts them only in a form that actionlint rejects.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable


class Anchors:
    """The anchors of one workflow. Its methods are for Jinja's `call` blocks, whose body is the YAML."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()
        self._lists: dict[Hashable, str] = {}

    def step(self, name: str | None, caller: Callable[[], str]) -> str:
        """One step. Without a name it is written out each time."""
        if not name:
            return f"      - {caller().lstrip()}"
        self._uses[name] += 1
        return f"      - &{name}\n{caller()}" if self._uses[name] == 1 else f"      - *{name}\n"

    def steps(self, key: Hashable, caller: Callable[[], str]) -> str:
        """A job's whole `steps`. Jobs with an equal `key` must have the same steps."""
        name = self._lists.setdefault(key, f"build-steps-{len(self._lists) + 1}")
        self._uses[name] += 1
        return f"    steps: &{name}\n{caller()}" if self._uses[name] == 1 else f"    steps: *{name}\n"

    def without_unused(self, workflow: str) -> str:
        """Remove the anchors that have no alias, which actionlint reports."""

        def replace(anchor: re.Match[str]) -> str:
            if self._uses[anchor["step"] or anchor["list"]] != 1:
                return anchor[0]
            return "\n      - " if anchor["step"] else "\n    steps:"

        return re.sub(r"\n    (?:  - &(?P<step>\S+)\n +|steps: &(?P<list>\S+))", replace, workflow)
