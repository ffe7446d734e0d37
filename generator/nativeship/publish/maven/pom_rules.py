"""What repositories ask of a POM."""

from collections.abc import Iterable, Iterator, Sequence

from nativeship.core.findings import Finding, listing
from nativeship.core.xmlfile import read_xml
from nativeship.publish.model import Upload


def pom_problems(uploads: Iterable[Upload], version: str, required: Sequence[str] = ()) -> Iterator[Finding]:
    """`required` are the paths of the elements that must have content."""
    for upload in uploads:
        if upload.file.kind != "pom":
            continue
        project = read_xml(upload.path, upload.file.path)
        found = ":".join(project.findtext(tag, "").strip() for tag in ("groupId", "artifactId", "version"))
        if found != (planned := f"{upload.file.coordinate}:{version}"):
            message = f"the POM is that of `{found}`, not of `{planned}`"
            yield Finding("pom", message, (upload.place,), "run `nativeship package` again")
        filled = {
            path for path in required for each in project.iterfind(path) if "".join(each.itertext()).strip()
        }
        if missing := [f"<{path.partition('/')[0]}>" for path in required if path not in filled]:
            advice = "give `project` a `description`, `url`, `license` and `developers`, then package again"
            yield Finding("pom", f"Central refuses a POM without {listing(missing)}", (upload.place,), advice)
