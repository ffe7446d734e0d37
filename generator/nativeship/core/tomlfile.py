"""Read TOML, such as a pyproject.toml."""

import tomllib
from pathlib import Path
from typing import Any

from nativeship.core.findings import Failure, Place


def read_toml(path: Path, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise Failure.of(
            "toml-syntax", str(error), Place(name), help="fix the file, and save it as UTF-8"
        ) from None
