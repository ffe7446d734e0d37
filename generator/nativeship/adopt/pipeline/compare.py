"""Check a plan against the hand-written pipeline that it replaces."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from nativeship.adopt.jvm.modules import UNKNOWN_GROUP
from nativeship.adopt.pipeline.model import Build, OldPipeline, PublishedFile
from nativeship.core.findings import listing
from nativeship.model.files import Member, PackageFile
from nativeship.model.plan import Plan
from nativeship.model.pythons import Python
from nativeship.model.variant import Variant
from nativeship.model.version import Version
from nativeship.plan.conflicts import library_paths
from nativeship.plan.make import make_plan

Verdict = Literal["same", "changed", "lost", "new", "unknown"]

_NOT_COMPARED = ("api", "id")


class Row(NamedTuple):
    """One thing in the old pipeline, beside what stands for it in the plan."""

    kind: Literal["build", "file", "path", "registry"]
    old: str
    new: str
    verdict: Verdict


def compare(old: OldPipeline, plan: Plan) -> list[Row]:
    """Files are named as in a release, since a snapshot may have fewer."""
    plan = make_plan(plan.spec, Version.of_release(plan.version.base))
    variants = _matched(old, plan)
    rows = [_build_row(build, variants.get(build)) for build in old.builds]
    rows += [Row("build", "", each.id, "new") for each in plan.variants if each not in variants.values()]
    files = [row for name in old.packages for row in _package_rows(old, name, plan, variants)]
    named = {row.new for row in files}
    files += [
        Row("file", "", f.name, "new") for f in plan.files if not f.is_companion and f.name not in named
    ]
    return [*rows, *sorted(files, key=lambda row: row.kind), *_registry_rows(old, plan)]


def _matched(old: OldPipeline, plan: Plan) -> dict[Build, Variant]:
    """By id, or else by axes, since a maintainer may have renamed a variant."""
    by_id = {variant.id: variant for variant in plan.variants}
    builds = sorted(old.builds, key=lambda build: build.left_out)
    found = {build: by_id.pop(build.variant.id) for build in builds if build.variant.id in by_id}
    for build in (each for each in builds if each not in found):
        axes = {axis: value for axis, value in build.variant.axes.items() if axis not in _NOT_COMPARED}
        if id := next((id for id, each in by_id.items() if axes.items() <= each.axes.items()), None):
            found[build] = by_id.pop(id)
    return found


def _build_row(build: Build, variant: Variant | None) -> Row:
    axes = build.variant.axes
    old = build.job if not build.makes_wheels else f"{build.job}: {build.variant.id}"
    if not variant:
        return Row("build", f"{build.job}: {axes['os']} {axes['arch']}", build.left_out, "lost")
    minimum = {**axes, **build.variant.settings}.get(variant.platform.minimum_key)
    if minimum and minimum != variant.minimum:
        return Row("build", f"{old}, from {minimum}", f"{variant.id}, from {variant.minimum}", "changed")
    return Row("build", old, variant.id, "same" if build.is_certain else "unknown")


def _package_rows(old: OldPipeline, name: str, plan: Plan, variants: dict[Build, Variant]) -> Iterator[Row]:
    entry, files = old.packages[name], [file for file in old.files if file.package == name]
    if "coordinates" in entry:
        if all(file.classifier for file in files) and not entry.get("classifier"):
            files.insert(0, PublishedFile(name))
        for file in files:
            yield from _maven_rows(entry["coordinates"], file, plan, variants)
        return
    if not files:
        alike = [each for each in plan.files if each.package.type == entry["type"] and each.package_name]
        found = [each.name for each in [each for each in alike if each.package_name == name] or alike]
        yield Row("file", entry["type"], listing(found), "same" if found else "lost")
    for file in files:
        for build in (each for each in file.members if each in variants):
            holding = [each for each in plan.files if variants.get(build) in each.variants]
            yield from _other_rows(
                build, file, [each for each in holding if each.package.type == entry["type"]], plan
            )


def _maven_rows(
    coordinates: str, file: PublishedFile, plan: Plan, variants: dict[Build, Variant]
) -> Iterator[Row]:
    if file.artifact:
        coordinates = f"{coordinates.partition(':')[0]}:{file.artifact}"
    old = f"{coordinates}:{file.classifier}".rstrip(":")
    found = [
        each
        for each in plan.files
        if (str(each.coordinate), each.classifier) == (coordinates, file.classifier)
    ]
    new = min(found, key=lambda each: each.is_companion, default=None)
    if not file.is_named or coordinates.startswith(f"{UNKNOWN_GROUP}:"):
        yield Row("file", f"{coordinates}:?", new.name if new else "", "unknown")
    elif new and not new.name.endswith(file.extension):
        yield Row("file", f"{old} ({file.extension})", new.name, "changed")
    else:
        yield Row("file", old, new.name if new else "", "same" if new else "lost")
    members = {member.variant.id: member for member in new.members} if new else {}
    for build, folder in file.members.items() if new else ():
        member = members.get(variants[build].id) if build in variants else None
        name = file.library_files.get(build, "").replace("{version}", plan.version.maven)
        before = f"{old.partition(':')[2]}: {'?' if folder is None else f'{folder}/{name}'}"
        if member is None:
            yield Row("path", f"{before} ({build.job})", "", "lost")
            continue
        after = f"{member.folder}/{name and _library_file(member, name)}"
        yield Row("path", before, after, "unknown" if folder is None else _verdict(f"{folder}/{name}", after))


def _library_file(member: Member, old_name: str) -> str:
    """A variant that names no `libraries` is taken to build its old file."""
    names = [path.rpartition("/")[2] for path in library_paths(member)]
    return old_name if any(fnmatchcase(old_name, each) for each in names) else names[0]


def _verdict(old: str | None, new: str) -> Verdict:
    return "same" if old == new else "changed"


def _other_rows(build: Build, file: PublishedFile, holding: list[PackageFile], plan: Plan) -> Iterator[Row]:
    """For a build's wheels, one for each Python, or for its download."""
    for python in (pythons := build.variant.pythons):
        name = next((each.name for each in holding if f"-{Python(python).tag}-" in each.name), "")
        yield Row("file", f"{python} wheel of {build.variant.id}", name, "same" if name else "lost")
    if not pythons:
        old, new = file.name.replace("{version}", plan.version.maven), holding[0].name if holding else ""
        verdict: Verdict = "lost" if not new else _verdict(old, new) if old else "unknown"
        yield Row("file", old or f"files of {build.job}", new, verdict)


def _registry_rows(old: OldPipeline, plan: Plan) -> Iterator[Row]:
    for mode in dict.fromkeys([*old.triggers, *plan.publications]):
        before = old.triggers[mode].registries if mode in old.triggers else []
        after = (
            [each.name for each in plan.publications[mode].registries] if mode in plan.publications else []
        )
        for name in dict.fromkeys([*before, *after]):
            verdict: Verdict = "lost" if name not in after else "same" if name in before else "new"
            text = f"{mode}s to {name}"
            yield Row("registry", text * (name in before), text * (name in after), verdict)
