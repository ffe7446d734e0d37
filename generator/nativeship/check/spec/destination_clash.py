"""Files with the same name in different channels go to a registry that has no channels.

A Maven repository or a Python index holds each name once. Narrow the package with `to: [pages, github]`,
or put the channel's placeholder in the name too.
"""

from collections.abc import Iterator

from nativeship.core.findings import Finding, listing
from nativeship.core.yamlfile import places_of
from nativeship.model.plan import Plan
from nativeship.plan.conflicts import clashes

RULE = "destination-clash"
_WITHOUT_CHANNELS = ("maven", "central", "pypi")


def check(plan: Plan) -> Iterator[Finding]:
    uploads = {
        (registry.name, file.key): file
        for file in plan.files
        for mode in plan.publications
        for registry in plan.destinations(file, mode)
        if registry.type in _WITHOUT_CHANNELS and not file.is_companion
    }
    for same in clashes(uploads, lambda upload: (upload[0], uploads[upload].name)):
        files, registry = [uploads[upload] for upload in same], same[0][0]
        message = f"{listing(file.key for file in files)} would be one file on `{registry}`"
        places = places_of(*dict.fromkeys(file.package_name for file in files))
        yield Finding(RULE, message, places, "send all but one channel `to: [pages, github]` only")
