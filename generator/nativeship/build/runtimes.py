"""The compiler's own shared libraries, which ship with a build that needs them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from nativeship.build.outputs import Output, is_external, output_of
from nativeship.build.toolchains.ndk import ndk_files
from nativeship.build.workspace import Workspace
from nativeship.facts.platforms import architectures

_RUNTIME = re.compile(
    r"lib(c\+\+_shared|c\+\+|c\+\+abi|unwind|omp|gomp)\.so[.\d]*|lib(stdc\+\+|gcc_s_\w+|winpthread|gomp)-\d+\.dll"
)


def with_runtimes(workspace: Workspace, outputs: Sequence[Output], compiler: str) -> list[Output]:
    """One that is not found is left for the audit to report."""
    shipped, seen = list(outputs), {Path(output.name).name for output in outputs}
    for output in shipped:
        for name in output.needed:
            if name not in seen and _RUNTIME.fullmatch(name) and not is_external(workspace, name):
                seen.add(name)
                if path := next(_candidates(workspace, name, compiler), None):
                    shipped.append(output_of(path, Path(output.name).with_name(name).as_posix()))
    return shipped


def _candidates(workspace: Workspace, name: str, compiler: str) -> Iterator[Path]:
    arch = workspace.variant.arch
    if workspace.variant.os == "android":
        yield from ndk_files(workspace, f"sysroot/usr/lib/{architectures()[arch].sysroot_triple}/{name}")
        yield from ndk_files(workspace, f"lib*/clang/*/lib/linux/{'i386' if arch == 'x86' else arch}/{name}")
        return
    # Copied by the shell, since the compiler's files may exist only in its container.
    copy = workspace.work / name
    for path in workspace.output(compiler, f"-print-file-name={name}") or ():
        if path != name and workspace.output("cmake", "-E", "copy", path, str(copy)) is not None:
            yield copy
