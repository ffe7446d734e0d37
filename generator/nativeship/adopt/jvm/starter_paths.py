"""Make a first spec's jars hold the libraries where the project's own loader looks."""

from collections.abc import Sequence

from nativeship.adopt.draft import Draft, Note
from nativeship.adopt.jvm.loader import Loader
from nativeship.adopt.jvm.spellings import Spellings, bare_name, is_made_up
from nativeship.adopt.pipeline.model import has_key
from nativeship.adopt.pipeline.names import Names
from nativeship.adopt.repository import Repository
from nativeship.adopt.variants import DraftVariant
from nativeship.core.findings import Place


def follow_the_loader(draft: Draft, variants: Sequence[DraftVariant], repository: Repository) -> None:
    """Sets `path` and `library-name`, or adds a note if the code does not show a place for every variant."""
    jars = [entry for entry in draft.packages.values() if isinstance(entry, dict) and has_key(entry, "main")]
    loader, names = Loader(repository), Names()
    if not jars or not loader.file:
        return
    desktop = (each for each in variants if "api" not in each.axes)
    resources = {each: loader.resource(Spellings(each.axes)) for each in desktop}
    found = {variant: each for variant, each in resources.items() if each}
    files = {variant: each.file for variant, each in found.items() if is_made_up(each.file)}
    paths = {(each.folder, variant.axes["os"], files.get(variant)) for variant, each in found.items()}
    if not found or len(paths) < len(resources):
        message = "this code loads the native library: set `path` of each jar to the folder where it looks"
        draft.notes.append(Note(message, Place(loader.file)))
        return
    keys = {
        "path": names.template({variant: each.folder for variant, each in found.items()}, "folder") or "."
    }
    if files:
        bare = {variant: bare_name(each.file, variant.axes["os"]) for variant, each in found.items()}
        keys["library-name"] = names.template(bare, "library")
    for entry in jars:
        entry |= keys
    draft.names |= names.entries
    draft.notes.append(Note("the `path` of each jar follows this code", next(iter(found.values())).place))
