"""The `native` methods of the packed classes: their symbols must exist, and R8 must keep what they use."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from nativeship.audit.jni import check_native_methods
from nativeship.core.findings import fail_on_errors
from nativeship.formats.binaries.classfile import MAGIC, NativeMethod, native_methods
from nativeship.formats.binaries.view import mapped
from nativeship.model.files import Member, PackageFile
from nativeship.package.entries import Entry
from nativeship.package.materials import Materials
from nativeship.packagetypes.jvm.builds import java_build
from nativeship.packagetypes.jvm.keys import MavenPackage
from nativeship.packagetypes.loader_index import built_path

_CLASS_IN_DESCRIPTOR = re.compile(r"L([\w$/]+);")


def check_symbols(materials: Materials) -> None:
    """A coordinate's variants must implement its own native methods, or else those of the other modules."""
    files = [each for each in materials.packaged.files if isinstance(each.package, MavenPackage)]
    classes = {each.coordinate: _checked_classes(each, materials) for each in files if each.kind == "pom"}
    members = {
        name: [one for each in files if each.coordinate == name for one in each.members] for name in classes
    }
    planned = {each.coordinate for each in materials.plan.files if each.members}
    shared = [content for name, contents in classes.items() if name not in planned for content in contents]
    packages = (each for each in materials.plan.spec.packages.values() if isinstance(each, MavenPackage))
    optional = [glob for package in packages for glob in package.optional_methods]
    findings = []
    for name, own in classes.items():
        if members[name] and (own or shared):
            libraries = {each.variant.id: _libraries([each], materials) for each in members[name]}
            findings += check_native_methods(own or shared, libraries, optional)
    advice = "; if it is missing on purpose, list it under the package's `optional-methods`"
    fail_on_errors(replace(each, help=each.help + advice) for each in findings)
    materials.warnings += findings


def r8_rules(classes: Sequence[Entry], members: Iterable[Member], materials: Materials) -> str:
    """R8 does not see what native code looks up by name.

    That is taken to be the packages with native methods, the types in those methods' signatures, and the
    classes whose names are in the libraries.
    """
    names = {each.path.removesuffix(".class") for each in classes if each.path.endswith(".class")}
    methods = [method for each in classes for method in _methods_in(each)]
    used = {name for method in methods for name in _CLASS_IN_DESCRIPTOR.findall(method.descriptor)}
    for library in _libraries(members, materials) if names else ():
        used |= _class_names_in(library, names)
    packages = {method.owner.rpartition("/")[0] for method in methods}
    kept = [f"{package}/*".lstrip("/") for package in sorted(packages)]
    kept += sorted(name for name in used & names if name.rpartition("/")[0] not in packages)
    # Kept code may refer to optional dependencies, which would otherwise fail the app's build.
    rules = "-keep,includedescriptorclasses class {0} {{ *; }}\n-dontwarn {0}\n"
    return "".join(rules.format(name.replace("/", ".")) for name in kept)


def own_r8_rules(entries: Iterable[Entry]) -> list[Entry]:
    return [
        each
        for each in entries
        if each.path.startswith(("META-INF/proguard/", "META-INF/com.android.tools/r8"))
    ]


def _checked_classes(file: PackageFile, materials: Materials) -> list[bytes]:
    build = java_build(file, materials)
    # A shaded dependency's native methods are in its own libraries, and cannot be told from the project's.
    if build.shaded_libraries:
        own = {each.path.removesuffix(".java") for each in build.sources}
        classes = [each for each in build.classes if re.split(r"[$.]", each.path)[0] in own]
    else:
        classes = list(build.classes)
    return [each.read() for each in classes if _methods_in(each)]


def _methods_in(entry: Entry) -> list[NativeMethod]:
    is_class = entry.path.endswith(".class") and entry.read().startswith(MAGIC)
    return native_methods(entry.read()) if is_class else []


def _libraries(members: Iterable[Member], materials: Materials) -> list[Path]:
    files = ((member, file) for member in members for file in materials.built_files(member))
    return [built_path(member, file, materials) for member, file in files if file.library]


def _class_names_in(library: Path, names: set[str]) -> set[str]:
    starts = {"/".join(name.split("/")[:2]) for name in names if "/" in name}
    found = (re.findall(re.escape(start.encode()) + rb"[\w$/]*", mapped(library)) for start in starts)
    return {name.decode() for each in found for name in each}
