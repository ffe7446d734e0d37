"""The `ship` command."""

from pathlib import Path

import click

from nativeship.build.compiler_cache import shared_compiler_cache
from nativeship.check.spec import check_spec
from nativeship.cli.build import build_variants
from nativeship.cli.generate import print_changes
from nativeship.cli.options import directory_option, only_option
from nativeship.cli.report import print_findings, print_left_out, say
from nativeship.core.findings import counted, fail_on_errors
from nativeship.core.lock import locked_dist
from nativeship.model.layout import LOCAL_DIR, PACKAGES_DIR
from nativeship.model.obstacle import Obstacle
from nativeship.model.packages import ecosystems_in
from nativeship.package.make import make_packages
from nativeship.package.needs import obstacle
from nativeship.plan.make import load_plan
from nativeship.plan.this_machine import plan_for_this_machine
from nativeship.publish.run import publish_locally
from nativeship.render.tree import generate

_USES = {
    "maven": ("Maven and Gradle:", "maven"),
    "python": ("Python index:", "simple"),
    "download": ("Downloads:", "downloads"),
}


@click.command("ship")
@directory_option
@only_option
@click.option("--snapshot", is_flag=True, help="Give the packages a snapshot's version.")
def command(only: tuple[str, ...], snapshot: bool) -> None:
    """Generate, build, package and publish to dist/local/.

    Builds what this machine can, and names what it left out and what would enable it.
    Nothing leaves the machine.

    \b
    Examples:
      nativeship ship
      nativeship ship --only 'cpu-linux-*'
    """
    root = Path.cwd()
    plan = load_plan(root, snapshot)
    findings = check_spec(plan)
    fail_on_errors(findings)
    print_findings(findings, err=True)
    print_changes(generate(plan.spec, root))

    click.get_current_context().with_resource(locked_dist(root, say))
    local_only = []
    if not only and (local := plan_for_this_machine(plan)):
        plan = local
        local_only.append(f"`ship` built {plan.variants[0].id} for this machine, without the spec's settings")
        say(f"No target is for this machine, so it builds {plan.variants[0].id}, for {LOCAL_DIR}/ only.")
    selected = plan.select(only)
    with shared_compiler_cache(selected, root):
        not_built = build_variants(plan, selected, root, named=bool(only))
    built = {variant.id for variant in selected} - not_built.keys()
    obstacles = {name: found for name in plan.spec.packages if (found := obstacle(plan, name))}
    for name, package in plan.spec.packages.items():
        if job := package.made_by_job:
            obstacles[name] = Obstacle(
                f"the job `{job}` makes it", f"run `nativeship package --add {name}` after it"
            )
    for name, found in obstacles.items():
        print_left_out(f"package {name}", found.reason, found.remedy)
    left_out = [variant.id for variant in plan.variants if variant.id not in built]
    packed = make_packages(plan, root, left_out, list(obstacles), local_only=local_only)
    print_findings(packed.warnings, err=True)
    say(f"packed {counted(len(packed.files), 'file')} into {PACKAGES_DIR}/")

    publish_locally(root, plan.spec)
    say(f"\nShipped {len(built)} of {counted(len(plan.variants), 'variant')} to {LOCAL_DIR}/:")
    for channel, ecosystem in dict.fromkeys((file.channel, file.ecosystem) for file in packed.files):
        use, folder = _USES[ecosystem]
        say(f"  {use} {(root / LOCAL_DIR / channel / folder).as_uri()}")
        files = [file for file in packed.files if (file.channel, file.ecosystem) == (channel, ecosystem)]
        for each in (each for each in ecosystems_in(plan.spec) if each.name == ecosystem):
            for line in each.local_usage(files, plan.version, root / LOCAL_DIR / channel):
                say(f"    {line}")
