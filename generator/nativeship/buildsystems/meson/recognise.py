"""What a project's Meson files say, as far as it can be read without running them."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from nativeship.facts.backends import CPU, builtin_backends
from nativeship.model.build_system import DetectedProject

_COMMENT_OR_STRING = re.compile(r"('(?:\\.|[^'\\])*')|#[^\n]*")
_PROJECT = re.compile(r"(?m)^\s*project\s*\(\s*'([^']+)'")
_LICENSE = re.compile(r"\blicense\s*:\s*\[?\s*'([^']+)'\s*[],)]")
_LIBRARY = re.compile(
    r"\b(?:library|shared_library|both_libraries)\s*\(\s*(?:'([^'@]+)'\s*,|(meson\.project_name\(\)))"
)
_OPTION = re.compile(r"\boption\s*\(\s*'([\w-]+)'((?:'(?:\\.|[^'\\])*'|[^')])*)\)")
_BUILDS_EXTRAS = re.compile(
    r"((build|enable|with)[-_])?(tests?|examples?|benchmarks?|docs?|gtk_doc|tools|utilities|introspection)"
)
_OFF_AND_ON = {"boolean": ("false", "true"), "feature": ("disabled", "enabled")}


def recognise(root: Path, files: Sequence[str]) -> DetectedProject | None:
    texts = {path: _text(root / path) for path in map(PurePosixPath, files) if path.name == "meson.build"}
    top = next(((path, found) for path, text in texts.items() if (found := _PROJECT.search(text))), None)
    if not top:
        return None
    source, name = top[0].parent, top[1][1]
    own = (
        text
        for path, text in texts.items()
        if path.is_relative_to(source) and "subprojects" not in path.parts
    )
    libraries = [found[1] or name for text in own for found in _LIBRARY.finditer(text)]
    switches = _switches(root / source)
    settings = {
        "system": "meson",
        "source": source.parts and str(source),
        "libraries": next(
            (each for each in libraries if each.removeprefix("lib") == name.removeprefix("lib")), None
        ),
        "defines": {
            option: values[0] for option, values in switches.items() if _BUILDS_EXTRAS.fullmatch(option)
        },
    }
    license = _LICENSE.search(texts[top[0]])
    return DetectedProject(
        name=name,
        version_from=str(top[0]),
        license=license[1] if license else "",
        settings={key: value for key, value in settings.items() if value},
        backends={
            each: {"defines": {each: switches[each][1]}}
            for each in builtin_backends()
            if each in switches and each != CPU
        },
    )


def _switches(source: Path) -> dict[str, tuple[str, str]]:
    """The options that turn something on or off, with the value for off and for on."""
    texts = (
        _text(path) for name in ("meson.options", "meson_options.txt") if (path := source / name).is_file()
    )
    kinds = {
        name: re.search(r"\btype\s*:\s*'(\w+)'", rest)
        for text in texts
        for name, rest in _OPTION.findall(text)
    }
    return {name: _OFF_AND_ON[kind[1]] for name, kind in kinds.items() if kind and kind[1] in _OFF_AND_ON}


def _text(path: Path) -> str:
    return _COMMENT_OR_STRING.sub(lambda found: found[1] or "", path.read_text("utf-8-sig", "replace"))
