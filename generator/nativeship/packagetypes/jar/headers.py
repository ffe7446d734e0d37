"""What a jar's manifest tells the module system and OSGi."""

import re
from collections.abc import Iterator, Sequence

from nativeship.facts.load import load
from nativeship.model.files import Member, PackageFile
from nativeship.package.entries import Entry
from nativeship.package.materials import Materials
from nativeship.packagetypes.jvm.builds import java_build
from nativeship.packagetypes.jvm.files import plainest_first
from nativeship.packagetypes.jvm.keys import JarPackage
from nativeship.packagetypes.jvm.manifest import JarManifest
from nativeship.packagetypes.jvm.names import java_package, module_name

_MODULE_INFO = re.compile(r"(META-INF/versions/\d+/)?module-info\.class")


def manifest_of(file: PackageFile, own: Sequence[Entry], materials: Materials) -> Entry:
    """`own` has the project's files in the jar, with its manifest if there is one."""
    assert isinstance(file.package, JarPackage)
    manifest, has_classes = JarManifest(own), file.package.has_classes(file.classifier)
    suffix = java_package(re.sub(r"\W", "_", file.classifier))
    if not any(_MODULE_INFO.fullmatch(entry.path) for entry in own):
        # The JDK would give all classifier jars the main jar's name.
        name = module_name(file) if has_classes else f"{module_name(file)}.{suffix}"
        manifest.headers.setdefault("Automatic-Module-Name", name)
    host = JarManifest(java_build(file, materials).classes).headers
    if bundle := host.get("Bundle-SymbolicName", "").partition(";")[0]:
        if not has_classes:
            version = host.get("Bundle-Version", "0.0.0")
            manifest.headers |= {
                "Bundle-ManifestVersion": "2",
                "Bundle-SymbolicName": f"{bundle}.{suffix}",
                "Bundle-Version": version,
                "Fragment-Host": f'{bundle};bundle-version="[{version},{version}]"',
            }
        _declare_native_code(manifest, file, materials)
    return manifest.as_entry()


def _declare_native_code(manifest: JarManifest, file: PackageFile, materials: Materials) -> None:
    """The project's own header stays if the jar has every library that it names."""
    declared = (each.strip(' "/') for each in re.split("[;,]", manifest.headers.get("Bundle-NativeCode", "")))
    paths = {each for each in declared if each not in ("", "*") and "=" not in each}
    if paths and paths <= {entry.path for entry in materials.natives(file.members)}:
        return
    manifest.headers.pop("Bundle-NativeCode", None)
    clauses: dict[str, list[str]] = {}
    for member in plainest_first(file.members):
        libraries = [member.path_of(each.path) for each in materials.built_files(member) if each.library]
        for platform in _platforms(member) if libraries else ():
            clauses.setdefault(platform, libraries)
    if clauses:
        # `*` lets the bundle resolve on other platforms, whose libraries may be in a fragment.
        named = (";".join([*libraries, platform]) for platform, libraries in clauses.items())
        manifest.headers["Bundle-NativeCode"] = ",".join([*named, "*"])


def _platforms(member: Member) -> Iterator[str]:
    variant, names = member.variant, load("jvm")["osgi"]
    if not variant.abi:
        for processor in names["architectures"].get(variant.arch, [variant.arch]):
            yield f"osname={names['systems'].get(variant.os, variant.os)};processor={processor}"
