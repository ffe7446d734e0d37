"""Jinja2, set up once, and the notice that every generated file carries."""

from functools import cache
from typing import TYPE_CHECKING

from nativeship import __version__
from nativeship.model.generated import MARK

if TYPE_CHECKING:
    from jinja2 import Environment

NOTICE = f"{MARK} from matrix.yaml. Edit that file, then run: nativeship generate"


@cache
def environment() -> "Environment":
    """Escapes in `*.xml.j2` and `*.html.j2`; other formats quote with their own filters."""
    # Not at the top, since most kinds of package need no template.
    from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined, select_autoescape

    made = Environment(
        loader=PackageLoader("nativeship.templates", ""),
        autoescape=select_autoescape(["xml.j2", "html.j2"]),
        undefined=StrictUndefined,
        # Compiling the templates would be a third of `generate`. The folder is the user's own, under /tmp.
        bytecode_cache=FileSystemBytecodeCache(pattern=f"nativeship-{__version__}-%s.cache"),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    made.globals["notice"] = NOTICE
    return made


def render_template(name: str, /, **context: object) -> str:
    return environment().get_template(name).render(context)
