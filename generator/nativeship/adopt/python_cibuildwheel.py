"""Turn one run of cibuildwheel into targets.

nativeship builds the usual CPython wheels itself. For the others, a `command` runs cibuildwheel, which reads
the project's own configuration and gets its selection from the variant.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from nativeship.adopt.draft import Entry
from nativeship.adopt.python_cibuildwheel_builds import Identifier, Release, enabled_groups, selected_builds
from nativeship.adopt.python_cibuildwheel_options import Translation, image_of, image_option
from nativeship.adopt.python_tags import (
    builds_platform,
    id_for,
    python_setting,
    split_by_builder,
    supported_cpythons,
)
from nativeship.facts.android import default_api
from nativeship.facts.load import load, numbers
from nativeship.formats.python.cibuildwheel import Options, matches, variable_of
from nativeship.formats.python.project import PythonProject, lookup
from nativeship.registry import PLATFORMS

_LEGACY_GLIBC = "2.17"
_OLDEST_ARM_MACOS = "11.0"
SELECTING_VARIABLE = re.compile(r"CIBW_(PLATFORM|ARCHS(_\w+)?|BUILD|SKIP|ENABLE|CONFIG_FILE)")


@dataclass(kw_only=True)
class CibuildwheelRun:
    """One run of cibuildwheel, on a machine of `machine_arch`, for the project in `folder`.

    `env` has its `CIBW_*` variables.
    """

    project: PythonProject
    folder: str
    platform: str
    machine_arch: str
    env: Mapping[str, str] = field(default_factory=dict)
    release: Release = field(default_factory=Release)
    only: str = ""
    pattern: str = ""
    """A regular expression that the builds' identifiers must also match."""
    generated_folder: str = ""
    """The folder that it builds in place of `folder`, if earlier steps make one."""
    notes: list[str] = field(default_factory=list)

    @cached_property
    def _table(self) -> Entry:
        file = self.env.get("CIBW_CONFIG_FILE", "").replace("{package}", self.folder)
        document = PythonProject(self.project.root, ".").toml(file) if file else self.project.pyproject
        return dict(lookup(document, "tool.cibuildwheel", dict))

    @cached_property
    def _options(self) -> Options:
        return Options(self._table, self.platform, self.env)

    def targets(self) -> Iterator[Entry]:
        """One for each variant."""
        requires = self._options.command("project-requires-python") or self.project.requires_python
        by_ending: dict[str, list[Identifier]] = {}
        for build in selected_builds(self.release, self._options, self.machine_arch, requires, self.only):
            if re.match(self.pattern, str(build)):
                by_ending.setdefault(build.ending, []).append(build)
        for builds in by_ending.values():
            yield from self._targets_of_platform(builds)

    def _targets_of_platform(self, builds: Sequence[Identifier]) -> Iterator[Entry]:
        arch = load("cibuildwheel")["platforms"][self.platform]["archs"][builds[0].arch]
        axes = {"os": self.platform, "arch": arch}
        if "linux_" in builds[0].ending:
            axes["libc"] = "musl" if builds[0].ending.startswith("musl") else "glibc"
        # Several builds may give one wheel for the stable ABI. The first makes it.
        wheels: dict[str, Identifier] = {}
        for count, build in enumerate(builds, 1):
            options = [
                self._options.assignments(name, str(build)) for name in ("config-settings", "environment")
            ]
            names = [self._python(each) for each in builds[:count]]
            for name in python_setting(self.project, names, str(options))[-1:]:
                wheels.setdefault(name, build)
        kinds = split_by_builder(self.platform, arch, list(wheels))
        is_ours = "" in kinds and builds_platform(self.platform, arch)
        settings = self._translated([wheels[name] for name in kinds[""]]) if is_ours else None
        if is_ours and settings is None:
            kinds = {"": list(wheels)}
        for kind, names in kinds.items():
            # cibuildwheel chooses the oldest system by Python, and a variant has only one.
            groups: dict[tuple[tuple[str, str], ...], list[str]] = {}
            for name in names:
                groups.setdefault(tuple(self._minimum(wheels[name]).items()), []).append(name)
            for minimum, group in groups.items():
                chosen = [wheels[name] for name in group]
                yield {
                    **axes,
                    **dict(minimum),
                    **id_for(kind or self._telling_minimum(chosen[0])),
                    "python": group,
                    **(self._command(chosen) if kind or settings is None else settings),
                }

    def _python(self, build: Identifier) -> str:
        return self.release.pick(load("cibuildwheel")["renamed"].get(build.python, {})) or build.python

    def _translated(self, builds: Sequence[Identifier]) -> Entry | None:
        """The settings with which nativeship makes these builds. None if they stay with cibuildwheel."""
        found = [Translation(self.project, self.folder, self._options, str(each)) for each in builds]
        untranslated = {name: advice for each in found for name, advice in each.untranslated.items()}
        if self.generated_folder:
            untranslated["generated project folder"] = "make that in a `prepare` script, and set `source`"
        self.notes += (
            f"cibuildwheel still builds some CPython wheels, for its {name}: {advice}, then drop `command`"
            for name, advice in untranslated.items()
        )
        if untranslated:
            return None
        self.notes += found[0].notes
        if any(each.settings != found[0].settings for each in found):
            self.notes.append(
                f"cibuildwheel's options differ between Pythons; those of {builds[0].python} are used for all"
            )
        return found[0].settings

    def _command(self, builds: Sequence[Identifier]) -> Entry:
        """The settings with which cibuildwheel goes on making these builds."""
        folder = [each for each in [self.generated_folder or self.folder] if each != "."]
        config = [f"--config-file={file}"] if (file := self.env.get("CIBW_CONFIG_FILE")) else []
        command = ["uv", "tool", "run", self.release.requirement, *folder, *config, "--output-dir", "{out}"]
        env = self._variables(builds)
        return {"toolchain": "none", "command": command, **({"env": env} if env else {})}

    def _telling_minimum(self, build: Identifier) -> str:
        """The oldest system, as part of an id, if it is not that of the project's oldest CPython."""
        oldest = [*supported_cpythons(self.project), build.python][0]
        minimum, usual = self._minimum(build), self._minimum(build._replace(python=oldest))
        return "".join(value.replace(".", "_") for key, value in minimum.items() if value != usual.get(key))

    def _variables(self, builds: Sequence[Identifier]) -> dict[str, str]:
        """The run's own variables, without those for other platforms and those that select."""
        others = tuple(
            f"_{name.upper()}" for name in load("cibuildwheel")["platforms"] if name != self.platform
        )
        images = {variable_of(image_option(str(each))) for each in builds}
        env = {
            name: value
            for name, value in self.env.items()
            if not name.endswith(others)
            and (not name.endswith("_IMAGE") or name in images)
            and (not SELECTING_VARIABLE.fullmatch(name) or (name == "CIBW_SKIP" and "skip" in self._table))
        }
        configured = enabled_groups(Options(self._table, self.platform, env))
        if "all" not in configured and (groups := {each.group for each in builds} - {"", *configured}):
            env["CIBW_ENABLE"] = " ".join(sorted(groups))
        if self.platform not in PLATFORMS:
            # The declared platform's tags are made from this.
            stated = self._options.assignments("environment", str(builds[0]))
            env |= {name: value for name, value in stated.items() if name == "IPHONEOS_DEPLOYMENT_TARGET"}
        return env

    def _minimum(self, build: Identifier) -> dict[str, str]:
        """The axis or setting that gives the oldest system that a wheel is for."""
        known, family = load("cibuildwheel"), build.ending.partition("_")[0]
        stated = {**self.env, **self._options.assignments("environment", str(build))}
        stated = {name: value for name, value in stated.items() if re.fullmatch(r"\d+(\.\d+)*", value)}
        if family == "manylinux":
            image = image_of(self._options, str(build))
            if named := re.search(r"manylinux(?:[-_:](2)_(\d+)|2014|2010|1)", image):
                return {"glibc": f"{named[1]}.{named[2]}" if named[1] else _LEGACY_GLIBC}
            return {"glibc": self.release.pick(known["glibc"].get(build.arch, known["glibc"]["any"]))}
        if family == "macosx":
            usual = next(value for key, value in known["macos"].items() if matches([key], build.python))
            usual = _OLDEST_ARM_MACOS if build.arch == "arm64" else self.release.pick(usual)
            return {"macos": max(usual, stated.get("MACOSX_DEPLOYMENT_TARGET", usual), key=numbers)}
        if family == "android":
            usual = self.release.pick(known["android-api"].get(build.python, {})) or str(default_api())
            return {"api": stated.get("ANDROID_API_LEVEL", usual)}
        return {"pyodide": known["pyodide"].get(build.python, "")} if family == "pyodide" else {}
