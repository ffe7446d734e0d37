"""What `uses` names in the same repository: a composite action or a reusable workflow."""

import re

from nativeship.core.yamlfile import Node, Table, Text
from nativeship.formats.paths import Glob, glob_of, relative_to
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.nodes import table_at, text_at

# `$/` needs no checkout: https://github.blog/changelog/2026-07-30-reference-same-repository-actions-with-self-repository-syntax/
IN_THIS_REPOSITORY = ("./", "$/")

_FULL_CALL = r"([\w.-]+/[\w.-]+)/(\.github/workflows/[^@]+)@(?:main|master)"


def shorten_own_call(job: Table, sources: Sources) -> None:
    """Write a call of this repository's default branch by its full name as the local call that it equals."""
    uses = text_at(job, "uses")
    found = re.fullmatch(_FULL_CALL, uses.strip()) if uses else None
    if not (uses and found and sources.file(glob_of(found[2])) and sources.file((".git", "config"))):
        return
    if re.search(rf"(?im)url = .*[:/]{re.escape(found[1])}(\.git)?/?$", sources.text(".git/config")):
        job["uses"] = Text.at(f"./{found[2]}", uses.place)


def called_file(job: dict[str, Node]) -> str | None:
    uses = text_at(job, "uses")
    return uses.strip()[2:] if uses and uses.startswith(IN_THIS_REPOSITORY) else None


def composite_action(uses: str, checkout: Glob, sources: Sources) -> tuple[str, Table] | None:
    """The file and definition of the composite action that `uses` names, if it names one."""
    folder = relative_to(checkout if uses[0] == "." else (), glob_of(f".{uses[1:]}"))
    file = sources.file((*folder, "action.yml")) or sources.file((*folder, "action.yaml"))
    definition = sources.yaml(file) if file else None
    is_composite = table_at(definition, "runs").get("using") == "composite"
    return (file, definition) if file and definition and is_composite else None
