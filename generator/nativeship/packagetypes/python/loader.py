"""The Python module that loads the best variant."""

from nativeship.model.plan import Plan
from nativeship.packagetypes.loaders import as_candidate, best_first, template_values
from nativeship.packagetypes.python.names import (
    index_path,
    loadable_members,
    python_version,
    source_build_index,
)
from nativeship.render.templating import render_template


def python_loader(plan: Plan, distribution: str) -> str:
    version = python_version(plan.version)
    members = best_first(plan, loadable_members(plan.files, distribution))
    return render_template(
        "loaders/native_loader.py.j2",
        candidates={index_path(member, version): as_candidate(member.variant) for member in members},
        source_index=source_build_index(plan.files, distribution, version),
        **template_values(plan, members),
    )
