"""What packages say about themselves, and their loaders.

`package` calls the same functions with the version resolved, so these files are what it ships.
"""

from pathlib import Path

from nativeship.model.layout import DESCRIPTORS_DIR
from nativeship.model.plan import Plan
from nativeship.plan.java import LOADER_CLASS, loader_package
from nativeship.plan.python import LOADER_MODULE, distributions, has_loader
from nativeship.render.descriptors.loaders import java_loader, python_loader
from nativeship.render.descriptors.maven import android_manifest, pom
from nativeship.render.descriptors.metadata import metadata
from nativeship.render.descriptors.table import variant_table
from nativeship.render.templating import NOTICE


def descriptor_files(plan: Plan, root: Path) -> dict[str, str]:
    files = {**_maven_files(plan), **_python_files(plan)}
    if plan.files:
        files["VARIANTS.md"] = f"<!-- {NOTICE} -->\n# {plan.spec.project.name}\n\n{variant_table(plan)}"
    return {f"{DESCRIPTORS_DIR}/{path}": text for path, text in files.items()}


def _maven_files(plan: Plan) -> dict[str, str]:
    files = {}
    loaders = set()
    for file in plan.files:
        if file.coordinate and file.kind in ("pom", "aar"):
            folder = "/".join(("maven", *file.coordinate))
            if file.kind == "aar":
                files[f"{folder}/AndroidManifest.xml"] = android_manifest(file)
            else:
                files[f"{folder}/pom.xml"] = pom(plan, file)
                loaders.add(loader_package(plan, file))
    for package in filter(None, loaders):
        files[f"java/{package.replace('.', '/')}/{LOADER_CLASS}.java"] = java_loader(plan, package)
    return files


def _python_files(plan: Plan) -> dict[str, str]:
    files = {}
    for name, wheels in distributions(plan.files).items():
        files[f"python/{name}/METADATA"] = f"Comment: {NOTICE}\n{metadata(plan, name)}"
        if any(map(has_loader, wheels)):
            files[f"python/{name}/{LOADER_MODULE}"] = python_loader(plan, name)
    return files
