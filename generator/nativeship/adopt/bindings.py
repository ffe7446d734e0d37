"""What one language's part of a repository contributes to a first spec."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from nativeship.adopt.draft import Entry, Note
from nativeship.facts.hosts import wheel_glibc

DESKTOP_TARGETS: Sequence[Entry] = (
    {"os": "linux", "arch": ["x86_64", "aarch64"], "glibc": wheel_glibc()},
    {"os": "macos", "arch": "aarch64"},
    {"os": "windows", "arch": "x86_64"},
)
ANDROID_TARGET: Entry = {"os": "android", "abi": ["arm64-v8a", "x86_64"], "api": "28"}


@dataclass(frozen=True, kw_only=True)
class Bindings:
    """The result of a language's `find_bindings(repository)`. Fields are empty where its files do not say.

    Values are spelled as in `matrix.yaml`, and any of them may be `Commented`.
    """

    name: str = ""
    description: str = ""
    url: str = ""
    license: str = ""
    developers: Sequence[str] = ()
    version_from: str = ""
    """The file that holds the version. It is passed over if `plan` could not read a version there."""
    build: Mapping[str, object] = field(default_factory=dict)
    """Settings for all variants. With `system` or `command`, they replace those of the recognised build."""
    targets: Sequence[Entry] = DESKTOP_TARGETS
    """Used if no pipeline names any. They may be one for each variant: `init` joins them."""
    packages: Mapping[str, Entry] = field(default_factory=dict)
    """By name. An imported pipeline adds `path`, `main` and `variants` to them."""
    registries: Sequence[str] = ()
    """Where releases go if no pipeline says."""
    is_native: bool = False
    """True if the code surely calls a native library, even if no build for one is found."""
    notes: Sequence[Note] = ()
