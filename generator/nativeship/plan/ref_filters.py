"""GitHub's filters for branches and tags.

https://docs.github.com/en/actions/reference/workflows-and-actions/workflow-syntax#filter-pattern-cheat-sheet
"""

import re
from collections.abc import Iterable

_SPECIAL = r"\*\*/?|[*?+]|\[\w[\w-]*\]|\\."
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}


def passes(ref: str, filters: Iterable[str]) -> bool:
    """Whether the filters accept a ref. The last one that matches decides, and `!` excludes."""
    matching = [each for each in filters if re.fullmatch(_regex(each.lstrip("!")), ref)]
    return bool(matching) and not matching[-1].startswith("!")


def _regex(pattern: str) -> str:
    """`?` and `+` repeat what stands before them, as in a regular expression."""
    parts = [""]
    for token in re.findall(rf"{_SPECIAL}|.", pattern):
        if token in ("?", "+"):
            parts[-1] = f"(?:{parts[-1]}){token}"
        elif token.startswith("[") and token.endswith("]"):
            parts.append(_one_of(token[1:-1]))
        else:
            parts.append(_WILDCARDS.get(token) or re.escape(token[-1]))
    return "".join(parts)


def _one_of(ranges: str) -> str:
    spans = re.findall(r"(\w)(?:-(\w))?", ranges)
    return "[" + "".join(f"{first}-{max(first, last)}" for first, last in spans) + "]"
