"""What a hand-written pipeline builds and publishes."""

from dataclasses import dataclass, field, fields

from nativeship.adopt.draft import Entry, Note
from nativeship.adopt.variants import DraftVariant
from nativeship.core.findings import Place
from nativeship.model.publication import Mode
from nativeship.registry import PACKAGE_TYPES

SWITCH = "vars.PUBLISH_WITH == 'nativeship'"
"""The condition that keeps the generated workflow from publishing while the old one still does."""


def has_key(package: Entry, key: str) -> bool:
    """Whether a package's type has a key: `main` if it has classifiers, `min-sdk` if it is for Android."""
    return key.replace("-", "_") in {each.name for each in fields(PACKAGE_TYPES[package["type"]].keys)}


@dataclass(eq=False)
class Build:
    """One native build. A job, or a row of its matrix, makes one or more."""

    variant: DraftVariant
    job: str
    place: Place
    makes_wheels: bool = False
    left_out: str = ""
    """Why nativeship cannot make it. Empty if it can."""
    keeps_step: bool = False
    """True if the last of its `setup` steps is the old one that builds it."""
    is_certain: bool = True
    """False if only a run can tell its job's matrix."""
    published: bool = True
    folder: str = ""
    """Where its files lie inside the artifact that the job uploads."""
    by_publisher: bool = False
    """True if Maven or Gradle compiles it while publishing, so that it is in no artifact."""
    module: str = ""
    """The folder of the Android library whose Gradle build makes it."""
    passed: dict[str, str] = field(default_factory=dict)
    """The `-D` variables that the job passes to its own script."""


@dataclass(eq=False)
class PublishedFile:
    """A published file that holds builds. A package's wheels count as one."""

    package: str
    """Its key in `OldPipeline.packages`."""
    classifier: str = ""
    name: str = ""
    """For a download: its file name."""
    is_named: bool = True
    """False if the pipeline does not show its classifier."""
    has_classes: bool = False
    extension: str = ""
    """Set if its package can no longer give a file of that kind."""
    artifact: str = ""
    """Its artifact id, if its package has one for each platform."""
    members: dict[Build, str | None] = field(default_factory=dict)
    """Each build with its folder inside the file, or None if the pipeline does not show that."""
    library_files: dict[Build, str] = field(default_factory=dict)
    """The file name of each build's library inside it, where that is known."""


@dataclass
class ImportedTrigger:
    """When snapshots or releases are published, and where to."""

    place: Place
    registries: list[str] = field(default_factory=list)
    branches: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    manual: bool = False
    environment: str = ""


@dataclass(kw_only=True)
class OldPipeline:
    """All that is known of the pipeline. `file` is empty if there is none.

    `packages`, `jobs` and `registries`, which are those that are not built in, are spelled as in the spec.
    """

    file: str = ""
    builds: list[Build] = field(default_factory=list)
    packages: dict[str, Entry] = field(default_factory=dict)
    files: list[PublishedFile] = field(default_factory=list)
    triggers: dict[Mode, ImportedTrigger] = field(default_factory=dict)
    registries: dict[str, Entry] = field(default_factory=dict)
    jobs: Entry = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
