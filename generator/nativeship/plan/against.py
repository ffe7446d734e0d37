"""What a change to the spec means for those who use the published files."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from nativeship.core.findings import Failure, listing
from nativeship.core.git import git, git_bytes
from nativeship.core.layout import SPEC_FILE
from nativeship.core.yamlfile import parse_yaml
from nativeship.facts.load import numbers
from nativeship.model.files import PackageFile
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.plan.devices import can_run, coverage
from nativeship.plan.make import make_plan
from nativeship.spec.load import read_spec

T = TypeVar("T")


class Difference(NamedTuple):
    """One difference between two plans. It is `breaking` if some user may lose a file that they need."""

    kind: Literal["variant", "file", "device"]
    name: str
    change: str
    before: str = ""
    after: str = ""
    breaking: bool = False


def plan_at(ref: str, root: Path, current: Plan) -> Plan | None:
    """The plan of another commit, or None if it has no spec. It has today's version, so names compare."""
    commit = git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    if not commit:
        advice = "name a commit, branch or tag of this repository; a shallow clone may need `git fetch` first"
        raise Failure.of("unknown-ref", f"git knows no commit `{ref}` here", help=advice)
    content = git_bytes(root, "cat-file", "blob", f"{commit}:./{SPEC_FILE}")
    if content is None:
        return None
    return make_plan(read_spec(parse_yaml(content, f"{ref}:{SPEC_FILE}")), current.version)


def differences(old: Plan | None, new: Plan) -> list[Difference]:
    """All differences, the breaking ones first."""
    found = [*_variants(old, new), *_files(old, new), *(_devices(old, new) if old else ())]
    return sorted(found, key=lambda difference: not difference.breaking)


def _variants(old: Plan | None, new: Plan) -> Iterator[Difference]:
    before, after = (
        {variant.id: variant for variant in (plan.variants if plan else ())} for plan in (old, new)
    )
    for was, now in _paired(before, after, _target):
        if not now:
            assert was
            yield Difference("variant", was.id, "removed", breaking=was.settings.publish)
        elif not was:
            yield Difference("variant", now.id, "added")
        else:
            if was.id != now.id:
                yield Difference("variant", now.id, "renamed", was.id, now.id)
            yield from _floors(was, now)


def _floors(was: Variant, now: Variant) -> Iterator[Difference]:
    changes = []
    if was.floor != now.floor:
        changes.append((was.floor or "the runner's", now.floor or "the runner's", _level(now) > _level(was)))
    if was.cpu.features != now.cpu.features:
        changes.append((str(was.cpu), str(now.cpu), not now.cpu.features <= was.cpu.features))
    for before, after, raised in changes:
        change = "floor raised" if raised else "floor lowered"
        yield Difference("variant", now.id, change, before, after, raised and now.settings.publish)


def _level(variant: Variant) -> tuple[bool, tuple[int, ...]]:
    """A key that orders minimum versions. With none, a build needs the runner's, the newest."""
    return not variant.minimum, numbers(variant.minimum or "0")


def _files(old: Plan | None, new: Plan) -> Iterator[Difference]:
    before, after = (
        {file.key: file for file in (plan.files if plan else ()) if not file.is_companion}
        for plan in (old, new)
    )
    for was, now in _paired(before, after, _content, _role):
        if not now:
            assert was
            yield Difference("file", was.key, "removed", breaking=True)
        elif not was or not old:
            yield Difference("file", now.key, "added")
        else:
            if _address(was) != _address(now):
                names = (was.key, now.key) if was.key != now.key else (was.coordinate, now.coordinate)
                yield Difference("file", now.key, "renamed", str(names[0]), str(names[1]), breaking=True)
            yield from _members(was, now)
            yield from _destinations(now.key, _registries(old, was), _registries(new, now))


def _members(was: PackageFile, now: PackageFile) -> Iterator[Difference]:
    before, after = ({variant.id: variant for variant in file.variants} for file in (was, now))
    pairs = list(_paired(before, after, _target))
    if lost := [old.id for old, new in pairs if old and not new]:
        yield Difference("file", now.key, "variants lost", before=listing(lost), breaking=True)
    if gained := [new.id for old, new in pairs if new and not old]:
        yield Difference("file", now.key, "variants gained", after=listing(gained))


def _destinations(name: str, before: set[str], after: set[str]) -> Iterator[Difference]:
    if before != after:
        was, now = (", ".join(sorted(each)) or "nowhere" for each in (before, after))
        yield Difference("file", name, "destinations changed", was, now, breaking=not before <= after)


def _devices(old: Plan, new: Plan) -> Iterator[Difference]:
    """The changes for each device of either plan. One that was dropped from the list still has its owners."""
    devices = {covered.device.name: covered.device for plan in (old, new) for covered in coverage(plan)}
    for name, device in devices.items():
        before, after = (
            sorted(
                {each.backend for each in plan.variants if each.settings.publish and can_run(device, each)}
            )
            for plan in (old, new)
        )
        if before != after:
            lost = not {*before} <= {*after}
            change = "lost" if not after else "backends lost" if lost else "backends gained"
            yield Difference("device", name, change, ", ".join(before), ", ".join(after), lost)


def _paired(
    before: Mapping[str, T], after: Mapping[str, T], *likenesses: Callable[[T], Hashable]
) -> Iterator[tuple[T | None, T | None]]:
    """Match old and new items by name. Of the rest, two match if they alone share one of the `likenesses`."""
    gone = {name: value for name, value in before.items() if name not in after}
    partners = {name: before[name] for name in after if name in before}
    for likeness in likenesses:
        olds = _unique_by(likeness, gone.items())
        news = _unique_by(likeness, (entry for entry in after.items() if entry[0] not in partners))
        partners |= {news[like]: gone.pop(name) for like, name in olds.items() if like in news}
    yield from ((value, None) for value in gone.values())
    yield from ((partners.get(name), value) for name, value in after.items())


def _unique_by(likeness: Callable[[T], Hashable], entries: Iterable[tuple[str, T]]) -> dict[Hashable, str]:
    groups = defaultdict(list)
    for name, value in entries:
        groups[likeness(value)].append(name)
    return {like: names[0] for like, names in groups.items() if len(names) == 1}


def _target(variant: Variant) -> Hashable:
    """Its axes, without those that set a minimum: a new minimum may rename a variant."""
    return frozenset(entry for entry in variant.axes.items() if entry[0] not in ("id", "api", "march"))


def _content(file: PackageFile) -> Hashable:
    return file.kind, bool(file.classifier), frozenset((_target(each), each.march) for each in file.variants)


def _role(file: PackageFile) -> Hashable:
    return file.package_name, bool(file.classifier), frozenset(map(_target, file.variants))


def _address(file: PackageFile) -> Hashable:
    return file.key, file.coordinate


def _registries(plan: Plan, file: PackageFile) -> set[str]:
    return {f"{each.name} ({mode})" for mode in plan.publications for each in plan.destinations(file, mode)}
