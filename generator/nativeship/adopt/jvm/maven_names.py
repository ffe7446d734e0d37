"""The classifier that a POM gives to one platform's jar, where profiles or plugins choose it."""

import re
from collections.abc import Mapping, Sequence

from nativeship.adopt.jvm.spellings import Spellings
from nativeship.formats.holes import HOLE, has_hole
from nativeship.formats.maven.pom import Pom

_MAX_DEPTH = 5
_MAX_VALUES = 16


def classifier_in(pom: Pom, platform: Spellings, given: Mapping[str, Sequence[str]]) -> str:
    """Empty unless exactly one names the platform. `given` has the `-D` properties."""
    defined: dict[str, list[str]] = {}
    for each in (element for one in pom.lineage for element in one.element.iterfind(".//properties/*")):
        defined.setdefault(each.tag, []).append((each.text or "").strip())
    properties = {**defined, **given, **platform.given}

    def values(text: str, depth: int) -> list[str]:
        if not (used := re.search(r"\$\{([^{}]*)\}", text)) or depth > _MAX_DEPTH:
            return [text]
        options = [one for each in properties.get(used[1], [HOLE]) for one in values(each, depth + 1)]
        start, rests = text[: used.start()], values(text[used.end() :], depth + 1)
        return [start + each + rest for each in platform.narrow(options) for rest in rests][:_MAX_VALUES]

    # A dependency has a classifier too, so only plugins' settings count.
    written = (
        each.text or "" for one in pom.lineage for each in one.element.iterfind(".//plugin//classifier")
    )
    named = [each for text in written for each in values(text.strip(), 0) if platform.fit(each) > 1]
    found = platform.best(named)
    return found[0] if len(found) == 1 and not has_hole(found[0]) and "$" not in found[0] else ""
