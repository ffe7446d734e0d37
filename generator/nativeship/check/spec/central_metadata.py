"""Releases go to Maven Central, and `project` lacks something that Central demands of a POM.

It needs `description`, `url`, `license` and `developers`. A package built `from` a `pom.xml` may
have them there.
"""

from collections.abc import Iterator

from nativeship.core.findings import Finding, listing
from nativeship.plan.model import Plan
from nativeship.spec.packages import Aar, Jar

RULE = "central-metadata"
_DEMANDED = ("description", "url", "license", "developers")


def check(plan: Plan) -> Iterator[Finding]:
    project = plan.spec.project
    lacking = [f"`{name}`" for name in _DEMANDED if not getattr(project, name)]
    for file in plan.files if lacking else ():
        own_pom = isinstance(file.package, Jar | Aar) and (file.package.from_ or "").endswith(".xml")
        if not own_pom and any(registry.type == "central" for registry in plan.destinations(file, "release")):
            message = f"Maven Central refuses a POM without {listing(lacking)}"
            yield Finding(RULE, message, (project.place,), f"add {listing(lacking)} to `project`")
