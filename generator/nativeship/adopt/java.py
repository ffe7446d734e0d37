"""What a repository's Java code calls for."""

import re
from pathlib import Path, PurePosixPath

from nativeship.adopt.bindings import Bindings
from nativeship.adopt.licences import spdx
from nativeship.adopt.repository import Repository
from nativeship.formats.maven.pom import Pom

_NATIVE_METHOD = re.compile(rb"\bnative\s+[\w.<>\[\] ]+\(|\bexternal\s+fun\b")


def find_bindings(repository: Repository) -> Bindings | None:
    """A jar from the Maven module that declares native methods, or else from the first one."""
    poms = {path: Pom(repository.root, path) for path in repository.files_named("pom.xml")}
    jars = [path for path, pom in poms.items() if pom.own("packaging") in ("", "jar", "bundle")]
    if not jars:
        return None
    path = next((path for path in jars if _has_native_methods(repository.root, path)), jars[0])
    pom = poms[path]

    def first(element: str) -> str:
        return next(iter(pom.inherited(element)), "")

    jar = {
        "type": "jar",
        "coordinates": f"{pom.coordinate('groupId')}:{pom.own('artifactId')}",
        "from": path,
        "main": {"backend": "cpu", "march": "baseline"},
        "loader": True,
    }
    return Bindings(
        name=pom.own("artifactId"),
        description=first("description"),
        url=first("url"),
        license=spdx(first("licenses/license/name")),
        developers=list(filter(None, pom.inherited("developers/developer/name"))),
        version_from=path,
        packages={"java": jar},
        registries=["central"],
    )


def _has_native_methods(root: Path, pom: str) -> bool:
    main = root / PurePosixPath(pom).with_name("src") / "main"
    sources = (*main.rglob("*.java"), *main.rglob("*.kt"))
    return any(_NATIVE_METHOD.search(source.read_bytes()) for source in sources if source.is_file())
