"""The `init` command."""

import os
import shlex
from collections.abc import Iterable
from pathlib import Path

import click

from nativeship.adopt.first_spec import first_draft
from nativeship.adopt.pipeline.compare import compare
from nativeship.adopt.spec_yaml import spec_text
from nativeship.adopt.tool_source import public_requirement, save_wheel, vendored_wheel
from nativeship.cli.compare import comparison_text, workflow_option
from nativeship.cli.generate import print_changes
from nativeship.cli.options import directory_option
from nativeship.cli.report import say
from nativeship.core.files import write_atomically
from nativeship.core.findings import Failure, Place
from nativeship.core.git import git
from nativeship.core.layout import SPEC_FILE
from nativeship.core.tables import text_table
from nativeship.facts.registries import Registry
from nativeship.model.plan import Plan
from nativeship.plan.generated import descriptors_dir
from nativeship.plan.make import load_plan
from nativeship.render.schema import SCHEMA_FILE
from nativeship.render.tree import generate

_HEADING = """yaml-language-server: $schema={schema}
After an edit, run `nativeship generate`. `nativeship plan` shows what this yields."""


@click.command("init")
@directory_option
@click.option("--fresh", is_flag=True, help="Ignore the repository's workflows.")
@workflow_option
def command(fresh: bool, workflow: str) -> None:
    """Write a first matrix.yaml from what the repository holds.

    Imports the hand-written release workflow, if there is one, and leaves it untouched. Otherwise it
    offers what the build files and bindings call for. It then generates the workflow and descriptors.
    If CI could not install this nativeship, its wheel is saved in the repository.
    """
    root = Path.cwd()
    if os.path.lexists(root / SPEC_FILE):
        advice = "edit it, or use `nativeship add`; to start again, delete it first"
        raise Failure.of("foreign-file", f"there is already a {SPEC_FILE}", Place(SPEC_FILE), help=advice)
    requirement = public_requirement()
    draft, old = first_draft(root, imports=not fresh, workflow=workflow)
    draft.tool = requirement or vendored_wheel(root)
    draft.comments["tool"] = "How CI runners get nativeship."
    text = spec_text(draft, _HEADING.format(schema=f"{descriptors_dir(root)}/{SCHEMA_FILE}"))
    if not requirement and not (root / draft.tool).exists():
        save_wheel(root / draft.tool)
        say(f"created {draft.tool}")
    write_atomically(root / SPEC_FILE, text)
    say(f"created {SPEC_FILE}")
    try:
        plan = load_plan(root)
        print_changes(changes := generate(plan.spec, root))
        if old.builds:
            say("\n" + comparison_text(old.file, compare(old, plan)))
    finally:
        if draft.notes:
            say(f"\nTo review, as listed at the end of {SPEC_FILE}:")
            say("\n".join(f"  {note}" for note in draft.notes))
    vendored = [] if requirement else [draft.tool]
    _print_next_steps(plan, root, [*vendored, *(change.path for change in changes)])


def _print_next_steps(plan: Plan, root: Path, written: Iterable[str]) -> None:
    rows = [
        (publication.environment, f"{mode}s to {registry.name}", _what_it_needs(registry, mode))
        for mode, publication in plan.publications.items()
        for registry in publication.registries
    ]
    if rows:
        say("\nBefore CI can publish, it needs these under the repository's Settings > Environments:\n")
        say(text_table(("Environment", "For", "Secrets"), rows))
    say("\nNext:\n  nativeship plan    see what it yields\n  nativeship ship    build it, into dist/local/")
    if git(root, "rev-parse", "--git-dir") and not git(root, "check-ignore", "dist/build"):
        say("  Add /dist/ to .gitignore.")
    if ignored := git(root, "check-ignore", "--", *written):
        say(f"  CI needs files that git ignores: git add --force {shlex.join(ignored.splitlines())}")


def _what_it_needs(registry: Registry, mode: str) -> str:
    if "id-token" in registry.permissions:
        return f"none with a trusted publisher, else {registry.credentials[1]}"
    return ", ".join(registry.secrets(mode)) or "none"
