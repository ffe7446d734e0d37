"""Cargo."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from nativeship.model.build_system import BuildResult, BuildSystem, DetectedProject
from nativeship.model.obstacle import Obstacle
from nativeship.model.variant import Variant
from nativeship.spec.settings import TEXTS
from nativeship.spec.shapes import BOOLEAN, TEXT, key

if TYPE_CHECKING:
    from nativeship.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class CargoSettings:
    """The settings that only Cargo uses."""

    features: tuple[str, ...] = key(TEXTS, "The Cargo features to turn on.", ())
    default_features: bool = key(BOOLEAN, "`false` turns off the crate's default features.", True)
    profile: str = key(TEXT, "The Cargo profile. Default: `release`.", "release")


class Cargo(BuildSystem):
    """Cargo, for a crate whose library is a `cdylib`."""

    name = "cargo"
    settings = CargoSettings
    uses_staged_sdk = True

    def build(self, workspace: "Workspace") -> BuildResult:
        from nativeship.buildsystems.cargo.run import build

        return build(workspace)

    def command(self, variant: Variant) -> Sequence[str]:
        from nativeship.buildsystems.cargo.options import build_command

        return build_command(variant)

    def recognise(self, root: Path, files: Sequence[str]) -> DetectedProject | None:
        from nativeship.buildsystems.cargo.recognise import recognise

        return recognise(root, files)

    def installs(self, variant: Variant) -> Sequence[str]:
        from nativeship.buildsystems.cargo.options import links_with_zig

        return ("strace", "cargo-zigbuild") if links_with_zig(variant) else ("strace",)

    def obstacle(self, variant: Variant) -> Obstacle | None:
        from nativeship.buildsystems.cargo.rust import obstacle

        return obstacle(variant)

    def host_folders(self, variant: Variant) -> Mapping[str, str]:
        from nativeship.buildsystems.cargo.rust import rust_for_container

        return rust_for_container(variant)


BUILD_SYSTEM = Cargo()
