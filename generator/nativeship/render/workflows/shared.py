"""Steps that several jobs have, written once with a YAML anchor and as an alias from then on.

Local actions would do as well, but zizmor accepts them only in a form that actionlint rejects.
"""

from collections import Counter
from collections.abc import Callable


class SharedSteps:
    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def __call__(self, name: str, caller: Callable[[], str]) -> str:
        """For Jinja's `call` block, whose body is the step."""
        self._uses[name] += 1
        return f"      - &{name}\n{caller()}" if self._uses[name] == 1 else f"      - *{name}\n"

    def without_unused_anchors(self, workflow: str) -> str:
        for name in (name for name, uses in self._uses.items() if uses == 1):
            workflow = workflow.replace(f"\n      - &{name}\n        ", "\n      - ")
        return workflow
