"""`type: wheel`: a wheel for each platform."""

from collections.abc import Iterable, Iterator, Sequence

from packaging.version import InvalidVersion

from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of
from nativeship.model.files import Member, PackageFile
from nativeship.model.packages import FilePlanner, Form, PackageType
from nativeship.model.variant import Variant
from nativeship.packagetypes.python.ecosystem import PYTHON
from nativeship.packagetypes.python.keys import Wheel
from nativeship.packagetypes.python.names import import_name, python_version, wheel_name, with_fallbacks
from nativeship.packagetypes.wheel.conflicts import mixed_backends, shared_installs

_DISTRIBUTION = Form("distribution", r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?", "mylib-{backend}")


class WheelType(PackageType[Wheel]):
    keys = Wheel
    ecosystem = PYTHON
    packer = f"{__name__}.packing:PACKER"
    default_download = "a wheel"
    needs_portable_minimum = True

    def files(self, package: Wheel, planner: FilePlanner) -> Iterator[PackageFile]:
        for variant in planner.selected(package.variants):
            if tag := variant.platform.wheel_tag(variant):
                yield from _files(package, planner, variant, tag)

    def finish(self, files: Sequence[PackageFile]) -> Iterable[PackageFile]:
        return with_fallbacks(files)

    def conflicts(self, files: Sequence[PackageFile]) -> Iterator[Finding]:
        for file in files:
            yield from mixed_backends(file)
        yield from shared_installs(files)


def _files(wheel: Wheel, planner: FilePlanner, variant: Variant, tag: str) -> Iterator[PackageFile]:
    distribution, version = planner.checked(_DISTRIBUTION, wheel.distribution, variant), planner.version
    try:
        stem = f"{wheel_name(distribution)}-{python_version(version)}"
    except InvalidVersion:
        message = f"wheels cannot have the version `{version.python}`"
        places = (*places_of(version.base), wheel.place)
        planner.findings.append(Finding("version", message, places, "use one like `1.4.0` or `1.4.0-rc1`"))
        return
    source = planner.text(wheel.from_, variant)
    default = f"{import_name(distribution, source)}/native/{{id}}"
    member = Member(variant, planner.folder(wheel.path or default, variant), private_names=True)
    fields = {"distribution": distribution, "source": source}
    yield planner.file(f"{stem}-py3-none-{tag}.whl", "wheel", variant, member, platform_tag=tag, **fields)
    if wheel.sdist:
        traits = {"is_companion": True, "needs_variants": False}
        yield planner.file(f"{stem}.tar.gz", "sdist", variant, **fields, **traits)


PACKAGE_TYPE = WheelType()
