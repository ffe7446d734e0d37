"""How runners get nativeship."""

import re

from nativeship import __version__
from nativeship.core.findings import Failure
from nativeship.core.yamlfile import places_of
from nativeship.spec.model import Spec

_BY_NAME = re.compile(r"nativeship\s*(\[[^]]*\])?\s*([(<>=!~;][^@]*)?", re.IGNORECASE)
_REQUIREMENT = re.compile(r".*://|[\w.-]+\s*(\[[^]]*\])?\s*[@<>=!~]")
_WHEEL = re.compile(r"(?:.*/)?nativeship-([^-/]+)-py3-none-any\.whl")
_ADVICE = "write `tool: git+https://HOST/OWNER/nativeship@COMMIT`, or a path in the repository"


def tool_path(spec: Spec) -> str | None:
    """The value of `tool` if it is a path, which starts at the spec's folder."""
    tool = (spec.tool or "").strip()
    return tool if tool and not _REQUIREMENT.match(tool) else None


def tool_requirement(spec: Spec) -> str:
    """The value of `tool` as an argument for `pip install`."""
    tool = (spec.tool or "").strip()
    if not tool:
        message = "`tool` is missing, so runners would have no way to get nativeship"
        raise Failure.of("tool", message, spec.place, help=_ADVICE)
    if _BY_NAME.fullmatch(tool):
        message = "nativeship is not on PyPI, so runners would install whatever has that name there"
        raise Failure.of("tool", message, *places_of(spec.tool), help=f"{_ADVICE}, such as `./nativeship`")
    if (wheel := _WHEEL.fullmatch(tool)) and wheel[1] != __version__:
        message = f"`tool` is nativeship {wheel[1]}, which cannot run a workflow that {__version__} generates"
        advice = "make this version's wheel with `pip wheel --no-deps -w vendor SOURCE`, and name that here"
        raise Failure.of("tool", message, *places_of(spec.tool), help=advice)
    # pip would take a folder's bare name for a project on PyPI.
    return f"./{tool}" if tool_path(spec) and not re.match(r"/|\.\.?(/|$)", tool) else tool
