"""One `mvn` command against the repository's POMs: which modules it builds, with which profiles."""

from dataclasses import dataclass
from functools import cache, cached_property
from xml.etree.ElementTree import Element

from nativeship.facts.wiring import listed
from nativeship.formats.holes import has_hole, may_match
from nativeship.formats.maven.build import ModuleBuild
from nativeship.formats.maven.command import CommandLine, read_command_line
from nativeship.formats.maven.pom import Pom, Profile, expand, text_in
from nativeship.formats.maven.reactor import Poms
from nativeship.formats.paths import Glob, glob_of, relative_to, upwards_from
from nativeship.formats.workflows.model import MavenCommand


@dataclass(eq=False)
class MavenRun:
    """An `mvn` command, with the modules and profiles that it builds.

    `project` is the POM or the folder that it is run on.

    `builds` has the profiles that are surely active, and `possible` adds those that may be.

    `reactor` holds every POM in which `-P` looks for a profile; None stands for one that cannot be read.
    """

    effect: MavenCommand
    line: CommandLine
    project: Glob
    reactor: list[Pom | None]
    builds: list[ModuleBuild]
    possible: set[Profile]

    @cached_property
    def folders(self) -> list[Glob]:
        """The folders that the run packs and does not fill itself."""
        readings = [each.reading for build in self.builds for each in build.resources]
        readings += [each.reading for build in self.builds for each in build.jars]
        folders = dict.fromkeys(reading.home for reading in readings)
        targets = {build.target for build in self.builds}
        return [
            each for each in folders if targets.isdisjoint(each[:depth] for depth in range(len(each) + 1))
        ]

    @property
    def is_opaque(self) -> bool:
        sure = {profile for build in self.builds for profile in build.profiles}
        unsure = any(profile.element.find("build") is not None for profile in self.possible - sure)
        return (
            self.line.vague or unsure or None in self.reactor or any(build.is_opaque for build in self.builds)
        )

    @property
    def unknown_part(self) -> str:
        """Words for the part of the run that cannot be followed, such as any plugin that is not listed."""
        known = listed("maven", "followed-plugins") | listed("maven", "harmless-plugins")
        for each in (each for build in self.builds for each in build.executions):
            if each.is_opaque or not (each.plugin in known or each.is_followed or each.ant_copies):
                return f"the plugin `{each.plugin}` of the Maven run"
        return "the Maven run" if self.is_opaque else ""

    @property
    def opaque_text(self) -> str:
        """The settings of the plugins that make it opaque, in which to look for a folder's name."""
        executions = (each for build in self.builds for each in build.executions if each.is_opaque)
        configurations = dict.fromkeys(element for each in executions for element in each.configurations)
        return " ".join(map(_settings_of, configurations))


@cache
def _settings_of(configuration: Element) -> str:
    return " ".join(
        text for leaf in configuration.iter() for text in (leaf.text or "", *leaf.attrib.values())
    )


def read_run(effect: MavenCommand, poms: Poms) -> MavenRun:
    line = read_command_line(effect.arguments)
    project = glob_of(line.options.get("-f", ["."])[-1], effect.folder)
    top = poms.at(relative_to(effect.checkout, project))
    run = MavenRun(effect, line, project, [], [], set())
    if top and (config := _config_file(top, poms)):
        words = [word for text in poms.sources.lines(config) if text[:1] != "#" for word in text.split()]
        run.line = read_command_line([*words, *effect.arguments])
    pending = [top]
    profiles: dict[Pom, tuple[list[Profile], list[Profile]]] = {}
    # Every module repeats the profiles of its parents.
    active_in = cache(lambda pom: _active_profiles(pom, run.line))
    for pom in pending:
        run.reactor.append(pom)
        if pom:
            sure = [profile for each in pom.lineage for profile in active_in(each)[0]]
            possible = [profile for each in pom.lineage for profile in active_in(each)[1]]
            sections = [pom.element, *(profile.element for profile in pom.profiles if profile in possible)]
            pending += [module for module in poms.modules(pom, sections) if module not in pending]
            profiles[pom] = sure, possible
    for pom in _selected_modules([*profiles], run.line):
        sure, possible = profiles[pom]
        run.builds.append(ModuleBuild(pom, sure, (*effect.checkout, *pom.folder), run.line.properties))
        run.possible.update(possible)
    return run


def _config_file(pom: Pom, poms: Poms) -> str | None:
    files = (poms.sources.file((*folder, ".mvn", "maven.config")) for folder in upwards_from(pom.folder))
    return next(filter(None, files), None)


def _selected_modules(modules: list[Pom], line: CommandLine) -> list[Pom]:
    """The modules that `-pl` names, and with `-am` their dependencies. `modules[0]` is the top one."""
    chosen = [each for each in modules if _is_selected(each, modules[0], line)]
    for pom in chosen if "-am" in line.options and len(chosen) < len(modules) else ():
        paths = ("dependencies/*/artifactId", "profiles/*/dependencies/*/artifactId")
        ids = (id for each in pom.lineage for path in paths for id in each.element.iterfind(path))
        used = {expand(each.text or "", pom.properties) for each in ids}
        needed = (each for each in modules if each in pom.lineage or each.own("artifactId") in used)
        chosen += [each for each in needed if each not in chosen]
    return [each for each in modules if each in chosen]


def _is_selected(pom: Pom, top: Pom, line: CommandLine) -> bool:
    def names(selector: str) -> bool:
        by_id = ":" in selector and may_match(selector.rpartition(":")[2], text_in(pom.element, "artifactId"))
        return by_id or has_hole(selector) or glob_of(selector, top.folder) == pom.folder

    selectors = line.values("-pl")
    wanted = [each for each in selectors if each[0] not in "!-"]
    if any(names(each[1:]) for each in selectors if each[0] in "!-"):
        return False
    return not wanted or any(map(names, wanted))


def _active_profiles(pom: Pom, line: CommandLine) -> tuple[list[Profile], list[Profile]]:
    """The POM's own profiles that are surely active, and those that may be."""
    named, disabled, defined = set(line.profiles), line.disabled_profiles, line.properties
    enabled = [profile for profile in pom.profiles if profile.id not in disabled]
    answers = {
        profile: profile.id in named or (bool(profile.tests) and _activates(profile, defined))
        for profile in enabled
    }
    if not any(answers.values()):
        # Any other active profile of the same POM switches these off.
        answers |= {profile: True for profile in enabled if profile.is_default}
    sure = [profile for profile, answer in answers.items() if answer]
    return sure, [profile for profile, answer in answers.items() if answer is not False or line.vague]


def _activates(profile: Profile, defined: dict[str, str]) -> bool | None:
    """Whether a profile's activation holds. None if that depends on the runner's system, JDK or files."""
    answers = [_activation_test_passes(test, defined) for test in profile.tests]
    return False if False in answers else None if None in answers else True


def _activation_test_passes(test: Element, defined: dict[str, str]) -> bool | None:
    name, wanted = text_in(test, "name"), text_in(test, "value")
    value = defined.get(name.lstrip("!"))
    is_the_runners = name.lstrip("!").startswith(("env.", "os.", "java.", "sun."))
    if test.tag != "property" or is_the_runners or has_hole(value or ""):
        return None
    if wanted:
        return (value == wanted.lstrip("!")) != wanted.startswith("!")
    return (value is None) == name.startswith("!")
