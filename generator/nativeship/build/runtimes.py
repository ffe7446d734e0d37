"""The compiler's own shared libraries, which ship with a build that needs them."""

import re
from collections.abc import Sequence
from pathlib import Path

from nativeship.workspace.outputs import Output, is_external, output_of
from nativeship.workspace.workspace import Workspace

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
                if path := next(workspace.variant.toolchain.runtime_files(workspace, name, compiler), None):
                    shipped.append(output_of(path, Path(output.name).with_name(name).as_posix()))
    return shipped
