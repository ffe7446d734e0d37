"""The native builds that an Android library's Gradle plugins make, which no workflow step shows.

https://developer.android.com/studio/projects/gradle-external-native-builds
https://github.com/mozilla/rust-android-gradle
"""

import posixpath
import re
from collections.abc import Iterator

from nativeship.adopt.draft import Entry, Note
from nativeship.adopt.jvm.gradle_modules import min_sdk
from nativeship.adopt.pipeline.platform import named_platform
from nativeship.adopt.pipeline.tools.run import as_setting
from nativeship.adopt.variants import DraftVariant
from nativeship.facts.android import ndk_named
from nativeship.facts.platforms import systems
from nativeship.formats.gradle import GradleProject, is_inside
from nativeship.formats.holes import HOLE, has_hole
from nativeship.formats.jvm.code import Call
from nativeship.formats.jvm.tokens import Tokens, all_in
from nativeship.platforms.android import Android

_USUAL_ABIS = ("armeabi-v7a", "arm64-v8a", "x86", "x86_64")
_SET_BY_NATIVESHIP = ("ANDROID_TOOLCHAIN", "ANDROID_PLATFORM", "ANDROID_ABI", "CMAKE_BUILD_TYPE")


class AndroidBuild:
    """The native build of one Android library. What cannot be carried over is added to `notes`."""

    def __init__(self, project: GradleProject, notes: list[Note]) -> None:
        self.project, self.notes, self.strings = project, notes, project.strings()

    def variants(self) -> Iterator[DraftVariant]:
        """One for each ABI. None if Gradle compiles nothing."""
        if crate := self._values("cargo", "module"):
            settings: Entry = {"system": "cargo", **self._source(crate[0])}
            abis = self._values("cargo", "targets")
        elif lists := self._values("cmake", "path"):
            settings = self._source(posixpath.dirname(lists[0])) | self._cmake_settings()
            abis = self._values("android", "abiFilters") or list(_USUAL_ABIS)
        else:
            for call in self._calls("ndkBuild", "path"):
                message = "nativeship does not drive ndk-build: add its targets, with a `command`"
                self.notes.append(Note(message, call.place))
            return
        ndk = self.project.first_value(self.project.calls("ndkVersion"))
        settings["ndk"] = ndk if ndk_named(ndk) else ""
        for arch in dict.fromkeys(named_platform(each).arch for each in abis):
            if arch in systems()[Android.name].ports:
                axes = {"os": Android.name, "arch": arch}
                variant = DraftVariant(axes, {key: value for key, value in settings.items() if value})
                variant.axes["api"] = min_sdk(self.project)
                yield variant

    def _source(self, folder: str) -> Entry:
        path = self.project.path_of(folder)
        return {} if path == "." else {"source": path}

    def _cmake_settings(self) -> Entry:
        given = (re.fullmatch(r"-D(\w+)(?::\w+)?=(.*)", each) for each in self._values("cmake", "arguments"))
        defines = {
            each[1]: as_setting(each[2]) for each in given if each and each[1] not in _SET_BY_NATIVESHIP
        }
        for name, variable in (("cFlags", "CMAKE_C_FLAGS"), ("cppFlags", "CMAKE_CXX_FLAGS")):
            if flags := " ".join(filter(None, self._values("cmake", name))):
                defines[variable] = as_setting(flags)
        stl = defines.pop("ANDROID_STL", "")
        return {"defines": defines, "stl": stl, "cmake-targets": self._values("cmake", "targets")}

    def _calls(self, block: str, name: str) -> list[Call]:
        """Also `name.add(x)` and `name.addAll(x)`. What only a debug build gets is left out."""
        added = (e for e in self.project.calls("addAll", "add") if e.owner and e.owner[-1].text == name)
        calls = (*self.project.calls(name), *added)
        return [each for each in calls if is_inside(each.block, block) and not is_inside(each.block, "debug")]

    def _values(self, block: str, name: str) -> list[str]:
        found: list[str] = []
        for call in self._calls(block, name):
            values = [text for each in call.arguments for text in self.strings.of(each, call.block)]
            # Conditions are not decided, so a list that code fills may seem to hold more than it does.
            is_sure = name != "arguments" or all(map(_is_written_out, call.arguments))
            if not is_sure or is_inside(call.block, "if", "else"):
                values = [HOLE]
            if any(map(has_hole, values)):
                self.notes.append(Note(f"only a run can tell all of `{name}`: check the targets", call.place))
            found += (each for each in values if not has_hole(each))
        return list(dict.fromkeys(found))


def _is_written_out(argument: Tokens) -> bool:
    return any(each.is_string for each in all_in(argument))
