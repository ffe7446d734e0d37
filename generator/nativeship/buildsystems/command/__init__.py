"""The spec's own `command`, in place of a build system that nativeship knows."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from nativeship.model.build_system import BuildResult, BuildSystem, DetectedProject
from nativeship.model.variant import Variant

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace


class CommandBuild(BuildSystem):
    """Any command that leaves the files to ship in `{out}`."""

    name = "command"

    def build(self, workspace: "Workspace") -> BuildResult:
        from nativeship.buildsystems.command.run import build

        return build(workspace)

    def enter(self, workspace: "Workspace") -> None:
        workspace.environment |= workspace.variant.toolchain.environment(workspace)

    def command(self, variant: Variant) -> Sequence[str]:
        return variant.settings.command

    def recognise(self, root: Path, files: Sequence[str]) -> DetectedProject | None:
        from nativeship.buildsystems.command.recognise import recognise

        return recognise(root, files)

    def installs(self, variant: Variant) -> Sequence[str]:
        return ("strace",) if variant.settings.inputs else ()

    def may_be_traced(self, variant: Variant) -> bool:
        """It may call sudo, which fails under strace. Only `inputs` asks for that risk."""
        return bool(variant.settings.inputs)

    def may_bring_compiler(self, variant: Variant) -> bool:
        return True

    def ships_any_file(self, variant: Variant) -> bool:
        return True


BUILD_SYSTEM = CommandBuild()
