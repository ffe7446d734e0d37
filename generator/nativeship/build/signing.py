"""Run the spec's `sign` command on a variant's binaries."""

import os
from collections.abc import Iterable
from pathlib import Path

from nativeship.checkout.state import is_new_checkout
from nativeship.core.yamlfile import places_of
from nativeship.model.variables import expand, unset_variables
from nativeship.workspace.shell import SECRET_PREFIX
from nativeship.workspace.workspace import Workspace

_FILE = "{file}"


def why_unsigned(workspace: Workspace) -> str | None:
    """Why this run does not sign. In a run of the workflow that publishes, a missing secret is an error."""
    settings = workspace.variant.settings
    if not settings.sign:
        return None
    if os.environ.get("NATIVESHIP_SIGN") == "false":
        return "this run does not publish"
    variables = {**workspace.variables, **_secrets()}
    unset = [
        *unset_variables(" ".join(settings.sign), variables),
        *(set(settings.sign_secrets) - variables.keys()),
    ]
    return f"{unset[0]} is not set" if unset and not is_new_checkout() else None


def sign_command(workspace: Workspace) -> list[str]:
    return [expand(word, {**workspace.variables, **_secrets()}) for word in workspace.variant.settings.sign]


def sign(workspace: Workspace, files: Iterable[Path]) -> None:
    """Each file's path takes the place of `{file}`, or else is the last argument."""
    written, command = workspace.variant.settings.sign, sign_command(workspace)
    if not any(_FILE in word for word in command):
        command.append(_FILE)
    for file in files if written else ():
        arguments = [word.replace(_FILE, str(file)) for word in command]
        workspace.run("sign", arguments, _secrets(), places_of(written[0]), on_host=True)


def _secrets() -> dict[str, str]:
    given = os.environ.items()
    return {
        name.removeprefix(SECRET_PREFIX): value
        for name, value in given
        if name.startswith(SECRET_PREFIX) and value
    }
