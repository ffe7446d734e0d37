"""A target for this machine, so that `ship` can try a Python project that publishes no wheel for it."""

from dataclasses import replace

from nativeship.facts.machine import this_arch, this_libc, this_system
from nativeship.model.plan import Plan
from nativeship.model.pythons import pythons_in, pythons_of
from nativeship.plan.make import make_plan
from nativeship.registry import PLATFORMS
from nativeship.spec.model import BuildSection, Target
from nativeship.spec.settings import Settings


def plan_for_this_machine(plan: Plan) -> Plan | None:
    """A plan of this machine's wheels. None if the spec builds no wheels, or has a variant for this machine.

    It takes only the build system, its folder and the Pythons, since other settings may be for one system.
    """
    system, arch = this_system(), this_arch()
    if system not in PLATFORMS or arch not in PLATFORMS[system].facts.ports:
        return None
    own = [each for each in plan.variants if each.toolchain.needs_pythons]
    arches = (arch, "universal2")
    if any(each.os == system and each.arch in arches and each.libc in (None, this_libc()) for each in own):
        return None
    driven = [each for each in plan.variants if pythons_in(Settings(system=each.settings.system))]
    pythons = dict.fromkeys(python for each in driven for python in pythons_of(each) if python.versions)
    if not pythons:
        return None
    first = driven[0].settings
    names = tuple(python.name for python in pythons)
    settings = {"system": first.system, "source": first.source, "python": names}
    axes = {"libc": (this_libc(),)} if "libc" in PLATFORMS[system].axes else {}
    target = Target(place=plan.spec.place, os=(system,), arch=(arch,), platform_axes=axes, settings=settings)
    packages = {name: replace(each, variants=None) for name, each in plan.spec.packages.items()}
    spec = replace(
        plan.spec,
        build=BuildSection(),
        backends={},
        targets=(target,),
        overrides=(),
        packages=packages,
        jobs={},
    )
    return make_plan(spec, plan.version)
