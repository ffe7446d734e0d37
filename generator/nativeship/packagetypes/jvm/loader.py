"""The Java class that loads the best variant."""

from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.packagetypes.jvm.names import index_folder, loader_package
from nativeship.packagetypes.loaders import as_candidate, best_first, template_values
from nativeship.render.templating import render_template

DEVICE_PROBE = "nativeship-device-probe"


def java_loader(plan: Plan, package: str) -> str:
    files = (file for file in plan.files if file.members and loader_package(plan, file) == package)
    members = best_first(plan, {each.variant.id: each for file in files for each in file.members}.values())
    return render_template(
        "loaders/NativeLoader.java.j2",
        package=package,
        index=index_folder(package, plan.version.maven),
        candidates=[as_candidate(member.variant) for member in members],
        **template_values(plan, members),
    )


def needs_device_probe(plan: Plan, variant: Variant) -> bool:
    """Not on Android, where loading the driver's library is the test, nor where no compiler is known."""
    if variant.abi or variant.platform.is_declared or not as_candidate(variant).driver:
        return False
    holders = (file for file in plan.files if any(each.id == variant.id for each in file.variants))
    return any(loader_package(plan, file) for file in holders)


def device_probe(variant: Variant) -> str:
    """The C source of a library that a JVM can load only if the variant's driver has a device."""
    return render_template("loaders/devices/probe.c.j2", **as_candidate(variant)._asdict())
