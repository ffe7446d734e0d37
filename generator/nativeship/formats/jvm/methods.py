"""What the usual methods of Java, Kotlin, Groovy and Gradle do to a string."""

import re

from nativeship.formats.holes import HOLE, has_hole

RAW = "\N{INVISIBLE SEPARATOR}"
"""Marks a value that comes from the system, and not from a string in the code."""

LOOKUPS = (
    "getProperty",
    "findProperty",
    "property",
    "gradleProperty",
    "getenv",
    "environmentVariable",
    "get",
)
"""They take the name of a setting, and perhaps its default."""
PATHS = ("File", "file", "dir", "resolve", "Path", "StringBuilder", "StringBuffer", "fileTree", "files")
"""They join their arguments to a path."""
_UNCHANGED = (
    *("get", "getOrElse", "getOrNull", "orElse", "orNull", "value", "values", "first", "name"),
    *("asFile", "getAsFile", "path", "absolutePath", "getPath", "getAbsolutePath", "toFile", "toPath"),
    *(
        "toString",
        "toRegex",
        "trim",
        "strip",
        "intern",
        "uri",
        "URI",
        "create",
        "toArray",
        "toList",
        "requireNonNull",
    ),
)
_CASES = {"toLowerCase": str.lower, "lowercase": str.lower, "toUpperCase": str.upper, "uppercase": str.upper}
_TRIMMING = {"removePrefix": str.removeprefix, "removeSuffix": str.removesuffix}
_JOINING = ("append", "concat", "plus")
_FORMATTING = ("format", "formatted")
STANDARD = frozenset(
    {*LOOKUPS, *PATHS, *_UNCHANGED, *_CASES, *_TRIMMING, *_JOINING, *_FORMATTING, "replace", "replaceAll"}
)

# Any longer pattern from a project's code could take any time to match.
_SIMPLE_PATTERN = re.compile(r"(\\[sWd]|\[\^?[\w\\. -]+\])\+?|(\\\.|[\w /-])+\$?")


def result_of(method: str, text: str, *arguments: str) -> str:
    """`text` is what the method is called on, or else its first argument. Escapes are as in the source."""
    if text.startswith(RAW):
        return RAW + result_of(method, text.removeprefix(RAW), *arguments)
    if method in _UNCHANGED:
        return text
    if method in _CASES:
        return _CASES[method](text)
    if method in _JOINING:
        return "".join([text, *arguments[:1]])
    if method in _TRIMMING and arguments:
        return _TRIMMING[method](text, arguments[0])
    if method in PATHS:
        return "/".join([text, *arguments])
    if method in _FORMATTING:
        rest = iter(arguments)
        # `MessageFormat` numbers its arguments.
        numbered = dict(enumerate(arguments))
        return re.sub(
            r"%[sd]|\{(\d)\}", lambda at: numbered.get(int(at[1]), HOLE) if at[1] else next(rest, HOLE), text
        )
    if method in ("replace", "replaceAll") and len(arguments) == 2 and arguments[0]:
        old, new = (each.replace("\\\\", "\\") for each in arguments)
        # Kotlin's `replace` takes a regular expression too.
        return _replaced(text, old, new) if method == "replaceAll" or "\\" in old else text.replace(old, new)
    return HOLE


def _replaced(text: str, pattern: str, new: str) -> str:
    if has_hole(text) or not _SIMPLE_PATTERN.fullmatch(pattern):
        return HOLE
    try:
        return re.sub(pattern, lambda _: new.replace("\\", ""), text)
    except re.error:
        return HOLE
