"""`{name}` in the spec's text. `${VAR}` and `${{ }}` are not placeholders, and `{{name}}` gives `{name}`."""

import re

from nativeship.spec.axes import builtin_axes

HOLDS_SHELL_CODE = ("command", "test", "sign", "setup", "after")
"""Settings in which an unknown name stays as it is, since braces mean other things there too."""

_NAME = r"[A-Za-z_][\w-]*"
_PASSED_THROUGH = r"\$\{\{.*?(?:\}\}|\Z)|\$\{\w*"
TOKEN = re.compile(rf"{_PASSED_THROUGH}|\{{\{{(?P<escaped>{_NAME})\}}\}}|\{{(?P<name>{_NAME})\}}", re.DOTALL)


def builtin_placeholders() -> tuple[str, ...]:
    return (*builtin_axes(), "id", "classifier", "resolved-march", "name", "version", "build", "out")


def used_names(template: str) -> list[str]:
    return [token["name"] for token in TOKEN.finditer(template) if token["name"]]
