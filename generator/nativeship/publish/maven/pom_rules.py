"""What Maven repositories require of a POM and of the files beside it."""

from collections.abc import Iterator, Sequence

from nativeship.core.findings import Finding, listing
from nativeship.core.xmlfile import read_xml
from nativeship.facts.load import load
from nativeship.publish.maven.layout import by_coordinate, extension_of
from nativeship.publish.model import Upload


def pom_problems(uploads: Sequence[Upload], version: str) -> Iterator[Finding]:
    for pom in _poms(uploads):
        project = read_xml(pom.path, pom.file.path)
        found = ":".join(
            (project.findtext(tag) or project.findtext(f"parent/{tag}", "")).strip()
            for tag in ("groupId", "artifactId", "version")
        )
        if found != (planned := f"{pom.file.coordinate}:{version}"):
            message = f"the POM is that of `{found}`, not of `{planned}`"
            yield Finding("pom", message, (pom.place,), "run `nativeship package` again")


def central_problems(uploads: Sequence[Upload]) -> Iterator[Finding]:
    """See https://central.sonatype.org/publish/requirements/

    A POM with a parent may inherit any element. The Portal checks those while the bundle is still private.
    """
    for files in by_coordinate(uploads).values():
        for pom in _poms(files):
            project = read_xml(pom.path, pom.file.path)
            missing = [
                f"<{path.partition('/')[0]}>"
                for path in load("registries")["central-pom-elements"]
                if not any("".join(each.itertext()).strip() for each in project.iterfind(path))
            ]
            if missing and project.find("parent") is None:
                advice = "give `project` a `description`, `url`, `license` and `developers`; package again"
                yield Finding(
                    "pom", f"Central refuses a POM without {listing(missing)}", (pom.place,), advice
                )
            lacking = sorted({"sources", "javadoc"} - {each.file.classifier for each in files})
            if lacking and project.findtext("packaging", "jar").strip() != "pom":
                message = f"Central refuses {pom.file.coordinate} without a {' and a '.join(lacking)} jar"
                yield Finding("pom", message, (pom.place,), "publish them with it; placeholders are allowed")


def _poms(uploads: Sequence[Upload]) -> list[Upload]:
    return [each for each in uploads if extension_of(each) == "pom" and not each.file.classifier]
