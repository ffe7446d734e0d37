"""`${VAR}` in a setting, which reads the build's environment, and the names of CMake variables."""

import re
from collections.abc import Mapping

from nativeship.core.findings import Failure
from nativeship.core.yamlfile import places_of, respelled

VARIABLE = re.compile(r"\$\{(?!ORIGIN\})([A-Za-z_]\w*)\}")


def untyped(define: str) -> str:
    """`NAME` for `NAME:TYPE`."""
    return define.partition(":")[0]


def value_of(name: str, defines: Mapping[str, str]) -> str:
    """The value of a define, whatever its `:TYPE`. Empty if it is not defined."""
    return next((value for key, value in defines.items() if name in key and untyped(key) == name), "")


def unset_variables(text: str, environment: Mapping[str, str]) -> list[str]:
    return [name for name in VARIABLE.findall(text) if name not in environment]


def expand(text: str, environment: Mapping[str, str] | None, strict: bool = True) -> str:
    """Fill in each `${VAR}`.

    Without an environment the text stays as it is; without `strict`, so does an unset one.
    """
    if environment is None:
        return text
    if strict and (unset := unset_variables(text, environment)):
        message = f"`${{{unset[0]}}}` is not set in the build's environment"
        advice = "export it, or set it under `env`, in `prepare` or in a `setup` step"
        raise Failure.of("unset-variable", message, *places_of(text), help=advice)
    return respelled(text, VARIABLE.sub(lambda found: environment.get(found[1], found[0]), text))
