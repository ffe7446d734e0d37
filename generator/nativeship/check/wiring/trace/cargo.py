"""Which downloads `cargo publish` puts into a crate."""

from nativeship.check.wiring.trace.files import RunnerFiles, TrackedFile
from nativeship.formats.paths import ANYTHING, glob_of
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import CargoCommand


def packed_by_cargo(command: CargoCommand, workspace: RunnerFiles, sources: Sources) -> list[TrackedFile]:
    """The downloaded files that `include` lists. Without it git's ignore rules decide, which are not read.

    https://doc.rust-lang.org/cargo/reference/manifest.html#the-exclude-and-include-fields
    """
    file = sources.file(command.leg.in_repository((*command.folder, "Cargo.toml")))
    if not file or not any(each.download for each in workspace.files):
        return []
    import tomllib

    try:
        patterns = tomllib.loads(sources.text(file))["package"]["include"]
    except (tomllib.TOMLDecodeError, KeyError, TypeError):
        return []
    globs = [
        glob_of(each.lstrip("/") if "/" in each[:-1] else f"{ANYTHING}/{each}", command.folder)
        for each in map(str, patterns if isinstance(patterns, list) else ())
        if not each.startswith("!")
    ]
    return [each for glob in globs for each, _ in workspace.take(glob) if each.download and not each.anywhere]
