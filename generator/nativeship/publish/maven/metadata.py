"""Read and write `maven-metadata.xml`, at the level of an artifact and of a snapshot."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from nativeship.core.findings import Failure
from nativeship.model.files import Coordinate
from nativeship.publish.history import Commit
from nativeship.publish.maven.layout import extension_of
from nativeship.publish.model import Upload, digest_of_all
from nativeship.render.templating import render_template

_SNAPSHOT = "SNAPSHOT"
_TIMESTAMP, _UPDATED = "%Y%m%d.%H%M%S", "%Y%m%d%H%M%S"
_MINUTE = timedelta(minutes=1)
# Qualifiers in Maven's order. Any other word, and any number, comes after them.
_QUALIFIERS = {"alpha": 0, "a": 0, "beta": 1, "b": 1, "milestone": 2, "m": 2, "rc": 3, "cr": 3, "snapshot": 4}
_END, _WORD, _NUMBER = 5, 6, 7


class Deploy(NamedTuple):
    """One deploy of a snapshot. `files` holds each classifier with its extension."""

    timestamp: str
    number: int
    commit: Commit
    files: frozenset[tuple[str, str]]

    @property
    def moment(self) -> datetime:
        return datetime.strptime(self.timestamp, _TIMESTAMP).replace(tzinfo=UTC)

    def a_second_later(self) -> "Deploy":
        return self._replace(timestamp=(self.moment + timedelta(seconds=1)).strftime(_TIMESTAMP))

    def lists(self, other: "Deploy") -> bool:
        return (self.timestamp, self.number) == (other.timestamp, other.number) and other.files <= self.files

    def file_version(self, version: str) -> str:
        return f"{version.removesuffix(_SNAPSHOT)}{self.timestamp}-{self.number}"


def files_of(uploads: Sequence[Upload]) -> frozenset[tuple[str, str]]:
    return frozenset((upload.file.classifier, extension_of(upload)) for upload in uploads)


def read_deploy(content: bytes | None, where: str) -> Deploy | None:
    root = _parsed(content, where)
    timestamp, number = (_text(root, f"versioning/snapshot/{tag}") for tag in ("timestamp", "buildNumber"))
    if not content or not _is_timestamp(timestamp) or not number.isdecimal():
        return None
    entries = root.iterfind("{*}versioning/{*}snapshotVersions/*")
    files = frozenset((_text(entry, "classifier"), _text(entry, "extension")) for entry in entries)
    count = re.search(rb"<!-- nativeship: commit count (\d{1,12}) -->", content)
    commit = Commit(int(count[1]) if count else 0)
    if found := re.search(rb"<!-- nativeship: commit ([0-9a-f]{40,64}) at (\d{1,12}) -->", content):
        commit = Commit(commit.number, found[1].decode(), int(found[2]))
    return Deploy(timestamp, int(number), commit, files)


def next_deploy(previous: Deploy | None, uploads: Sequence[Upload], commit: Commit) -> Deploy:
    """The timestamp and build number for a new deploy.

    Repositories have no locks, so the seconds come from the files' digest: two runs that start together
    then get different names. The timestamp is after that of `previous`, since some servers serve the latest.
    """
    now = datetime.now(UTC)
    moment = now.replace(second=int(digest_of_all(uploads), 16) % 60)
    if moment > now:
        moment -= _MINUTE
    if previous and (last := previous.moment) >= moment:
        moment += ((last - moment) // _MINUTE + 1) * _MINUTE
    number = previous.number + 1 if previous else 1
    return Deploy(moment.strftime(_TIMESTAMP), number, commit, files_of(uploads))


def snapshot_metadata(coordinate: Coordinate, version: str, deploy: Deploy) -> bytes:
    """Metadata that lists only this deploy: Gradle looks for every classifier under the one timestamp."""
    return _rendered("snapshot", coordinate, version=version, deploy=deploy)


def versions_in(content: bytes | None, where: str) -> list[str]:
    listed = _parsed(content, where).iterfind("{*}versioning/{*}versions/*")
    return [text for element in listed if (text := (element.text or "").strip())]


def with_version(content: bytes | None, where: str, coordinate: Coordinate, version: str) -> bytes:
    """The artifact's metadata with `version` among its versions; unchanged if it is there already."""
    versions = versions_in(content, where)
    if content and version in versions:
        return content
    versions.append(version)
    releases = [each for each in versions if not each.endswith(_SNAPSHOT)]
    latest, release = max(versions, key=_order), max(releases, key=_order, default="")
    return _rendered("artifact", coordinate, versions=versions, latest=latest, release=release)


def _is_timestamp(text: str) -> bool:
    try:
        return datetime.strptime(text, _TIMESTAMP).strftime(_TIMESTAMP) == text
    except ValueError:
        return False


def _order(version: str) -> list[tuple[int, int, str]]:
    """A sort key close to Maven's, so that a fix to an old series does not become `release`."""
    tokens = re.findall(r"\d+|[a-z]+", re.sub(r"(\.0)+(?![.\d])", "", version.lower()))
    ranked = [
        (_NUMBER, int(token), "") if token.isdecimal() else (_QUALIFIERS.get(token, _WORD), 0, token)
        for token in tokens
    ]
    return [*ranked, (_END, 0, "")]


def _rendered(level: str, coordinate: Coordinate, **context: object) -> bytes:
    updated = datetime.now(UTC).strftime(_UPDATED)
    template = f"publish/{level}-metadata.xml.j2"
    return render_template(template, coordinate=coordinate, updated=updated, **context).encode()


def _text(element: Element, path: str) -> str:
    return element.findtext("/".join(f"{{*}}{tag}" for tag in path.split("/")), "").strip()


def _parsed(content: bytes | None, where: str) -> Element:
    try:
        root = fromstring(content or b"<metadata/>")
    except (ParseError, ValueError, LookupError):
        root = Element("damaged")
    if not root.tag.endswith("metadata"):
        advice = "check the registry's `url`, or fix that file: writing over it would lose its versions"
        raise Failure.of("registry", f"{where} is not Maven metadata", help=advice)
    return root
