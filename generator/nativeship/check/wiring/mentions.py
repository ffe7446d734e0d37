"""Behind an opaque step files cannot be followed, but a folder that nothing mentions is surely not read."""

import re
from collections.abc import Iterator

from nativeship.check.wiring.trace.gradle import resource_folder
from nativeship.formats.names import platform_in
from nativeship.formats.paths import Glob, is_known, relative_to
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import ArtifactDownload, Effect, MavenCommand, Opaque, Step, Write

_ROOTS = ("", "..", "~", "tmp", "temp")
_READ_BY_DEFAULT = ("dist", "target", "build", "lib", "libs")
_MODULE_FILES = ("pom.xml", "build.gradle", "build.gradle.kts", "pyproject.toml", "Cargo.toml")
_SEARCHES_EVERYWHERE = re.compile(r"""\bfind\s+(?:\.|/workspace)/?\s|(?<![\w/}*-])(?:\./)?\*\*?/""")


def runs_a_program(effect: Effect) -> bool:
    return isinstance(effect, Opaque | MavenCommand) or (isinstance(effect, Write) and effect.built)


def later_texts(download: ArtifactDownload) -> Iterator[tuple[Step, str]]:
    """The text of each later step that runs a program, with that of the script that it runs."""
    for effect in filter(runs_a_program, download.later):
        yield effect.step, f"{effect.step.text}\n{effect.text if isinstance(effect, Opaque) else ''}"


def is_mentioned(download: ArtifactDownload, sources: Sources) -> bool:
    """Whether a later step, or any script or build file, may name the download's folder."""
    folder = relative_to(download.leg.checkout, download.folder)
    texts = [text for _, text in later_texts(download)]
    if not texts:
        return False
    if any(isinstance(each, Opaque) and each.runs_a_missing_script for each in download.later):
        return True
    if not is_known(folder) or resource_folder(folder) or any(map(_SEARCHES_EVERYWHERE.search, texts)):
        return True
    # The repository has the folders before this one, and the download makes the others.
    first_new = next(
        (at for at, part in enumerate(folder) if part not in _ROOTS and not sources.locate(folder[: at + 1])),
        None,
    )
    if first_new is None or folder[first_new].startswith(".") or folder[first_new] in _READ_BY_DEFAULT:
        return True
    parent, name = folder[:first_new], folder[first_new]
    if parent and (sources.file((*parent, "__init__.py")) or not platform_in(name).rest):
        return True
    names = [name, *_whole_parent(parent, sources)]
    return any(mentions(text, *names) for text in texts) or any(
        mentions(text, *names) for _, text in sources.texts("build")
    )


def _whole_parent(parent: Glob, sources: Sources) -> list[str]:
    """A tool that is given the parent takes the new folder too, unless the parent is a whole module."""
    is_module = any(sources.file((*parent, name)) for name in _MODULE_FILES)
    return [] if not parent or is_module or "src" in parent[-2:] or parent[-1] in _ROOTS else [parent[-1]]


def mentions(text: str, *names: str) -> bool:
    """Whether the text has one of the names, or builds it from a part, as `natives-$os` and `*-libs` do."""
    for name in names:
        whole = re.escape(name)
        patterns = [rf"(?<![\w-]){whole}(?![\w-])"] if name in text else []
        for cut in (found.start() for found in re.finditer("[-_]", name)):
            start, end = name[: cut + 1], name[cut:]
            patterns += [rf"""(?<![\w-]){re.escape(start)}[*${{%"'«]"""] if start in text else []
            patterns += [rf"""(?:[*}}"'»]|\$\w+){re.escape(end)}(?![\w-])"""] if end in text else []
        if any(re.search(pattern, text) for pattern in patterns):
            return True
    return False
