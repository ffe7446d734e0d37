"""Releases go to Maven Central, and `project` lacks something that Central requires in a POM.

It needs `description`, `url`, `license` and `developers`. A package built `from` a `pom.xml` may
have them there.
"""

from collections.abc import Iterator

from nativeship.core.findings import Finding, listing
from nativeship.model.plan import Plan

RULE = "central-metadata"
_REQUIRED = ("description", "url", "license", "developers")


def check(plan: Plan) -> Iterator[Finding]:
    project = plan.spec.project
    lacking = [f"`{name}`" for name in _REQUIRED if not getattr(project, name)]
    for file in plan.files if lacking else ():
        to_central = any(registry.type == "central" for registry in plan.destinations(file, "release"))
        if to_central and not file.package.has_own_metadata:
            message = f"Maven Central refuses a POM without {listing(lacking)}"
            yield Finding(RULE, message, (project.place,), f"add {listing(lacking)} to `project`")
