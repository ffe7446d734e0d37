"""When a pipeline publishes, and to which registries."""

import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import urlsplit

from nativeship.adopt.draft import Entry, Note
from nativeship.adopt.pipeline.model import ImportedTrigger
from nativeship.adopt.pipeline.roles import Roles
from nativeship.adopt.repository import Repository
from nativeship.check.wiring.naming import has_word
from nativeship.check.wiring.trace.flow import Flow, PublishingStep
from nativeship.core.findings import listing
from nativeship.facts.load import load
from nativeship.formats import gradle
from nativeship.formats.holes import HOLE, has_hole
from nativeship.formats.workflows.evaluate import decide, interpolate
from nativeship.formats.workflows.expressions import Expression, Reference, references_in
from nativeship.formats.workflows.model import Step
from nativeship.formats.workflows.nodes import listed_texts, table_at, text_at
from nativeship.formats.workflows.occasions import Occasion, assume, on_occasion
from nativeship.model.publication import Mode

_URL = re.compile(r"https://[\w.-]+(?::\d+)?[\w./~-]*")
_STEP_REPOSITORY = re.compile(
    rf"(?i)(?:repository[-_]url|publish-url|deploymentRepository)\b.{{0,60}}?({_URL.pattern})"
)
_GRADLE_FILES = ("build.gradle", "build.gradle.kts", "gradle.properties")
_ACTION = Reference(("github", "event", "action"))
_TAG_TEST = re.compile(
    r"(!?)\s*contains\(\s*github\.ref(?:_name)?\s*,\s*'(rc|dev|alpha|beta|pre|test|-[\w.-]*)'"
)
_COVERED = re.compile(
    r"inputs\b|github\.(repository|event\.(inputs|repository|action)|ref)|needs\..*\.result"
)


class Publishing:
    """A pipeline's publishing, as `triggers`. `registries` has those that are not built in."""

    def __init__(self, repository: Repository, notes: list[Note]) -> None:
        self.repository, self.notes = repository, notes
        self.triggers: dict[Mode, ImportedTrigger] = {}
        self.registries: dict[str, Entry] = {}

    def add(self, roles: Roles) -> None:
        for shipment in roles.shipments:
            self._add(roles.flow, shipment)

    def _add(self, flow: Flow, shipment: PublishingStep) -> None:
        step = shipment.effect.step
        if not (registry := self._registry(shipment)):
            message = f"cannot tell where `{shipment.job.id}` publishes: add the registry under `publish`"
            self.notes.append(Note(message, step.place))
            return
        conditions = _conditions(flow, step)
        occasions = sorted(conditions)
        wanted, unwanted = _words_in_tag(step)
        used = {str(reference) for each in conditions.values() for reference in references_in(each)}
        unknowns = sorted(each for each in used if not _COVERED.match(each))
        is_on_request = bool(occasions) and all(each.event == "workflow_dispatch" for each in occasions)
        is_selective = is_on_request or wanted or "github.event.release.prerelease" in unknowns
        has_others = any(each.effect.step.place != step.place for each in flow.publishers)
        if registry == "testpypi" and is_selective and has_others:
            message = "this trial upload, which only some runs made, is not carried over"
            self.notes.append(Note(message, step.place))
            return
        if unknowns:
            named = listing(f"`{each}`" for each in unknowns)
            self.notes.append(
                Note(f"publishing also depended on {named}, which is not carried over", step.place)
            )
        for mode in _modes(shipment, occasions, is_doubtful=bool(unknowns) or registry == "pypi"):
            if mode not in self.triggers:
                self.triggers[mode] = self._trigger(mode, flow, shipment, occasions)
            trigger = self.triggers[mode]
            if mode == "release" and not trigger.registries:
                trigger.tags += (f"!*{word}*" for word in unwanted)
            elif mode == "release" and any(f"!*{word}*" not in trigger.tags for word in unwanted):
                self.notes.append(Note(f"this now also publishes tags with {listing(unwanted)}", step.place))
            trigger.registries += [registry] * (registry not in trigger.registries)
            self._set_environment(trigger, shipment, registry)

    def _set_environment(self, trigger: ImportedTrigger, shipment: PublishingStep, registry: str) -> None:
        """One job now publishes everywhere. PyPI's environment wins, since its trusted publisher names it."""
        names = [trigger.environment, _environment(shipment)]
        chosen, *others = dict.fromkeys(filter(None, names[::-1] if registry == "pypi" else names)) or [""]
        trigger.environment = chosen
        for other in others:
            message = (
                f"`{chosen}` also replaces the environment `{other}`: move its secrets or trusted publisher"
            )
            self.notes.append(Note(message, shipment.job.place))

    def _trigger(
        self, mode: Mode, flow: Flow, shipment: PublishingStep, occasions: Sequence[Occasion]
    ) -> ImportedTrigger:
        place = shipment.effect.step.place
        trigger = ImportedTrigger(place)
        push = table_at(flow.pipeline.workflow.triggers.get("push"))
        automatic = [each for each in occasions if each.event != "workflow_dispatch"]
        events = {each.event for each in automatic if each.is_release == (mode == "release")}
        trigger.manual = not automatic or events == {"schedule"}
        if mode == "release":
            # The workflow may also run for tags on which this step does not.
            refs = {
                each.ref.removeprefix("refs/tags/").removesuffix(HOLE)
                for each in occasions
                if each.is_release
            }
            written = list(map(str, listed_texts(push.get("tags"))))
            allowed = [each for each in written if each[0] == "!" or each.startswith(tuple(refs))]
            trigger.tags = allowed or written or [self.repository.release_tags]
        else:
            refs = {each.ref.removeprefix("refs/heads/") for each in occasions}
            written = [str(each) for each in listed_texts(push.get("branches")) if each in refs]
            trigger.branches = written or [self.repository.main_branch]
        if "push" not in events and automatic:
            old = listing(f"`{each}`" for each in sorted(events or {each.event for each in automatic}))
            new = "a dispatch" if trigger.manual else f"a push of {listing(trigger.tags or trigger.branches)}"
            self.notes.append(Note(f"a {mode} was published on {old}; it now is on {new}", place))
        elif trigger.manual and mode == "release" and not push.get("tags"):
            self.notes.append(Note(f"dispatch a release from a tag like `{trigger.tags[0]}`", place))
        return trigger

    def _registry(self, shipment: PublishingStep) -> str:
        """The first that is named by the step, by the build files that it runs, or by its job."""
        if shipment.channel == "GitHub Releases":
            return "github"
        kind = "pypi" if shipment.channel == "PyPI" else "maven"
        signs: Mapping[str, str] = load("importing")["registry-signs"][kind]
        for text in _in_step(shipment.effect.step) if kind == "pypi" else self._maven_texts(shipment):
            if known := [name for name, sign in signs.items() if re.search(sign, text, re.IGNORECASE)]:
                return known[0]
            if _URL.fullmatch(text):
                name = re.sub(r"\W+", "-", urlsplit(text).hostname or "")
                self.registries[name] = {"type": kind, "url": text}
                return name
        return "pypi" if kind == "pypi" else ""

    def _maven_texts(self, shipment: PublishingStep) -> Iterator[str]:
        step = shipment.effect.step
        yield from _in_step(step)
        for module in shipment.run.builds if shipment.run else ():
            for section, _ in reversed(module.sections):
                yield from (each.text or "" for each in section.iterfind("build/plugins/plugin/artifactId"))
                yield from (
                    (each.text or "").strip() for each in section.iterfind("distributionManagement/*/url")
                )
        yield from table_at(step.table.get("env"))
        yield from (use.text("server-id") for use in step.leg.actions)
        for file in () if shipment.run else self.repository.files_named(*_GRADLE_FILES):
            # `mavenCentral()` says where dependencies come from.
            text = (self.repository.root / file).read_text("utf-8", "replace").replace("mavenCentral()", "")
            yield from filter(_URL.fullmatch, gradle.publishing_urls(file, text))
            yield text
        yield from (str(pom.remote_parent or "") for pom in shipment.poms)


def _in_step(step: Step) -> Iterator[str]:
    """The addresses that a step gives for its registry, and then all that it says."""
    given = {
        **step.env,
        **{
            name: interpolate(str(value), step.scope)
            for name, value in table_at(step.table.get("with")).items()
        },
    }
    lines = [interpolate(text_at(step.table, "run") or "", step.scope)]
    lines += (f"{name} {value}" for name, value in given.items() if "repository" in name.lower())
    yield from _STEP_REPOSITORY.findall("\n".join(lines))
    yield from lines


def _words_in_tag(step: Step) -> tuple[list[str], list[str]]:
    """The words that a step's conditions want in the tag, such as `rc`, and those that they refuse."""
    tables = (step.table, *(job.table for job in step.leg.job.callers))
    found = [each for table in tables for each in _TAG_TEST.findall(text_at(table, "if") or "")]
    return [word for negated, word in found if not negated], [word for negated, word in found if negated]


def _conditions(flow: Flow, step: Step) -> dict[Occasion, Expression]:
    """The occasions on which a step may run, each with what is still open of its conditions."""
    found = {}
    for occasion in flow.schedule.of_step(step):
        rest = on_occasion(occasion, flow.schedule.conditions(step))
        # Of the events that publish, only `release` has an action.
        rest = rest if occasion.event == "release" else assume(rest, _ACTION, None)
        if decide(rest) is not False:
            found[occasion] = rest
    return found


def _modes(shipment: PublishingStep, occasions: Sequence[Occasion], is_doubtful: bool) -> list[Mode]:
    """A step that only seems to run on every push is most likely a release behind a condition."""
    is_named_so = has_word(f"{shipment.job.title} {shipment.job.workflow.name}", "snapshots")
    only_releases = all(each.is_release for each in occasions)
    if "snapshot" in shipment.stages and (only_releases or (is_doubtful and not is_named_so)):
        return ["release"]
    return sorted(shipment.stages, reverse=True)


def _environment(shipment: PublishingStep) -> str:
    table = shipment.job.table
    written = text_at(table, "environment") or text_at(table_at(table.get("environment")), "name") or ""
    name = interpolate(written, shipment.effect.step.scope)
    return "" if has_hole(name) else str(name)
