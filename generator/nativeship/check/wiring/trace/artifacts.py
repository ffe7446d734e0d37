"""Which uploads each download of a pipeline asks for."""

from collections import defaultdict

from nativeship.check.wiring.naming import has_word, is_diagnostic
from nativeship.formats.holes import HOLE, alternatives, has_hole, is_literal, matches, may_match
from nativeship.formats.workflows.model import ArtifactDownload, ArtifactUpload


class Artifacts:
    """The uploads of one run, by name."""

    def __init__(self, uploads: list[ArtifactUpload]) -> None:
        self.by_name: dict[str, list[ArtifactUpload]] = defaultdict(list)
        for upload in uploads:
            self.by_name[upload.name].append(upload)
        self._names_with_holes = [name for name in self.by_name if has_hole(name)]

    def asked_for(self, download: ArtifactDownload) -> list[ArtifactUpload]:
        """The uploads whose names may fit the download, whenever and wherever they run."""
        wanted = download.wanted
        if download.by_name and wanted in self.by_name and HOLE not in wanted:
            names = [str(wanted)]
        elif download.by_name and "*" in wanted:
            names = []  # `name` takes no wildcards.
        elif download.by_name:
            names = [
                name
                for name in (self._names_with_holes if is_literal(wanted) else self.by_name)
                if may_match(wanted, name)
            ]
        elif wanted.startswith("!") and "(" not in wanted:
            names = [name for name in self.by_name if not _pattern_matches(wanted[1:], name)]
        else:
            patterns = [HOLE] if "(" in wanted else alternatives(wanted)
            names = [name for name in self.by_name if any(may_match(each, name) for each in patterns)]
        uploads = (upload for name in names for upload in self.by_name[name])
        if not has_word(wanted, "libraries", "wheels", "packages"):
            return list(uploads)
        # Whatever its name will be, an upload of logs or symbols is not what a download of binaries asks for.
        return [each for each in uploads if each.name != HOLE or not is_diagnostic(each)]


def surely_asks_for(download: ArtifactDownload, upload: ArtifactUpload) -> bool:
    """Whether the download fits the upload's name, whatever their unknown parts turn out to be."""
    wanted = download.wanted
    if download.by_name:
        return wanted == upload.name and HOLE not in wanted
    return "(" not in wanted and (
        is_literal(upload.name) if wanted.startswith("!") else _pattern_matches(wanted, upload.name)
    )


def _pattern_matches(pattern: str, name: str) -> bool:
    return any(matches(each, name) for each in alternatives(pattern))
