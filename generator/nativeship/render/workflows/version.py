"""`{version}` in custom steps. It is an output of the plan job, so a new version changes no workflow."""

import re
from collections.abc import Mapping
from typing import TypeVar

from nativeship.core.yamlfile import respelled
from nativeship.plan.graph import PLAN
from nativeship.plan.placeholders import Expander
from nativeship.spec.placeholders import used_names

T = TypeVar("T")

_OUTPUT = f"needs.{PLAN}.outputs.version"
_EXPRESSION = f"${{{{ {_OUTPUT} }}}}"
_VARIABLE = "NATIVESHIP_VERSION"
_QUOTED_OR_BARE = re.compile(r"""'[^']*'|"[^"]*"|[^'"]+""")
_BY_QUOTE = {"'": f"""'"${_VARIABLE}"'""", '"': f"${{{_VARIABLE}}}"}
# In here-documents, substitutions, comments and escapes, a quote may not be what it seems.
_QUOTES_MAY_MISLEAD = re.compile(r"""<<|\$\(|\$\{[^}]*['"]|`|#.*['"]|\\(?!\n)""")


def with_version(value: T, version: str = _EXPRESSION) -> T:
    expanded: T = Expander({"version": version}, []).deep(value, strict=False)
    return expanded


def condition_with_version(condition: str) -> str:
    """Expand `{version}` in an `if` with `format()`: a `${{ }}` inside would make it always true."""
    if "${{" in condition:
        return condition
    return respelled(condition, re.sub(r"(?:'[^']*')+", _formatted, condition))


def step_with_version(step: Mapping[str, object], default_shell: str) -> Mapping[str, object]:
    """Expand `{version}` in a step. Scripts get a variable where that is safe: zizmor flags expressions."""
    if isinstance(condition := step.get("if"), str):
        step = {**step, "if": condition_with_version(condition)}
    script, variables = step.get("run"), step.get("env") or {}
    if (
        isinstance(script, str)
        and "version" in used_names(script)
        and step.get("shell", default_shell) in ("bash", "sh")
        and isinstance(variables, Mapping)
        and not _QUOTES_MAY_MISLEAD.search(script)
    ):
        reading = respelled(script, _QUOTED_OR_BARE.sub(_reading_the_variable, script))
        return with_version({**step, "run": reading, "env": {**variables, _VARIABLE: _EXPRESSION}})
    return with_version(dict(step))


def _formatted(literal: re.Match[str]) -> str:
    if "version" not in used_names(literal[0]):
        return literal[0]
    template = literal[0].replace("{", "{{").replace("}", "}}").replace("{{version}}", "{0}")
    return f"format({template}, {_OUTPUT})"


def _reading_the_variable(piece: re.Match[str]) -> str:
    return with_version(piece[0], _BY_QUOTE.get(piece[0][0], f'"${_VARIABLE}"'))
