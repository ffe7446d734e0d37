"""The Java class that loads the best variant."""

from nativeship.model.plan import Plan
from nativeship.packagetypes.jvm.names import index_folder, loader_package
from nativeship.packagetypes.loaders import as_candidate, best_first, template_values
from nativeship.render.templating import render_template


def java_loader(plan: Plan, package: str) -> str:
    files = (file for file in plan.files if loader_package(plan, file) == package)
    members = best_first(plan, {each.variant.id: each for file in files for each in file.members}.values())
    return render_template(
        "loaders/NativeLoader.java.j2",
        package=package,
        index=index_folder(package, plan.version.maven),
        candidates=[as_candidate(member.variant) for member in members],
        **template_values(plan, members),
    )
