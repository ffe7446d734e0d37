"""Follow the copy and jar tasks of a Gradle project, to see where it packs one platform's library.

https://docs.gradle.org/current/userguide/working_with_files.html#sec:using_child_copy_specifications
"""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from nativeship.adopt.jvm.spellings import Spellings, is_library_name
from nativeship.core.findings import Place
from nativeship.formats.gradle import GradleProject, is_inside
from nativeship.formats.holes import has_hole
from nativeship.formats.jvm.code import Block, Call
from nativeship.formats.jvm.tokens import text_of

_PACKING_TASK = re.compile(r"\b(\w*Jar\w*|jar\w*|\w*[pP]rocessResources)\b")
_FOR_OTHER_FILES = re.compile(r"(?i)sources?Jar|javadoc|test|debug|dbg")
_USUAL_RESOURCES = re.compile(r"(src/(main|\w+Main)/resources|build/resources/main)(?=/|$)")


class Packed(NamedTuple):
    """A library in one of the project's jars. `folder` is None if the script does not show it."""

    folder: str | None
    place: Place
    classifier: str = ""
    has_classes: bool = False
    is_followed: bool = False
    """True if the copy takes files from where the workflow put them."""


class GradleJars:
    """The jars of one project, as its scripts make them for one platform. `given` is as for `Strings`."""

    def __init__(
        self, project: GradleProject, platform: Spellings, given: Mapping[str, Sequence[str]]
    ) -> None:
        self.project, self.platform = project, platform
        self.strings = project.strings(given, platform.narrow)

    @property
    def artifact(self) -> str:
        """The artifact id that names the platform. Empty if there is not exactly one."""
        found = self.platform.best([each for ids in self.project.artifacts(self.strings) for each in ids])
        is_known = len(found) == 1 and not has_hole(found[0]) and self.platform.fit(found[0]) > 1
        return found[0] if is_known else ""

    @property
    def classifier(self) -> str:
        """The classifier that names the platform. Empty if there is not exactly one."""
        return self._naming_the_platform(self.project.calls("archiveClassifier", "classifier"))

    @property
    def computes_a_classifier(self) -> bool:
        return any(map(has_hole, self._values(self.project.calls("archiveClassifier", "classifier"))))

    def packed(self, landed: Sequence[str]) -> list[Packed]:
        """`landed` are the folders of the workspace in which the workflow puts the library."""
        direct = (self._in_resources(each) for each in landed)
        place = Place(self.project.file)
        found = [Packed(each, place, is_followed=True) for each in direct if each is not None]
        for call in self.project.calls("from"):
            found += self._copied(call, landed)
        return found

    def _values(self, calls: Sequence[Call]) -> list[str]:
        """Those for other platforms are left out."""
        values = (
            text for call in calls for each in call.arguments for text in self.strings.of(each, call.block)
        )
        return [text for each in values for text in self.platform.best([each])]

    def _naming_the_platform(self, calls: Sequence[Call]) -> str:
        found = self.platform.best([each for each in self._values(calls) if self.platform.fit(each) > 1])
        return found[0] if len(found) == 1 and not has_hole(found[0]) else ""

    @cached_property
    def _resource_folders(self) -> list[str]:
        calls = self.project.calls("srcDir", "srcDirs", "setSrcDirs")
        for_resources = [
            each for each in calls if "resources" in _context(each) and "test" not in _context(each)
        ]
        return [self.project.path_of(each) for each in self._values(for_resources) if not has_hole(each)]

    def _in_resources(self, path: str) -> str | None:
        """The folder in the jar of a folder in the workspace, if that is among the project's resources."""
        usual = _USUAL_RESOURCES.match(_below(str(self.project.folder), path) or "")
        folders = [self.project.path_of(usual[0])] if usual else self._resource_folders
        return next((rest for each in folders if (rest := _below(each, path)) is not None), None)

    def _copied(self, call: Call, landed: Sequence[str]) -> Iterator[Packed]:
        task = _task_of(call)
        if not task or _FOR_OTHER_FILES.search(text_of(task.head)):
            return
        sources = [self.project.path_of(each) for each in self._values([call]) if each]
        named = [each for each in self.project.calls("archiveClassifier", "classifier") if each.block is task]
        classifier = self._naming_the_platform(named)
        if not sources or (named and not self._values(named)):
            return
        rests = [rest for each in sources for one in landed if (rest := _taken(each, one)) is not None]
        own = self._own_block(call)
        filters = self._values([each for each in self.project.calls("include") if each.block in (own, task)])
        if filters and not any(
            is_library_name(each) or "*" in each[-2:] or has_hole(each) for each in filters
        ):
            return
        for target in self._targets(call, own):
            is_for_it = classifier or any(
                self.platform.fit(each) > 1 for each in (target, *sources, *filters)
            )
            if not rests and not is_for_it:
                continue
            is_packing = _PACKING_TASK.search(text_of(task.head))
            folder = target if is_packing else self._in_resources(self.project.path_of(target))
            if folder is not None:
                folder = posixpath.normpath(f"/{folder}/{min(rests, default='')}").lstrip("/")
                has_classes = bool(
                    classifier and re.search(r"\bmain\b\W*(\w+\W+)?output", text_of(task.body))
                )
                is_known = not has_hole(folder) and "rename" not in text_of(task.body).split()
                yield Packed(folder if is_known else None, call.place, classifier, has_classes, bool(rests))

    def _own_block(self, call: Call) -> Block | None:
        """The braces in `from(x) { ... }`."""
        blocks = (each for each in call.block.code.blocks.values() if each.parent is call.block)
        first = call.arguments[0][0]
        return next((e for e in blocks if any(first is one or first in one.inside for one in e.head)), None)

    def _targets(self, call: Call, own: Block | None) -> list[str]:
        """Each `into` around a `from` is relative to the next one outside it."""
        intos, levels = self.project.calls("into"), []
        opened = {self._own_block(each): each for each in intos}
        for block in reversed([*filter(None, [own]), *call.block.outwards]):
            inside = [each for each in intos if each.block is block and not self._own_block(each)]
            if calls := [opened[block]] if block in opened else inside:
                levels.append(self.platform.narrow(self._values(calls)))
        return [posixpath.join("", *each) for each in product(*levels)]


def _task_of(call: Call) -> Block | None:
    """The innermost block around a call that configures a task, or is a `copy`."""
    if is_inside(call.block, "publications", "manifest"):
        return None
    named = r"\b(tasks?|register|registering|Copy|Sync|copy)\b|" + _PACKING_TASK.pattern
    return next((each for each in call.block.outwards if re.search(named, text_of(each.head))), None)


def _context(call: Call) -> str:
    return " ".join([text_of(call.before), *(text_of(each.head) for each in call.block.outwards)]).lower()


def _below(folder: str, path: str) -> str | None:
    rest = posixpath.relpath(f"/{path}", f"/{folder}")
    return None if rest.startswith("..") else rest.removeprefix(".")


def _taken(source: str, landed: str) -> str | None:
    """The part of a landed folder that a copy from `source` keeps. None if it takes nothing from there."""
    if is_library_name(source):
        return "" if posixpath.dirname(source) == landed else None
    return None if source == "." or has_hole(source) else _below(source, landed)
