"""Rows as aligned text or as Markdown."""

from collections.abc import Iterable, Sequence

_MARKDOWN_ESCAPES = str.maketrans({"|": "\\|", "<": "&lt;", "&": "&amp;", "[": "\\[", "\n": " "})


def text_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    # rich's tables cost about a millisecond a row, which at 300 variants is more than the plan itself.
    lines = [[title.upper() for title in header], *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        f"| {' | '.join(cell.translate(_MARKDOWN_ESCAPES) for cell in line)} |" for line in lines
    )


def table(header: Sequence[str], rows: Iterable[Sequence[str]], report_format: str) -> str:
    return (text_table if report_format == "text" else markdown_table)(header, rows)
