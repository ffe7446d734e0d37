"""The variants as a Markdown table, and the lines that users paste to install them."""

from nativeship.core.tables import markdown_table
from nativeship.model.packages import ecosystems_in
from nativeship.model.plan import Plan
from nativeship.model.version import UNRESOLVED


def variant_table(plan: Plan) -> str:
    files = [file for file in plan.files if not file.is_companion]
    holders: dict[str, list[str]] = {}
    for file in files:
        for variant in file.variants:
            holders.setdefault(variant.id, []).append(f"`{file.key}`")
    rows = [
        (f"`{each.id}`", f"`{each.classifier}`", str(each.cpu), each.floor, ", ".join(holders[each.id]))
        for each in plan.variants
        if each.id in holders
    ]
    sections = [markdown_table(("Variant", "Classifier", "CPU", "Needs", "Files"), rows)]
    if plan.version == UNRESOLVED:
        sections.insert(0, f"`{UNRESOLVED.base}` stands for the version that you want.")
    sections += (section for each in ecosystems_in(plan.spec) for section in each.usage(plan))
    return "\n\n".join(sections) + "\n"
