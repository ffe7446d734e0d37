"""A selector, or one of its parts, matches no variant, so its override, job or package silently does nothing.

Correct the value, or remove the part. A package sees only published variants that fit its type.
"""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from nativeship.core.findings import Finding, suggest
from nativeship.core.yamlfile import places_of
from nativeship.facts.backends import builtin_backends
from nativeship.model.packages import type_of
from nativeship.model.plan import Plan
from nativeship.plan.axes import expand_targets
from nativeship.spec.references import selectors_of
from nativeship.spec.selector import Clause

RULE = "selector-unmatched"


def check(plan: Plan) -> Iterator[Finding]:
    variants = [variant.axes for variant in plan.variants]
    # An override may match the id that a variant has before it is renamed.
    before_renaming = [*variants, *(axes for _, axes in expand_targets(plan.spec, []))]
    overrides = {override.match.place for override in plan.spec.overrides}
    unmatched = set()
    for selector in selectors_of(plan.spec):
        for clause in selector.all_clauses():
            for finding in _faults(
                plan, clause, before_renaming if selector.place in overrides else variants
            ):
                unmatched.add(selector.place)
                yield finding
    for name, package in plan.spec.packages.items():
        files = [file for file in plan.files if file.package_name == name]
        main = package.main_variants
        if any(selector and selector.place in unmatched for selector in (package.variants, main)):
            continue
        if type_of(package).takes_variants and not any(file.variants for file in files):
            message = f"package `{name}` selects no published variant that fits its type, {package.type}"
            yield Finding(RULE, message, places_of(name), "widen its `variants`, or remove the package")
        elif main and main.clauses and not any(file.variants for file in files if not file.classifier):
            message = f"`main` of package `{name}` selects only variants with `publish: false`"
            yield Finding(RULE, message, (main.place,), "select a published one")


def _faults(plan: Plan, clause: Clause, variants: Sequence[Mapping[str, str]]) -> Iterator[Finding]:
    """The clause's faults. In a clause that matches, only an unknown id or backend is one: a likely typo."""
    matches = any(map(clause.matches, variants))
    known_backends = {*builtin_backends(), *plan.spec.backends}
    explained = matches
    for axis, patterns in clause.patterns.items():
        values = list(dict.fromkeys(axes[axis] for axes in variants if axis in axes))
        for pattern in patterns:
            is_typo = axis == "id" or (axis == "backend" and pattern not in known_backends)
            if (is_typo or not matches) and not any(fnmatchcase(value, pattern) for value in values):
                explained = True
                message = f"the selector's `{axis}: {pattern}` matches no variant"
                yield Finding(RULE, message, places_of(pattern), suggest(pattern, values))
    if not explained:
        advice = "no variant has these values together; `nativeship plan` lists them"
        yield Finding(RULE, "this selector matches no variant", (clause.place,), advice)
