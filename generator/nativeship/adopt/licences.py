"""The SPDX name of a licence, from its text or title."""

import re
from collections.abc import Sequence
from pathlib import Path

_LICENCES = {
    "Apache-2.0": r"Apache (Software )?License,?\s+(Version )?2\.0|^Apache-2\.0$",
    "MIT": r"\bMIT\b|Permission is hereby granted, free of charge, to any person\s+obtaining\s+a\s+copy",
    "BSD-3-Clause": r"Neither the name|BSD.3.Clause",
    "BSD-2-Clause": r"Redistribution and use in source and binary forms|BSD.2.Clause",
    "MPL-2.0": r"Mozilla Public License,? (Version|v\.) 2\.0",
    "Zlib": r"The origin of this software must not be misrepresented",
}


def licence_of(root: Path, files: Sequence[str]) -> str:
    names = (file for file in files if re.fullmatch(r"(LICEN[CS]E|COPYING)(\.\w+)?", file, re.IGNORECASE))
    return next((spdx((root / name).read_text("utf-8", "replace")) for name in names), "")


def spdx(text: str) -> str:
    """The licence that the text names first, since a licence file often goes on to quote others."""
    found = [
        (match.start(), name) for name, pattern in _LICENCES.items() if (match := re.search(pattern, text))
    ]
    first = min(found, default=(0, ""))[1]
    return "BSD-3-Clause" if first == "BSD-2-Clause" and re.search(_LICENCES["BSD-3-Clause"], text) else first
