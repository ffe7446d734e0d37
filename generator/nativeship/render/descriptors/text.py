import re


def one_line(text: str) -> str:
    """Without line breaks, which would start a new field of METADATA, or controls, which XML forbids."""
    return re.sub(r"[\s\x00-\x1f\ufffe\uffff]+", " ", text).strip()
