"""Options that several commands share."""

import os
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import Any, TypeVar

import click

from nativeship.core.findings import Failure

Command = TypeVar("Command", bound=Callable[..., Any])

FORMATS = ("text", "json", "markdown", "github")
_FORMAT_KEY = "nativeship.format"


def _enter(ctx: click.Context, _: click.Parameter, directory: str | None) -> None:
    if directory:
        # On the outermost context, so that failures are still reported from inside the directory.
        ctx.find_root().with_resource(chdir(directory))


def _remember(ctx: click.Context, _: click.Parameter, chosen: str) -> str:
    ctx.meta[_FORMAT_KEY] = chosen
    return chosen


def _complete_id(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    from nativeship.plan.make import load_plan

    try:
        return [variant.id for variant in load_plan(Path.cwd()).variants if variant.id.startswith(typed)]
    except Failure:
        return []


def chosen_format(ctx: click.Context) -> str:
    return str(ctx.meta.get(_FORMAT_KEY, "text"))


def wants_colour() -> bool | None:
    """False under NO_COLOR; else None, which leaves it to whether the output is a terminal."""
    return False if os.environ.get("NO_COLOR") else None


directory_option = click.option(
    "-C",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False),
    callback=_enter,
    expose_value=False,
    is_eager=True,
    help="Run as if started in DIR.",
)

only_option = click.option(
    "--only",
    metavar="ID",
    multiple=True,
    shell_complete=_complete_id,
    help="Only the variants with this id. Takes globs, and repeats.",
)


def format_option(*formats: str) -> Callable[[Command], Command]:
    """Passes `report_format` to the command. Failures are printed in that format too."""
    return click.option(
        "--format",
        "report_format",
        type=click.Choice(formats or FORMATS),
        default="text",
        callback=_remember,
        help="How to print the result.",
    )
