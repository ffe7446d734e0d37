"""The user's own steps and job keys, as they were written."""

from collections.abc import Iterable, Mapping
from typing import Any

from nativeship.core.yamlfile import Node, respelled
from nativeship.plan.graph import PLAN
from nativeship.plan.version import UNRESOLVED
from nativeship.render.workflows.pins import Pins
from nativeship.render.workflows.yaml_text import block, indented

_VERSION = f"${{{{ needs.{PLAN}.outputs.version }}}}"


def steps_text(steps: Iterable[Node], pins: Pins) -> str:
    """Whole lines, for a job's `steps`."""
    return "".join(indented(_step(step, pins), 6) + "\n" for step in steps if isinstance(step, Mapping))


def keys_text(keys: Mapping[str, Node], pins: Pins) -> str:
    """Whole lines, for a job."""
    return "".join(indented(_entry(key, value, pins, ""), 4) + "\n" for key, value in keys.items())


def _step(step: Mapping[str, Node], pins: Pins) -> str:
    if "uses" not in step:
        return block([_with_version(step)])
    (key, value), *others = step.items()
    rest = (indented(_entry(key, value, pins, ""), 2) for key, value in others)
    return "\n".join([_entry(key, value, pins, "- "), *rest])


def _entry(key: str, value: Node, pins: Pins, lead: str) -> str:
    if key == "uses" and isinstance(value, str) and (pinned := pins.users(value, lead)):
        return pinned
    entry = {key: _with_version(value)}
    return block([entry] if lead else entry)


def _with_version(value: Any) -> Any:
    """The workflow must not change with the version, so the plan job supplies it."""
    if isinstance(value, str):
        return respelled(value, value.replace(UNRESOLVED.base, _VERSION))
    if isinstance(value, Mapping):
        return {key: _with_version(item) for key, item in value.items()}
    return [_with_version(item) for item in value] if isinstance(value, list) else value
