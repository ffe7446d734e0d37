"""A GPU variant holds no trace of its backend.

Many projects silently fall back to the CPU when they do not find an SDK, or ignore a misspelt switch. One
binary must need the backend's library, or name that library or its functions for `dlopen`. It is a warning
where only a project's or a folder's name has the backend in it.
"""

from collections import defaultdict
from collections.abc import Iterator

from nativeship.audit.shipment import Shipment
from nativeship.core.findings import Finding, Place, listing
from nativeship.facts.backends import builtin_backends

RULE = "backend-missing"


def check(shipment: Shipment) -> Iterator[Finding]:
    if shipment.damaged:
        return
    builds = defaultdict(list)
    for library in shipment.checked:
        if library.claim.backend:
            builds[library.claim.backend, library.system, library.binary.arch].append(library)
    for (name, _, arch), libraries in builds.items():
        if not any(library.strings.intersection(builtin_backends()[name].traces) for library in libraries):
            title, names = builtin_backends()[name].title, listing(library.name for library in libraries)
            message = (
                f"the {arch} build claims the {name} backend, but there is no trace of {title} in {names}"
            )
            advice = f"check that the project's switch for {title} is on, and that the build found its SDK"
            claim = libraries[0].claim
            severity = claim.severity("backend" not in claim.guessed)
            yield Finding(RULE, message, (Place(libraries[0].path),), advice, severity)
