"""Where each of a variant's settings came from, and the command that they make."""

import shlex
from collections.abc import Iterator, Mapping

from nativeship.core.tables import table
from nativeship.core.yamlfile import Table, places_of
from nativeship.model.variant import Variant
from nativeship.spec.settings import Settings, setting_keys


def explanation(variant: Variant, report_format: str) -> str:
    rows = [(name, _shown(value), _origin(value)) for name, value in _settings(variant)]
    command = shlex.join(variant.build_system.command(variant)).replace(" -D", " \\\n    -D")
    command = command.replace(" '-D", " \\\n    '-D")
    if report_format != "text":
        command = f"```sh\n{command}\n```"
    return "\n\n".join([variant.id, table(("Setting", "Value", "From"), rows, report_format), command])


def _settings(variant: Variant) -> Iterator[tuple[str, object]]:
    yield from ((axis, value) for axis, value in variant.axes.items() if axis not in ("id", "abi"))
    given, usual = variant.settings.by_name(), Settings().by_name()
    defaults = {
        "classifier": variant.classifier,
        "toolchain": variant.toolchain.name,
        "runner": variant.runner,
        "container": variant.container,
        **variant.platform.default_settings(variant),
    }
    for name, key in setting_keys().items():
        value = given.get(key.attribute)
        if name in defaults and not value:
            value = defaults[name]
        if isinstance(value, Mapping):
            yield from ((f"{name}.{entry}", item) for entry, item in value.items())
        elif isinstance(value, tuple):
            yield from ((name, item) for item in value)
        elif value != usual.get(key.attribute):
            yield name, value


def _shown(value: object) -> str:
    if isinstance(value, Table):
        value = value.get("name") or value.get("uses") or value.get("run")
    return str(value).lower() if isinstance(value, bool) else str(value).replace("\n", "\\n")


def _origin(value: object) -> str:
    if places := places_of(value):
        return f"{places[0].file}:{places[0].line}"
    return "matrix.yaml" if isinstance(value, int) else "default"
