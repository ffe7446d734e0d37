"""The POM of a coordinate."""

import re
from collections.abc import Mapping

from nativeship.model.files import PackageFile
from nativeship.model.plan import Plan
from nativeship.model.version import UNRESOLVED
from nativeship.render.descriptors.text import one_line
from nativeship.render.templating import render_template
from nativeship.spec.shapes import EMPTY

_ATTACH_PLUGIN_VERSION = "3.6.0"


def pom(plan: Plan, file: PackageFile, inherited: Mapping[str, str] = EMPTY) -> str:
    """`inherited` holds elements of the user's own POM as XML, by tag. The spec's values go before them."""
    artifacts = [each for each in plan.files if each.coordinate == file.coordinate and each.kind != "pom"]
    return render_template(
        "descriptors/pom.xml.j2",
        project=plan.spec.project,
        coordinate=file.coordinate,
        version=plan.version.maven,
        published=plan.version != UNRESOLVED,
        packaging=file.package.type,
        artifacts=artifacts,
        inherited=inherited,
        one_line=one_line,
        is_spdx_id=re.compile(r"(?!LicenseRef)[\w.-]+").fullmatch,
        plugin_version=_ATTACH_PLUGIN_VERSION,
    )


def folder_of(file: PackageFile) -> str:
    """The folder of its coordinate's descriptors, below `packaging/`."""
    assert file.coordinate
    return "/".join(("maven", *file.coordinate))
