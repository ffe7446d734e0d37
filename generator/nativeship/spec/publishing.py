"""The keys under `publish`."""

from collections.abc import Mapping
from dataclasses import dataclass

from nativeship.core.findings import Place
from nativeship.spec.axes import NAME, REGISTRY
from nativeship.spec.settings import TEXTS
from nativeship.spec.shapes import BOOLEAN, EMPTY, TEXT, ListOf, MapOf, Record, choice, key, matching

DEFAULT_CHANNEL_TAG = "channel/{channel}/{tag}"
_NAME = r"[A-Za-z0-9_][A-Za-z0-9_.+-]*"
_TAG_TEXT = r"[A-Za-z0-9_./-]"
_FOLDER = matching("a folder of the site", rf"{_NAME}(/{_NAME})*/?", "whl/cpu")
_CHANNEL_FOLDER = matching(
    "a folder with `{channel}` in it",
    rf"({_NAME}/)*({_NAME})?\{{channel\}}[A-Za-z0-9_.+-]*(/{_NAME})*/?",
    "whl/{channel}",
)
_CHANNEL_TAG = matching(
    "a tag with `{tag}` and `{channel}` in it",
    rf"{_TAG_TEXT}*(\{{tag\}}{_TAG_TEXT}+\{{channel\}}|\{{channel\}}{_TAG_TEXT}+\{{tag\}}){_TAG_TEXT}*",
    "{tag}-{channel}",
)


@dataclass(frozen=True, kw_only=True)
class Trigger:
    """When snapshots or releases are published, and where to."""

    place: Place
    to: tuple[str, ...] = key(ListOf(REGISTRY, at_least_one=True), "The registries to publish to.")
    branch: tuple[str, ...] = key(TEXTS, "Branches whose pushes publish. Default for snapshots: `main`.", ())
    tags: tuple[str, ...] = key(TEXTS, "Globs of tags that publish. Default for releases: `v*`.", ())
    manual: bool = key(BOOLEAN, "Publish only on a dispatch from a matching ref.", False)
    environment: str | None = key(
        TEXT, "The GitHub environment that holds the secrets. Default: `snapshot` or `release`.", None
    )
    if_: str | None = key(TEXT, "A GitHub expression that must also be true.", None)


@dataclass(frozen=True, kw_only=True)
class OwnRegistry:
    """A registry of your own. Its credentials are `<NAME>_USERNAME` and `<NAME>_PASSWORD`."""

    place: Place
    type: str = key(choice("maven", "central", "pypi", "github"), "The kind of server.")
    url: str = key(TEXT, "Its address. `${VAR}` reads the environment; in CI, a repository variable.")
    read_url: str = key(
        TEXT, "For `pypi` and `central`: where its index or its published files are served.", ""
    )
    pypi_rules: bool | None = key(
        BOOLEAN,
        "For `pypi`: whether to check files against PyPI's rules. Default: if `url` ends in `/legacy/`.",
        None,
    )
    write_only: bool = key(
        BOOLEAN,
        "For `maven` and `pypi`: it cannot be read, so an accepted upload counts as published.",
        False,
    )


@dataclass(frozen=True, kw_only=True)
class PagesLayout:
    """Where the Python indexes are on the Pages site."""

    index: str = key(_FOLDER, "The index of packages with no channel. Default: `simple`.", "simple")
    channel_index: str = key(
        _CHANNEL_FOLDER, "The index of a channel. Default: `{channel}/simple`.", "{channel}/simple"
    )

    def folder_of(self, channel: str) -> str:
        return (self.channel_index.format(channel=channel) if channel else self.index).rstrip("/")


@dataclass(frozen=True, kw_only=True)
class Publish:
    """Where packages go."""

    snapshot: Trigger | None = key(Record(Trigger), "Development builds.", None)
    release: Trigger | None = key(Record(Trigger), "Releases.", None)
    registries: Mapping[str, OwnRegistry] = key(MapOf(Record(OwnRegistry), NAME), "Custom registries.", EMPTY)
    size_limits: Mapping[str, str] = key(
        MapOf(matching("a size in MiB", r"[1-9]\d{0,6}", "250"), NAME),
        "By registry, the largest upload that it takes from you in MiB, where that is not the usual one.",
        EMPTY,
    )
    parallel_uploads: Mapping[str, str] = key(
        MapOf(matching("a number from 1 to 64", r"[1-9]|[1-5]\d|6[0-4]", "4"), NAME),
        "By registry, how many uploads run at once. Default: 16 for Maven, 5 for an index, 4 for GitHub.",
        EMPTY,
    )
    channel_tag: str = key(
        _CHANNEL_TAG,
        f"The tag of a channel's GitHub release. Default: `{DEFAULT_CHANNEL_TAG}`.",
        DEFAULT_CHANNEL_TAG,
    )
    pages: PagesLayout = key(Record(PagesLayout), "Where the indexes are on Pages.", factory=PagesLayout)
