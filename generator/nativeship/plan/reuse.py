"""The variants that the spec alone shows can never be reused."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from nativeship.checkout.globs import Tree
from nativeship.checkout.state import Checkout
from nativeship.core.yamlfile import texts_in
from nativeship.facts.cpus import NATIVE
from nativeship.model.layout import ROOT_VARIABLE
from nativeship.model.plan import Plan
from nativeship.model.variables import VARIABLE
from nativeship.model.variant import Variant
from nativeship.plan.fingerprint import feeding_jobs
from nativeship.plan.inputs import source_tree

_EXPRESSION = re.compile(r"\$\{\{.*?\}\}", re.DOTALL)
_CHANGES_BY_RUN = re.compile(
    r"(?<![\w.])(vars|secrets|inputs|needs|github(?!\.(workspace|token|repository)\b))\s*[.[)]", re.IGNORECASE
)


def always_built(plan: Plan, root: Path) -> dict[str, str]:
    """By variant id, why it must be built in every run."""
    if not (checkout := Checkout.of(root)):
        return {variant.id: "the checkout is no git repository" for variant in plan.variants}
    feeders, tree = feeding_jobs(plan), source_tree(checkout)
    makers = Counter(job.restores_at for job in feeders)
    overwritten = {
        job.variant.id: f"several jobs restore `{job.restores_at}`"
        for job in feeders
        if job.variant and makers[job.restores_at] > 1
    }
    sources = {variant.settings.source for variant in plan.variants}
    known = {source for source in sources if _is_known(source, tree, [str(path) for path in makers])}
    reasons = {variant.id: next(_reasons(variant, known), None) for variant in plan.variants}
    return overwritten | {id: reason for id, reason in reasons.items() if reason}


def _reasons(variant: Variant, known_sources: set[str]) -> Iterator[str]:
    settings = vars(variant.settings)
    for text in texts_in(
        [value for name, value in settings.items() if name not in ("setup", "after", "sign")]
    ):
        unknown = (name for name in VARIABLE.findall(text) if name != ROOT_VARIABLE)
        yield from (f"`${{{name}}}` is known only on its runner" for name in unknown)
    for text in texts_in(settings):
        changing = filter(_CHANGES_BY_RUN.search, _EXPRESSION.findall(text))
        yield from (f"`{expression}` can differ from run to run" for expression in changing)
    yield from (f"`{label}` is no fixed runner image" for label in variant.runner if "-latest" in label)
    if variant.container and "@sha256:" not in variant.container:
        yield f"`{variant.container}` has no digest"
    if variant.cpu.level == NATIVE:
        yield "`native` is whichever CPU the runner has"
    if variant.settings.source not in known_sources:
        yield f"git does not track `{variant.settings.source}`"


def _is_known(source: str, tree: Tree, artifacts: list[str]) -> bool:
    folder = posixpath.normpath(source)
    made_by_a_job = any(f"{folder}/".startswith(f"{posixpath.normpath(path)}/") for path in artifacts)
    return made_by_a_job or folder == "." or bool(tree.matching(folder))
