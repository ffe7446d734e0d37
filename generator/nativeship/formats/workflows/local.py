"""What `uses` names in the same repository: a composite action or a reusable workflow."""

from nativeship.core.yamlfile import Node, Table
from nativeship.formats.paths import Glob, glob_of, relative_to
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.nodes import table_at, text_at

# `$/` needs no checkout: https://github.blog/changelog/2026-07-30-reference-same-repository-actions-with-self-repository-syntax/
IN_THIS_REPOSITORY = ("./", "$/")


def called_file(job: dict[str, Node]) -> str | None:
    uses = text_at(job, "uses")
    return uses.strip()[2:] if uses and uses.startswith(IN_THIS_REPOSITORY) else None


def composite_action(uses: str, checkout: Glob, sources: Sources) -> tuple[str, Table] | None:
    """Its file and definition, if `uses` names one. The repository lies at `checkout`."""
    folder = relative_to(checkout if uses[0] == "." else (), glob_of(f".{uses[1:]}"))
    file = sources.file((*folder, "action.yml")) or sources.file((*folder, "action.yaml"))
    definition = sources.yaml(file) if file else None
    is_composite = table_at(definition, "runs").get("using") == "composite"
    return (file, definition) if file and definition and is_composite else None
