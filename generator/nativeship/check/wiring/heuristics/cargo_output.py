"""Where Cargo writes libraries, and what it names them."""

from contextlib import suppress
from functools import cache

from nativeship.core.findings import nearest
from nativeship.facts.libraries import split_library_name
from nativeship.formats.holes import is_literal
from nativeship.formats.paths import ANYTHING, Glob, covers, glob_of, is_known, select, upwards_from
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.model import CargoCommand, Copy, Effect


def corrected_library_name(file: str, sources: Sources) -> str | None:
    """The name of the library that Cargo makes, if `file` is close to it but not the same."""
    stem, suffix = split_library_name(file)
    if suffix not in (".so", ".dylib", ".dll") or not is_literal(stem):
        return None
    prefix = "" if suffix == ".dll" else "lib"
    made = [f"{prefix}{name}{suffix}" for name in _library_names(sources)]
    right = None if file in made else nearest(file, made, 0.75)
    return None if right and _is_another_crate(stem.removeprefix(prefix), sources) else right


@cache
def _library_names(sources: Sources) -> list[str]:
    """https://doc.rust-lang.org/cargo/reference/cargo-targets.html#the-name-field"""
    import tomllib

    names = []
    for text in (each for each in _manifests(sources) if "dylib" in each):
        with suppress(tomllib.TOMLDecodeError, KeyError, TypeError, AttributeError):
            manifest = tomllib.loads(text)
            targets = [manifest.get("lib", {}), *manifest.get("example", ())]
            names += [(each.get("name") or manifest["package"]["name"]).replace("-", "_") for each in targets]
    return names


def _is_another_crate(name: str, sources: Sources) -> bool:
    """Whether a crate has that name whose manifest lists no shared library."""
    others = (each.replace("-", "_") for each in _manifests(sources) if "dylib" not in each)
    return any(f'name = "{name}"' in each for each in others)


def _manifests(sources: Sources) -> list[str]:
    return [sources.searchable_text(each) for each in sources.all_names if each.endswith("Cargo.toml")]


def workspace_of(folder: Glob, sources: Sources) -> Glob | None:
    """The folder that gets the `target` of a build in `folder`. None if the manifests do not show it.

    https://doc.rust-lang.org/cargo/reference/workspaces.html#the-members-and-exclude-fields
    """
    import tomllib

    files = {each: file for each in upwards_from(folder) if (file := sources.file((*each, "Cargo.toml")))}
    if not files or not sources.locate(folder) or sources.submodule_at((*folder, "Cargo.toml")):
        return None
    crate = next(iter(files))
    with suppress(tomllib.TOMLDecodeError, TypeError, AttributeError):
        for parent, file in files.items():
            manifest = tomllib.loads(sources.text(file))
            if "workspace" in manifest.get("package", {}):
                return None
            excluded = (glob_of(each, parent) for each in manifest.get("workspace", {}).get("exclude", ()))
            if "workspace" in manifest and not any(covers(each, crate) for each in excluded):
                return parent
        return crate
    return None


def output_folder(path: Glob) -> Glob:
    """The part of a path below `target` that names the triple, if any, and the profile. Or else empty."""
    rest = path[path.index("target") + 1 :] if "target" in path and is_known(path) else ()
    ends = (index for index, part in enumerate(rest[:2], 1) if part in ("debug", "release"))
    return () if ANYTHING in rest[:1] else rest[: next(ends, 0)]


def cargo_builds_before(reader: Effect) -> list[CargoCommand]:
    """The Cargo builds before a step, or none if anything else may have written to `target`."""
    programs = reader.earlier_programs
    builds = [each for each in programs if isinstance(each, CargoCommand) and each.output]
    is_downloaded = any(job.uploads_something for job in reader.job.upstream)
    return [] if is_copied_to_target(reader) or is_downloaded or len(builds) < len(programs) else builds


def is_copied_to_target(reader: Effect) -> bool:
    """Whether an earlier copy puts files among Cargo's own."""
    return any(isinstance(each, Copy) and "target" in each.target for each in reader.earlier)


def reads_output(path: Glob, output: Glob) -> bool:
    return not is_known(output) or (
        "target" in path and bool(select(path[path.index("target") + 1 :], (*output, ANYTHING)))
    )


def has_build_config(build: CargoCommand, sources: Sources) -> bool:
    """Whether a Cargo configuration file has a `[build]` table, which can move the output."""
    folders = upwards_from(build.folder)
    files = (sources.file((*each, ".cargo", name)) for each in folders for name in ("config", "config.toml"))
    return any("[build]" in sources.text(file) for file in files if file)
