"""Text helpers for descriptors."""

import re
from collections.abc import Sequence


def one_line(text: str) -> str:
    """Without line breaks, which would start a new field of METADATA, or controls, which XML forbids."""
    return re.sub(r"[\s\x00-\x1f\ufffe\uffff]+", " ", text).strip()


def code_block(language: str, lines: Sequence[str]) -> str:
    return "\n".join([f"```{language}", *lines, "```"])
