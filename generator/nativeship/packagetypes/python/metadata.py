"""The core metadata of a wheel distribution."""

from collections.abc import Iterator, Sequence

from nativeship.facts.load import load
from nativeship.formats.spdx import spdx_expression
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.packagetypes.python.names import distributions, has_loader, python_version, required_base
from nativeship.render.descriptors.text import one_line
from nativeship.spec.model import Project

Field = tuple[str, str]
_LOADER_NEEDS = ">=3.9"
_SINGLE = ("Metadata-Version", "Summary", "Author", "Author-email", "License", "License-Expression")


def metadata(
    plan: Plan, distribution: str, further: Sequence[Field] = (), readme: Field | None = None
) -> str:
    """The text of METADATA. `further` fills in what the spec leaves open; `readme` is a type and a text."""
    project, version = plan.spec.project, python_version(plan.version)
    wheels = distributions(plan.files)[distribution]
    variants = [variant for wheel in wheels for variant in wheel.variants]
    base = required_base(plan.files, distribution)
    fields = [
        ("Metadata-Version", max("2.4", dict(further).get("Metadata-Version", ""))),
        ("Name", distribution),
        ("Version", version),
        *_credits(project),
        *(("Classifier", classifier) for classifier in _classifiers(variants)),
        ("Requires-Dist", f"{base}=={version}" if base else ""),
    ]
    taken = {_subject(name, value) for name, value in fields if value}
    fields += [field for field in further if _subject(*field) not in taken]
    if any(map(has_loader, wheels)) and "Requires-Python" not in dict(fields):
        fields.append(("Requires-Python", _LOADER_NEEDS))
    content_type, description = readme or ("text/markdown", _description(project, distribution, variants))
    fields.append(("Description-Content-Type", content_type))
    return "".join(f"{name}: {one_line(value)}\n" for name, value in fields if value) + f"\n{description}"


def _subject(name: str, value: str) -> object:
    """What a field is about. The spec's field replaces the project's one about the same thing."""
    if name == "Classifier" and value.startswith("License ::"):
        return "License"
    if name in _SINGLE:
        return name.partition("-")[0]
    return (name, value.partition(",")[0].lower()) if name == "Project-URL" else (name, value)


def _credits(project: Project) -> Iterator[Field]:
    def quoted(name: str) -> str:
        return '"{}"'.format(name.replace("\\", "\\\\").replace('"', '\\"'))

    yield "Summary", one_line(project.description)[:512]
    yield "Author", ", ".join(each.name for each in project.developers if not each.email)
    mailboxes = (f"{quoted(each.name)} <{each.email}>" for each in project.developers if each.email)
    yield "Author-email", ", ".join(mailboxes)
    expression = spdx_expression(project.license)
    yield ("License-Expression", expression) if expression else ("License", project.license)
    yield "Project-URL", project.url and f"Homepage, {project.url}"


def _classifiers(variants: Sequence[Variant]) -> list[str]:
    known = load("trove")
    names = {name for variant in variants for name in (variant.os, *variant.lineage)}
    return sorted({*known["always"], *(each for name in names for each in known.get(name, ()))})


def _description(project: Project, distribution: str, variants: Sequence[Variant]) -> str:
    builds = "".join(f"- `{id}`\n" for id in dict.fromkeys(variant.id for variant in variants))
    return (
        f"# {distribution}\n\n{one_line(project.description) or project.name}\n\nNative builds:\n\n{builds}"
    )
