"""The generated files that describe the packages: POMs, METADATA, loaders and VARIANTS.md.

`package` calls the same functions with the version resolved, so these files are what it ships.
"""

from pathlib import Path

from nativeship.model.packages import ecosystems_in, type_of
from nativeship.model.plan import Plan
from nativeship.plan.generated import descriptors_dir
from nativeship.render.descriptors.table import variant_table
from nativeship.render.templating import NOTICE


def descriptor_files(plan: Plan, root: Path) -> dict[str, str]:
    files: dict[str, str] = {}
    for ecosystem in ecosystems_in(plan.spec):
        files |= ecosystem.descriptors(plan, root)
    for file in plan.files:
        if file.package_name:
            files |= type_of(file.package).descriptors(file)
    if plan.files:
        files["VARIANTS.md"] = f"<!-- {NOTICE} -->\n# {plan.spec.project.name}\n\n{variant_table(plan)}"
    folder = descriptors_dir(root)
    return {f"{folder}/{path}": text for path, text in files.items()}
