"""Write an imported pipeline as a draft spec."""

from collections.abc import Sequence
from typing import Any

from nativeship.adopt.draft import Block, Commented, Draft, Entry, Note, uncommented
from nativeship.adopt.edit import as_typed
from nativeship.adopt.jvm.spellings import bare_name, is_made_up
from nativeship.adopt.layers import arrange
from nativeship.adopt.pipeline.folders import names_a_platform
from nativeship.adopt.pipeline.model import (
    SWITCH,
    Build,
    ImportedTrigger,
    OldPipeline,
    PublishedFile,
    has_key,
)
from nativeship.adopt.pipeline.names import Names
from nativeship.adopt.pipeline.tools.wheels.variants import declared_platforms, explanations
from nativeship.adopt.selectors import selector_for
from nativeship.adopt.starter import Survey
from nativeship.adopt.variants import DraftVariant
from nativeship.core.findings import listing
from nativeship.plan.axes import default_classifier


def imported_draft(old: OldPipeline, survey: Survey) -> Draft:
    draft = survey.empty_draft()
    draft.notes = list(old.notes)
    for build in (each for each in old.builds if each.left_out):
        draft.notes.append(Note(f"`{build.job}` is left out: {build.left_out}", build.place))
    writer = _Writer(old, draft, survey)
    for name, entry in old.packages.items():
        draft.packages[name] = Block(entry | writer.package_keys(name, entry))
    writer.write_variants()
    if any("coordinates" in entry for entry in old.packages.values()):
        # Bindings with a build of their own make wheels, and their notes are about that build.
        draft.notes += [note for each in survey.bindings if not each.build for note in each.notes]
    draft.publish = publish_entry(old)
    draft.jobs = old.jobs
    if not old.triggers:
        draft.notes.append(Note(f"found no publishing in {old.file}: add `publish` when you want it"))
    return draft


def publish_entry(old: OldPipeline) -> Entry:
    """The spec's `publish`, switched off until the old workflow is gone."""
    triggers: Entry = {mode: _trigger(trigger, old.file) for mode, trigger in old.triggers.items()}
    return triggers | ({"registries": Block(old.registries)} if old.registries else {})


class _Writer:
    """The writer of variants and packages. It works on copies, so the pipeline still says what was read."""

    def __init__(self, old: OldPipeline, draft: Draft, survey: Survey) -> None:
        self.old, self.draft, self.names = old, draft, Names()
        self.variants = {
            build: DraftVariant(build.variant.axes, dict(build.variant.settings))
            for build in old.builds
            if not build.left_out
        }
        self.published = [variant for build, variant in self.variants.items() if build.published]
        self.classifiers: dict[DraftVariant, str] = {}
        for variant in self.variants.values():
            _add_what_was_found(variant.settings, survey.build or {})

    def package_keys(self, name: str, entry: Entry) -> Entry:
        """The keys that say which variants a package holds, where, and under which names."""
        files = [file for file in self.old.files if file.package == name]
        if has_key(entry, "main"):
            return self._jar_keys(name, files)
        keys: Entry = {}
        members = self._members(files)
        fitting = [each for each in self.published if not has_key(entry, "min-sdk") or "api" in each.axes]
        if members and len(members) < len(fitting):
            keys["variants"] = self._selector(members)
        named = {each: file.name for file in files for each in self._members([file])}
        if named and all(named.values()):
            keys["file"] = self.names.template(named, "file")
        elif has_key(entry, "file"):
            self.draft.notes.append(Note(f"cannot tell the old file names of `{name}`: set them with `file`"))
        return keys

    def _jar_keys(self, name: str, files: Sequence[PublishedFile]) -> Entry:
        keys: Entry = {}
        folders = {
            self.variants[b]: at for file in files for b, at in file.members.items() if b in self.variants
        }
        if unknown := [variant for variant, folder in folders.items() if folder is None]:
            named = listing(f"`{each.id}`" for each in unknown)
            self.draft.notes.append(Note(f"cannot tell where `{name}` held {named}: check its `path`"))
        if len(unknown) < len(folders):
            paths = {each: f"native/{each.id}" if at is None else at for each, at in folders.items()}
            keys["path"] = self.names.template(paths, "folder") or "."
        keys |= self._library_name(files)
        if artifacts := {
            each: file.artifact for file in files if file.artifact for each in self._members([file])
        }:
            group = self.old.packages[name]["coordinates"].partition(":")[0]
            keys |= {"coordinates": f"{group}:{self.names.template(artifacts, 'artifact')}", "classifier": ""}
            is_partial = len(artifacts) < len(self.published)
            return keys | ({"variants": self._selector(list(artifacts))} if is_partial else {})
        attached = [file for file in files if file.classifier]
        if any(file.has_classes for file in attached):
            keys["classes"] = True
        if in_main := self._members([file for file in files if not file.classifier]):
            keys["main"] = self._selector(in_main)
        for file in attached if "classifier" not in self.old.packages[name] else ():
            self.classifiers |= dict.fromkeys(self._members([file]), file.classifier)
        if len(members := self._members(attached)) < len(self.published):
            keys["variants"] = (
                self._selector(members) if members else Commented([], "No jars with classifiers.")
            )
        return keys

    def _library_name(self, files: Sequence[PublishedFile]) -> Entry:
        """`library-name`, unless the libraries are likely to be built under the names that they had."""
        had = {
            self.variants[b]: file.library_files.get(b, "")
            for file in files
            for b in file.members
            if b in self.variants
        }
        names = {variant: bare_name(file, variant.axes["os"]) for variant, file in had.items()}
        built = {variant: uncommented(variant.settings.get("libraries")) for variant in had}
        is_renamed = any(
            name != built[each] if isinstance(built[each], str) else is_made_up(had[each])
            for each, name in names.items()
            if name
        )
        needs_it = is_renamed or any(map(names_a_platform, had.values()))
        names |= {
            each: built[each] for each, name in names.items() if not name and isinstance(built[each], str)
        }
        return {"library-name": self.names.template(names, "library")} if needs_it else {}

    def _members(self, files: Sequence[PublishedFile]) -> list[DraftVariant]:
        builds = dict.fromkeys(build for file in files for build in file.members)
        return [self.variants[build] for build in builds if build in self.variants]

    def _selector(self, members: Sequence[DraftVariant]) -> Any:
        return selector_for({each.id for each in members}, [each.axes_with_id for each in self.published])

    def write_variants(self) -> None:
        if any(name != default_classifier(variant.id) for variant, name in self.classifiers.items()):
            for variant, template in self.names.templates(self.classifiers, "classifier").items():
                variant.settings["classifier"] = template
        self._use_names_in_defines()
        for build, variant in self.variants.items():
            if not build.published:
                variant.settings["publish"] = False
                self.draft.notes.append(_not_published(build))
        arrange(list(self.variants.values()), self.draft)
        self.draft.names = self.names.entries
        self.draft.platforms |= declared_platforms(self.variants.values())
        self.draft.comments |= explanations(self.variants.values())

    def _use_names_in_defines(self) -> None:
        """A define such as `OS_NAME`, which follows an axis, is written once with a placeholder."""
        having = [each for each in self.variants.values() if "defines" in each.settings]
        for name in {name for variant in having for name in variant.settings["defines"]}:
            values = {
                each: each.settings["defines"][name] for each in having if name in each.settings["defines"]
            }
            if len(set(values.values())) > 1 and (placeholder := self.names.placeholder_for(values)):
                for variant in values:
                    variant.settings["defines"] = {**variant.settings["defines"], name: placeholder}


def _add_what_was_found(settings: Entry, found: Entry) -> None:
    """A script may rename what it builds, so `libraries` is only for builds that nativeship drives."""
    is_as_found = all(settings.get(key) == found.get(key) for key in ("system", "source"))
    if "libraries" in found and is_as_found and not settings.get("files"):
        settings["libraries"] = found["libraries"]
    elif "source" in found and settings.get("files"):
        settings["source"] = found["source"]


def _not_published(build: Build) -> Note:
    return Note(f"no published file holds what `{build.job}` builds, so it has `publish: false`", build.place)


def _trigger(trigger: ImportedTrigger, old_file: str) -> Entry:
    lists = {"branch": trigger.branches, "tags": trigger.tags, "to": trigger.registries}
    entry = Block(as_typed({key: values for key, values in lists.items() if values}))
    entry |= {
        key: value
        for key, value in (("manual", trigger.manual), ("environment", trigger.environment))
        if value
    }
    entry["if"] = Commented(SWITCH, f"Delete this line in the commit that deletes {old_file}.")
    return entry
