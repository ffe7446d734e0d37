"""The variants as a Markdown table, and the lines that consumers paste."""

from collections.abc import Iterator, Sequence

from nativeship.core.tables import markdown_table
from nativeship.model.files import PackageFile
from nativeship.model.plan import Plan
from nativeship.model.version import UNRESOLVED
from nativeship.plan.files import python_version
from nativeship.plan.python import distributions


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
    if artifacts := [file for file in files if file.coordinate]:
        version = plan.version.maven
        sections += [
            "## Maven\n\nTake the main jar and the classifiers that you need, or one AAR.",
            _block("xml", [_maven(file, version) for file in artifacts]),
            "## Gradle",
            _block("kotlin", [_gradle(file, version) for file in artifacts]),
        ]
    if lines := list(_pip(plan)):
        sections += ["## pip", _block("sh", lines)]
    return "\n\n".join(sections) + "\n"


def _block(language: str, lines: Sequence[str]) -> str:
    return "\n".join([f"```{language}", *lines, "```"])


def _maven(file: PackageFile, version: str) -> str:
    assert file.coordinate
    values = {
        "groupId": file.coordinate.group,
        "artifactId": file.coordinate.artifact,
        "version": version,
        "classifier": file.classifier,
        "type": "aar" if file.kind == "aar" else "",
    }
    elements = "".join(f"<{tag}>{value}</{tag}>" for tag, value in values.items() if value)
    return f"<dependency>{elements}</dependency>"


def _gradle(file: PackageFile, version: str) -> str:
    notation = ":".join(filter(None, [str(file.coordinate), version, file.classifier]))
    return f'implementation("{notation}")'


def _pip(plan: Plan) -> Iterator[str]:
    for name, wheels in distributions(plan.files).items():
        for channel in dict.fromkeys(wheel.channel for wheel in wheels):
            index = f" --index-url INDEX_URL  # of the channel {channel}" if channel else ""
            yield f"pip install {name}=={python_version(plan.version)}{index}"
