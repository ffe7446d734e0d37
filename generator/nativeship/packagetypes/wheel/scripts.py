"""Put a variant's programs on the PATH of the environment that a wheel is installed in."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from nativeship.core.findings import Failure, listing
from nativeship.core.yamlfile import places_of
from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, made
from nativeship.package.materials import Materials
from nativeship.packagetypes.python.keys import Wheel
from nativeship.packagetypes.python.names import has_loader, wheel_name
from nativeship.packagetypes.wheel.dist_info import dist_info
from nativeship.render.templating import render_template

_CONSOLE_SCRIPTS = "[console_scripts]\n"


def with_scripts(entries: Sequence[Entry], file: PackageFile, materials: Materials) -> list[Entry]:
    """Programs that ship alone go into `bin/`. Others stay beside their files, and get a launcher."""
    if not (programs := _programs(file, materials)):
        return list(entries)
    info, paths = dist_info(file, materials.plan.version), set(programs.values())
    if len(programs) == len(list(materials.natives(file.members))) and not has_loader(file):
        folder = f"{info.removesuffix('.dist-info')}.data/scripts"
        return [
            each._replace(path=f"{folder}/{PurePosixPath(each.path).name}", executable=True)
            if each.path in paths
            else each
            for each in entries
        ]
    module, points = f"_{wheel_name(file.distribution)}_programs", f"{info}/entry_points.txt"
    lines = "".join(f"{name} = {module}:program_{number}\n" for number, name in enumerate(programs))
    own = next((each.read().decode().replace("\r\n", "\n") for each in entries if each.path == points), "")
    before, _, after = own.partition(_CONSOLE_SCRIPTS)
    return [
        *(each for each in entries if each.path != points),
        made(points, f"{before}\n{_CONSOLE_SCRIPTS}{lines}{after}".lstrip()),
        made(f"{module}.py", render_template("wheel/programs.py.j2", paths=map(repr, programs.values()))),
    ]


def _programs(file: PackageFile, materials: Materials) -> dict[str, str]:
    """The path in the wheel of each program that `scripts` names, by its command."""
    assert isinstance(file.package, Wheel)
    if not file.package.scripts:
        return {}
    candidates = [
        (PurePosixPath(built.path).name.removesuffix(".exe"), member.path_of(built.path, library=False))
        for member in file.members
        for built in materials.built_files(member)
        if not built.library
    ]
    programs: dict[str, str] = {}
    for pattern in file.package.scripts:
        if not (found := [each for each in candidates if fnmatchcase(each[0], pattern)]):
            message = f"`scripts`: {listing(each.id for each in file.variants)} yields no program `{pattern}`"
            raise Failure.of(
                "missing-source", message, *places_of(pattern), help="name the program under `files`"
            )
        for name, path in found:
            if programs.setdefault(name, path) != path:
                message = f"`scripts`: {file.name} has several programs named {name}"
                advice = (
                    "ship one variant in each wheel: narrow `variants`, or add a `channel` or `variant-label`"
                )
                raise Failure.of("duplicate-path", message, *places_of(pattern), help=advice)
    return programs
