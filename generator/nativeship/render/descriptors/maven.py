"""The POM of a coordinate, and the manifest of an AAR."""

import re
from collections.abc import Mapping

from nativeship.model.files import PackageFile
from nativeship.model.plan import Plan
from nativeship.model.version import UNRESOLVED
from nativeship.plan.java import java_package
from nativeship.render.descriptors.text import one_line
from nativeship.render.templating import render_template
from nativeship.spec.packages import Aar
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
        packaging="aar" if isinstance(file.package, Aar) else "jar",
        artifacts=artifacts,
        inherited=inherited,
        one_line=one_line,
        is_spdx_id=re.compile(r"(?!LicenseRef)[\w.-]+").fullmatch,
        plugin_version=_ATTACH_PLUGIN_VERSION,
    )


def android_manifest(aar: PackageFile) -> str:
    assert aar.coordinate and isinstance(aar.package, Aar)
    backends = filter(None, (variant.builtin for variant in aar.variants))
    return render_template(
        "descriptors/AndroidManifest.xml.j2",
        package=java_package(*aar.coordinate),
        min_sdk=aar.package.min_sdk or max(variant.api or 0 for variant in aar.variants),
        vendor_libraries=sorted({backend.vendor_library for backend in backends} - {""}),
    )
