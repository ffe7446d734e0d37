"""Pinned actions and requirements. One that Dependabot bumped in a generated file stays bumped."""

import re
from pathlib import Path

from nativeship.facts.load import DATA, load

_ORIGIN = "# matrix.yaml has "
# Text inside a step, such as a script, is indented further than this.
_USES = re.compile(
    rf"^(?: *{_ORIGIN}(?P<written>\S+)\n)?"
    r" {4,8}(?:- )?uses: (?P<action>[\w./-]+)@(?P<pin>(?P<ref>\S+)(?P<note>.*))",
    re.MULTILINE,
)
_REQUIREMENT = re.compile(
    r"^(?P<name>[\w.-]+)==(?P<version>\S+)(?P<marker>.*?)(?:\s*\\\n\s*--hash=sha256:\w+)+$", re.MULTILINE
)


class Pins:
    """The versions of the actions in one generated workflow, with the bumps that the file has now."""

    def __init__(self, path: Path) -> None:
        self._found: dict[tuple[str, str | None], str] = {}
        for used in _USES.finditer(text_of(path)):
            if used["written"] or _is_bump(used["action"], used["ref"], used["note"]):
                self._found.setdefault((used["action"], used["written"]), used["pin"].rstrip())

    def builtin(self, action: str) -> str:
        """The value of `uses` for an action that nativeship adds itself."""
        default = _default(action)
        return f"{action}@" + self._found.get((action, None), f"{default['sha']} # {default['version']}")

    def custom(self, uses: str, lead: str) -> str | None:
        """The `uses` line for an action from matrix.yaml, or None if it has no version to bump.

        A comment records what matrix.yaml asked for, so that a bump holds only until that changes.
        """
        if not (written := re.fullmatch(r"([\w./-]+)@([\w./+-]+)", uses)):
            return None
        action, ref = written.groups()
        return f"{_ORIGIN}{ref}\n{lead}uses: {action}@{self._found.get((action, ref), ref)}"


def requirements(name: str, path: Path) -> str:
    """Our pins in the data file `name`, but for those that `path` has in a newer version, with hashes."""
    pinned, written = (DATA / name).read_text("utf-8"), text_of(path)
    if not written or written.endswith(pinned):
        return pinned
    found = {(pin["name"], pin["marker"]): pin for pin in _REQUIREMENT.finditer(written)}

    def newer(ours: re.Match[str]) -> str:
        theirs = found.get((ours["name"], ours["marker"]), ours)
        return max(ours, theirs, key=lambda pin: _release(pin["version"]))[0]

    return _REQUIREMENT.sub(newer, pinned)


def text_of(path: Path) -> str:
    """The text of a generated file as it is now. Empty if there is none."""
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def _default(action: str) -> dict[str, str]:
    pins: dict[str, dict[str, str]] = load("actions")
    return pins.get("/".join(action.split("/")[:2]), {})


def _is_bump(action: str, ref: str, note: str) -> bool:
    """Whether it is another commit, and not an older release that an earlier nativeship wrote."""
    default = _default(action)
    if not default or ref == default["sha"] or not re.fullmatch(r"[0-9a-f]{40}", ref):
        return False
    return not _release(note) or _release(note) >= _release(default["version"])


def _release(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", text)]
