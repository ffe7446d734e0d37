"""The plan as tables and as JSON."""

from collections.abc import Mapping, Sequence

from nativeship.core.findings import counted, listing
from nativeship.core.tables import table
from nativeship.model.files import PackageFile
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.plan.devices import Coverage, coverage
from nativeship.plan.graph import variants_by_job
from nativeship.registry import PLATFORMS


def plan_as_json(
    plan: Plan, variants: Sequence[Variant], fingerprints: Mapping[str, str], always_built: Mapping[str, str]
) -> dict[str, object]:
    files = _files_of(plan, variants)
    return {
        "name": plan.spec.project.name,
        "version": plan.version.maven,
        "variants": [
            _variant_as_json(variant, fingerprints[variant.id])
            | {"always_built": always_built.get(variant.id)}
            for variant in variants
        ],
        "files": [_file_as_json(plan, file) for file in files if not file.is_companion],
        "companions": [_file_as_json(plan, file) for file in files if file.is_companion],
        "devices": [
            {"name": each.device.name, "variants": [variant.id for variant in each.variants]}
            for each in coverage(plan)
        ],
    }


def plan_as_tables(plan: Plan, variants: Sequence[Variant], report_format: str) -> str:
    files = [file for file in _files_of(plan, variants) if not file.is_companion]
    title = f"{plan.spec.project.name} {plan.version.maven}"
    sections = [f"{title}: {counted(len(variants), 'variant')}, {counted(len(files), 'file')}"]
    rows = [
        (each.id, str(each.cpu), each.floor, each.toolchain.name, ", ".join(each.runner)) for each in variants
    ]
    sections.append(table(("Variant", "CPU", "Needs", "Toolchain", "Runner"), rows, report_format))
    if any(variant.group for variant in variants):
        jobs = [
            (job, ", ".join(each.id for each in built)) for job, built in variants_by_job(variants).items()
        ]
        sections.append(table(("Job", "Builds"), jobs, report_format))
    if files:
        header = ("File", *(f"{mode.title()} to" for mode in plan.publications), "Holds")
        sections.append(table(header, [_file_row(plan, file) for file in files], report_format))
    if devices := coverage(plan):
        sections.append(table(("Device", "Runs", "With a driver"), map(_device_row, devices), report_format))
    return "\n\n".join(sections)


def _files_of(plan: Plan, variants: Sequence[Variant]) -> list[PackageFile]:
    if len(variants) == len(plan.variants):
        return list(plan.files)
    ids = {variant.id for variant in variants}
    return [file for file in plan.files if any(variant.id in ids for variant in file.variants)]


def _destinations(plan: Plan, file: PackageFile) -> dict[str, list[str]]:
    return {mode: [registry.name for registry in plan.destinations(file, mode)] for mode in plan.publications}


def _file_row(plan: Plan, file: PackageFile) -> list[str]:
    destinations = [", ".join(names) or "-" for names in _destinations(plan, file).values()]
    return [file.key, *destinations, listing((variant.id for variant in file.variants), limit=3) or "-"]


def _device_row(covered: Coverage) -> list[str]:
    best, *others = [variant.id for variant in covered.variants] or ["nothing"]
    return [covered.device.name, best, ", ".join(others)]


def _variant_as_json(variant: Variant, fingerprint: str) -> dict[str, object]:
    names = ("id", "os", "arch", "abi", "api", "libc", "march", "backend", "classifier")
    # Every variant has every system's key for its minimum version, null where it does not apply.
    minimums: dict[str, str | None] = {
        each.minimum_key: None for each in PLATFORMS.values() if each.minimum_key
    }
    if key := variant.platform.minimum_key:
        minimums[key] = variant.minimum
    return {
        **{name: getattr(variant, name) for name in names},
        "toolchain": variant.toolchain.name,
        "runner": variant.runner,
        "container": variant.container,
        **{key: value for key, value in minimums.items() if key not in names},
        "job": variant.job,
        "artifact": variant.artifact,
        "cpu": str(variant.cpu),
        "publish": variant.settings.publish,
        "fingerprint": fingerprint,
    }


def _file_as_json(plan: Plan, file: PackageFile) -> dict[str, object]:
    return {
        "name": file.name,
        "package": file.package_name,
        "variants": [variant.id for variant in file.variants],
        "kind": file.kind,
        "path": file.path,
        "destinations": _destinations(plan, file),
    }
