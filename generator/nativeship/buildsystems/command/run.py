"""Build a variant with the spec's own `command`."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from nativeship.buildsystems.command.cibuildwheel import cibuildwheel_environment
from nativeship.buildsystems.flags import command_line, compile_flags, link_flags
from nativeship.buildsystems.paths import path_map_flags
from nativeship.buildsystems.selection import declared_libraries, further_files
from nativeship.core.findings import Finding, listing
from nativeship.core.yamlfile import places_of
from nativeship.formats.binaries import read_binaries
from nativeship.formats.python.project import PythonProject
from nativeship.model.build_system import BuildResult
from nativeship.model.pythons import pythons_of
from nativeship.model.variant import Variant
from nativeship.workspace.host_programs import add_to_build_path
from nativeship.workspace.interpreters import host_uv
from nativeship.workspace.outputs import Output, by_soname, distinct, output_of
from nativeship.workspace.workspace import Configured, Workspace


def build(workspace: Workspace) -> BuildResult:
    variant, settings = workspace.variant, workspace.variant.settings
    # Scripts often use the variable without `eval`, where a quoted flag would fall apart.
    maps = [flag for flag in path_map_flags(workspace) if shlex.quote(flag) == flag]
    cflags = [*compile_flags(variant, "C"), *([] if variant.toolchain.is_msvc_like else maps)]
    flags = {"NATIVESHIP_CFLAGS": cflags, "NATIVESHIP_LDFLAGS": link_flags(variant)}
    workspace.environment |= {
        name: command_line(variant, map(workspace.expand, each), workspace.variables)
        for name, each in flags.items()
    }
    if pythons_of(variant):
        project = PythonProject(workspace.root, workspace.expand(settings.source))
        workspace.environment = cibuildwheel_environment(variant, project) | workspace.environment
        add_to_build_path(workspace, "uv", host_uv())
    workspace.out.mkdir(parents=True, exist_ok=True)
    command = workspace.expand_command(settings.command)
    workspace.before_compiling(Configured())
    workspace.run("command", command, places=places_of(settings.command[0]))
    warnings = []
    if settings.inputs and not workspace.tracer:
        message = f"{variant.id}: what the command read could not be checked against `inputs`"
        advice = "build it once on Linux with strace installed, or remove `inputs`"
        warnings.append(
            Finding("inputs-unchecked", message, places_of(settings.inputs[0]), advice, "warning")
        )
    outputs = [] if pythons_of(variant) else _outputs(workspace)
    return BuildResult(
        outputs=outputs,
        wheels=sorted(workspace.out.rglob("*.whl")) if pythons_of(variant) else (),
        compiler=workspace.environment.get("CC", "cc"),
        warnings=[*warnings, *_unfound_siblings(variant, outputs)],
    )


def _outputs(workspace: Workspace) -> list[Output]:
    """Everything that the command left in `{out}`, and the `files`."""
    paths = sorted(path for path in workspace.out.rglob("*") if path.is_file())
    outputs = [output_of(path, path.relative_to(workspace.out).as_posix()) for path in paths]
    outputs += further_files(workspace)
    if workspace.variant.platform.is_declared:
        # Its binaries may have a format that nativeship cannot read, so their names decide.
        pattern = workspace.variant.platform.facts.library_file("*")
        outputs = [
            each._replace(is_library=each.is_library or each.source.match(pattern)) for each in outputs
        ]
    libraries = {output.name: output for output in outputs if output.is_library}
    declared = declared_libraries(
        workspace, libraries, lambda _: None if libraries else "the command must leave it in `{out}`"
    )
    outputs = [each._replace(is_public=each.is_public or each.name in declared) for each in outputs]
    asked_for = {name for output in outputs for name in (*output.needed, PurePosixPath(output.name).name)}
    # Programs ask for libx.so.1.2.3 as libx.so.1. If the command also left libx.so, they may load that.
    names = Counter(each.soname for each in outputs)
    lone = (each for each in outputs if names[each.soname] == 1)
    versioned = (each for each in lone if PurePosixPath(each.name).name.startswith(f"{each.soname}."))
    asked_for |= {each.soname for each in versioned if each.name not in workspace.variant.settings.libraries}
    return distinct(workspace, (by_soname(each) if _is_alias(each, asked_for) else each for each in outputs))


def _is_alias(output: Output, asked_for: set[str]) -> bool:
    """Whether it is one of the names of a versioned library whose SONAME is in use."""

    def stem(name: str) -> str:
        return PurePosixPath(name).name.partition(".")[0]

    return output.soname in asked_for and stem(output.soname) == stem(output.name)


def _unfound_siblings(variant: Variant, outputs: Sequence[Output]) -> Iterator[Finding]:
    """CMake builds get `$ORIGIN` from us. A `command` has to ask for it."""
    shipped = {Path(output.name).name for output in outputs}
    for output in outputs if variant.platform.own_folder == "$ORIGIN" else ():
        siblings = [name for name in output.needed if name in shipped]
        if siblings and not read_binaries(output.source)[0].rpaths:
            message = (
                f"{variant.id}: {output.name} needs {listing(siblings)}, and does not look beside itself"
            )
            advice = "link it with `-Wl,-rpath,$ORIGIN`; without that, only a `loader` can load it"
            yield Finding("no-rpath", message, places_of(variant.settings.command[0]), advice, "warning")
