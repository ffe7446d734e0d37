"""The draft that `init` writes: an imported pipeline, or else what the repository's files call for."""

from contextlib import suppress
from pathlib import Path

from nativeship.adopt.draft import Commented, Draft, merged
from nativeship.adopt.pipeline.model import OldPipeline
from nativeship.adopt.pipeline.read import read_pipeline
from nativeship.adopt.pipeline.spec import imported_draft, publish_entry
from nativeship.adopt.pipeline.tools.wheels.packages import survey_of_wheels
from nativeship.adopt.repository import Repository
from nativeship.adopt.selectors import selector_for
from nativeship.adopt.spec_yaml import spec_text
from nativeship.adopt.starter import starter_draft, survey
from nativeship.core.findings import Failure
from nativeship.core.layout import SPEC_FILE
from nativeship.core.yamlfile import parse_yaml
from nativeship.model.version import UNRESOLVED
from nativeship.plan.groups import suggested_grouping
from nativeship.plan.make import make_plan
from nativeship.spec.load import read_spec


def first_draft(root: Path, imports: bool, workflow: str = "") -> tuple[Draft, OldPipeline]:
    found = survey(Repository(root))
    old = read_pipeline(found, workflow) if imports else OldPipeline()
    if old.builds:
        draft = imported_draft(old, survey_of_wheels(old.builds, found))
    else:
        draft = starter_draft(found)
        draft.notes += old.notes
        if old.file:
            draft.publish = publish_entry(old)
            draft.comments.pop("publish", None)
    draft.notes = merged(draft.notes)
    _add_grouping(draft)

    return draft, old


def _add_grouping(draft: Draft) -> None:
    """Let variants share CI jobs where that saves compiles. Errors are reported once the spec is written."""
    with suppress(Failure):
        plan = make_plan(read_spec(parse_yaml(spec_text(draft, "").encode(), SPEC_FILE)), UNRESOLVED)
        if grouping := suggested_grouping(plan.variants):
            comment = "Variants with one value share a CI job and a compiler cache."
            draft.build["group"] = Commented(grouping.template, comment)
            for backend in grouping.except_backends:
                draft.backends.setdefault(backend, {})["group"] = None
            # A project's own script expects a workspace that no other build has used.
            if alone := {each.id for each in plan.variants if each.settings.command}:
                match = selector_for(alone, [each.axes for each in plan.variants])
                draft.overrides.append({"match": match, "group": None})
