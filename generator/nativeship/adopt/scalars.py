"""Values as a person would type them in matrix.yaml."""

import json
import re
from collections.abc import Mapping, Sequence

_NEEDS_NO_QUOTES = re.compile(r"(?!null$|Null$|NULL$)[\w./](?:[\w./+*@()' -]|:(?=[\w/]))*(?<! )")


def flow(value: str | Sequence[str] | Mapping[str, str | Sequence[str]]) -> str:
    """One line of YAML. nativeship reads every scalar as text, so `ON` and `2.30` need no quotes."""
    if isinstance(value, str):
        return value if _NEEDS_NO_QUOTES.fullmatch(value) else json.dumps(value, ensure_ascii=False)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {flow(item)}" for key, item in value.items()) + "}"
    return flow(value[0]) if len(value) == 1 else f"[{', '.join(map(flow, value))}]"
