"""Make the files of a plan: gather, compress, write, read back, deliver."""

import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from nativeship.core.files import sha256_of
from nativeship.core.findings import Failure, Finding, counted, fail_on_errors
from nativeship.core.git import git
from nativeship.core.yamlfile import places_of
from nativeship.package.builds import outdated, read_builds
from nativeship.package.compression import CORES, Compressor
from nativeship.package.containers import write_tar_gz, write_zip
from nativeship.package.entries import Entry
from nativeship.package.manifest import PackagesManifest, PackedFile
from nativeship.package.materials import Materials
from nativeship.package.needs import obstacle
from nativeship.package.output import deliver
from nativeship.package.sbom import sbom
from nativeship.package.types import CONTENTS
from nativeship.package.verification import READERS, Verifier
from nativeship.plan.conflicts import Install, install_conflicts
from nativeship.plan.files import narrowed
from nativeship.plan.model import PACKAGES_DIR, PackageFile, Plan
from nativeship.render.descriptors.maven import pom


class Packed(NamedTuple):
    manifest: PackagesManifest
    files: tuple[PackageFile, ...]
    warnings: tuple[Finding, ...]


def make_packages(
    plan: Plan,
    root: Path,
    left_out: Collection[str] = (),
    without: Collection[str] = (),
    progress: Callable[[str], None] = lambda _: None,
) -> Packed:
    """`left_out` names variants and `without` packages. On a failure, `dist/packages/` stays as it was."""
    root = root.absolute()
    left_out = tuple(sorted({each.id for file in plan.files for each in file.variants} & set(left_out)))
    packaged = narrowed(plan, left_out, without)
    if not packaged.files:
        advice = "select variants that a package ships" if plan.files else "add `packages` to matrix.yaml"
        raise Failure.of("no-packages", "there is nothing to package", help=advice)
    fail_on_errors(_obstacles(packaged))
    variants = {variant.id: variant for file in packaged.files for variant in file.variants}
    manifests = read_builds(root, list(variants.values()))
    # Beside dist/packages/, so that finished files are moved, not copied.
    with tempfile.TemporaryDirectory(prefix=".packing-", dir=(root / PACKAGES_DIR).parent) as scratch:
        staged = {file.key: Path(scratch, str(number)) for number, file in enumerate(packaged.files)}
        materials = Materials(root, plan, packaged, manifests, Compressor(Path(scratch)), progress)
        digests = _write_containers(materials, staged)
        for file in packaged.files:
            if file.kind not in CONTENTS:
                staged[file.key].write_bytes(_text(file, digests, materials).encode())
                digests[file.key] = sha256_of(staged[file.key])
        files = {key: PackedFile(digests[key], path.stat().st_size) for key, path in staged.items()}
        commit = git(root, "rev-parse", "HEAD") or ""
        commit_count = int(git(root, "rev-list", "--count", "HEAD") or 0)
        manifest = PackagesManifest(
            plan.version, commit, commit_count, left_out, files, tuple(sorted(without))
        )
        deliver(root, staged, manifest)
    warnings = dict.fromkeys([*outdated(plan, root, manifests), *materials.warnings])
    return Packed(manifest, packaged.files, tuple(warnings))


def _obstacles(plan: Plan) -> Iterator[Finding]:
    for name in dict.fromkeys(file.package_name for file in plan.files if file.package_name):
        if found := obstacle(plan, name):
            advice = f"{found.remedy}; or leave it out with `--without {name}`"
            yield Finding("missing-tool", f"cannot make `{name}`: {found.reason}", places_of(name), advice)


def _write_containers(materials: Materials, staged: Mapping[str, Path]) -> dict[str, str]:
    """Their digests, by key."""
    files = [file for file in materials.packaged.files if file.kind in CONTENTS]
    contents = {file.key: CONTENTS[file.kind](file, materials) for file in files}
    wheels = (file for file in files if file.kind == "wheel")
    fail_on_errors(
        install_conflicts(Install(each.path, file) for file in wheels for each in contents[file.key])
    )
    materials.progress(f"Packing {counted(len(files), 'file')}")
    tarballs = [key for key in contents if key.endswith(".tar.gz")]
    zips = [key for key in contents if key not in tarballs]
    materials.compressor.prepare(entry for key in zips for entry in contents[key])

    def finish(key: str) -> tuple[str, str]:
        _write(staged[key], key, contents[key], materials.compressor)
        verifier.check(staged[key], key, contents[key])
        return key, sha256_of(staged[key])

    with ThreadPoolExecutor(READERS) as readers, ThreadPoolExecutor(CORES) as writers:
        verifier = Verifier(readers)
        return {**dict(writers.map(finish, zips)), **dict(map(finish, tarballs))}


def _write(path: Path, name: str, entries: Sequence[Entry], compressor: Compressor) -> None:
    if name.endswith(".tar.gz"):
        write_tar_gz(path, entries, compressor)
    else:
        with path.open("wb") as target:
            write_zip(target, entries, compressor)


def _text(file: PackageFile, digests: Mapping[str, str], materials: Materials) -> str:
    """The files that are no containers. The plan puts each after those that it speaks of."""
    if file.kind == "pom":
        return pom(materials.packaged, file, materials.java(file).inherited)
    beside = [each for each in materials.packaged.files if each.channel == file.channel and each is not file]
    if file.kind == "sbom":
        return sbom([each for each in beside if not each.is_companion], digests, materials)
    return "".join(
        f"{digests[each.key]}  {each.name}\n" for each in sorted(beside, key=lambda each: each.name)
    )
