"""Custom steps and job keys as YAML text, as the user wrote them."""

from collections.abc import Iterable, Mapping

from nativeship.core.yamlfile import Node
from nativeship.render.workflows.pins import Pins
from nativeship.render.workflows.version import step_with_version, with_version
from nativeship.render.workflows.yaml_text import block, indented


def steps_text(steps: Iterable[object], pins: Pins, shell: str) -> str:
    """The lines of these steps, indented for a job's `steps`."""
    resolved = (step_with_version(step, shell) for step in steps if isinstance(step, Mapping))
    return "".join(indented(_step(step, pins), 6) + "\n" for step in resolved)


def keys_text(keys: Mapping[str, Node], pins: Pins) -> str:
    """The lines of these keys, indented for a job."""
    entries = (_entry(key, with_version(value), pins, "") for key, value in keys.items())
    return "".join(indented(entry, 4) + "\n" for entry in entries)


def default_shell(runs_on: object, defaults: Node = None) -> str:
    """The shell of a step that names none. Empty on Windows, and on runners that we do not know."""
    run = defaults.get("run") if isinstance(defaults, Mapping) else None
    if isinstance(run, Mapping) and "shell" in run:
        return str(run["shell"])
    return "bash" if str(runs_on).startswith(("ubuntu-", "macos-")) else ""


def _step(step: Mapping[str, object], pins: Pins) -> str:
    if "uses" not in step:
        return block([step])
    (key, value), *others = step.items()
    rest = (indented(_entry(key, value, pins, ""), 2) for key, value in others)
    return "\n".join([_entry(key, value, pins, "- "), *rest])


def _entry(key: str, value: object, pins: Pins, lead: str) -> str:
    if key == "uses" and isinstance(value, str) and (pinned := pins.custom(value, lead)):
        return pinned
    return block([{key: value}] if lead else {key: value})
