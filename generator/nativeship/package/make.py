"""Make the files of a plan: gather, compress, write, read back, deliver."""

import shutil
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from nativeship.build.manifest import Manifest
from nativeship.build.sources import CurrentSources
from nativeship.checkout.shippable import Shippable
from nativeship.core.files import sha256_of
from nativeship.core.findings import Failure, Finding, counted, fail_on_errors
from nativeship.core.git import git
from nativeship.core.yamlfile import places_of
from nativeship.model.files import SBOM, PackageFile
from nativeship.model.plan import Plan
from nativeship.model.pythons import pythons_of
from nativeship.package.builds import (
    changed,
    left_out_warning,
    local_only_reasons,
    made_by_this_run,
    outdated,
    outdated_warning,
    read_builds,
    uncommitted,
)
from nativeship.package.compression import CORES, Compressor
from nativeship.package.entries import Entry, made
from nativeship.package.manifest import PackagesManifest, PackedFile
from nativeship.package.materials import Materials
from nativeship.package.needs import obstacle
from nativeship.package.output import deliver, staging_folder
from nativeship.package.packer import packer_of
from nativeship.package.sbom import sbom
from nativeship.package.tarballs import write_tar_gz
from nativeship.package.verification import READERS, Verifier
from nativeship.package.zips import write_zip
from nativeship.plan.files import narrowed


class Packed(NamedTuple):
    """The result of a `package` run."""

    manifest: PackagesManifest
    files: tuple[PackageFile, ...]
    warnings: tuple[Finding, ...]


def make_packages(
    plan: Plan,
    root: Path,
    left_out: Collection[str] = (),
    without: Collection[str] = (),
    progress: Callable[[str], None] = lambda _: None,
    local_only: Collection[str] = (),
) -> Packed:
    """`left_out` names variants and `without` packages. On a failure, `dist/packages/` stays as it was.

    `local_only` has the caller's reasons why the packages must not leave this machine.
    """
    root = root.absolute()
    left_out = tuple(sorted({each.id for file in plan.files for each in file.variants} & set(left_out)))
    packaged = narrowed(plan, left_out, without)
    if not packaged.files:
        advice = "select variants that a package ships" if plan.files else "add `packages` to matrix.yaml"
        raise Failure.of("no-packages", "there is nothing to package", help=advice)
    fail_on_errors(_obstacles(packaged))
    variants = list({variant.id: variant for file in packaged.files for variant in file.variants}.values())
    manifests = read_builds(root, variants)
    deviations = _deviations(packaged.files, manifests)
    packaged = narrowed(plan, left_out, without, deviations)
    shippable = Shippable(root, made_by_this_run(plan, manifests))
    with staging_folder(root) as scratch, closing(Compressor(scratch)) as compressor:
        materials = Materials(root, plan, packaged, manifests, compressor, progress, shippable, scratch)
        zips = (file for file in packaged.files if not _is_tarball(file))
        members = (member for file in zips for member in file.members if not pythons_of(member.variant))
        compressor.start(materials.natives(members))
        # All that needs no compressed library is done while they are at work.
        fail_on_errors(changed(root, variants, manifests))
        present = CurrentSources(root)
        older = outdated(plan, present, manifests)
        materials.warnings += outdated_warning(older)
        commit = present.checkout.commit if present.checkout else ""
        is_shallow = git(root, "rev-parse", "--is-shallow-repository") == "true"
        commit_count = 0 if is_shallow else int(git(root, "rev-list", "--count", "HEAD") or 0)
        staged = {file.key: scratch / str(number) for number, file in enumerate(packaged.files)}
        digests = _write_files(materials, staged)
        for packer in dict.fromkeys(packer_of(file.package) for file in packaged.files if file.package_name):
            packer.test(staged, materials)
        inside = {file.key: sorted({each.id for each in file.variants}) for file in packaged.files}
        files = {
            key: PackedFile(digests[key], path.stat().st_size, inside[key]) for key, path in staged.items()
        }
        manifest = PackagesManifest(
            plan.version,
            commit,
            commit_count,
            left_out,
            files,
            tuple(sorted(without)),
            tuple(older),
            uncommitted(plan, present, manifests, shippable),
            untracked=tuple(sorted(shippable.untracked)),
            local_only=(*local_only, *local_only_reasons(manifests, deviations)),
            deviations=deviations,
        )
        materials.warnings += left_out_warning(shippable)
        deliver(root, staged, manifest)
    return Packed(manifest, packaged.files, tuple(dict.fromkeys(materials.warnings)))


def _deviations(files: Sequence[PackageFile], manifests: Mapping[str, Manifest]) -> dict[str, str]:
    """By key, the files that this machine's builds give another name, or none.

    Wheels for two versions of glibc may both get this machine's tag. Then only one is packed.
    """
    built = [
        (each, packer_of(each.package).built_name(each, manifests)) for each in files if each.package_name
    ]
    taken = {(file.channel, name) for file, name in built if name == file.name}
    deviations = {}
    for file, name in built:
        if name != file.name:
            deviations[file.key] = "" if (file.channel, name) in taken else name
            taken.add((file.channel, name))
    return deviations


def _obstacles(plan: Plan) -> Iterator[Finding]:
    for name in dict.fromkeys(file.package_name for file in plan.files if file.package_name):
        if found := obstacle(plan, name):
            advice = f"{found.remedy}; or leave it out with `--without {name}`"
            yield Finding("missing-tool", f"cannot make `{name}`: {found.reason}", places_of(name), advice)


def _is_tarball(file: PackageFile) -> bool:
    return file.name.endswith(".tar.gz")


def _write_files(materials: Materials, staged: Mapping[str, Path]) -> dict[str, str]:
    """Writes each file to its staged path. Returns their digests, by key."""
    digests: dict[str, str] = {}
    archives: list[tuple[PackageFile, list[Entry]]] = []
    for file in materials.packaged.files:
        if not file.package_name:
            continue
        contents = packer_of(file.package).contents(file, materials)
        if isinstance(contents, Entry):
            digests[file.key] = write_whole(contents, staged[file.key])
        else:
            archives.append((file, contents))
    for packer in dict.fromkeys(packer_of(file.package) for file, _ in archives):
        fail_on_errors(packer.conflicts([each for each in archives if packer_of(each[0].package) is packer]))
    digests |= _write_archives(materials, {file.key: entries for file, entries in archives}, staged)
    for file in materials.packaged.files:
        if not file.package_name:
            inventory = made(file.name, _inventory(file, digests, materials))
            digests[file.key] = write_whole(inventory, staged[file.key])
    return digests


def write_whole(entry: Entry, target: Path) -> str:
    if isinstance(entry.content, Path):
        shutil.copyfile(entry.content, target)
    else:
        target.write_bytes(entry.content)
    if sha256_of(target) != entry.sha256:
        message = f"{entry.origin} changed while it was copied"
        raise Failure.of("changed-file", message, help="run `nativeship package` again")
    return entry.sha256


def _write_archives(
    materials: Materials, contents: Mapping[str, list[Entry]], staged: Mapping[str, Path]
) -> dict[str, str]:
    files = [file for file in materials.packaged.files if file.key in contents]
    materials.progress(f"Packing {counted(len(files), 'file')}")
    zips = list(filterfalse(_is_tarball, files))
    materials.compressor.start(entry for file in zips for entry in contents[file.key])
    # Reading back takes memory too, so the two do not overlap.
    materials.compressor.wait()

    def finish(file: PackageFile) -> tuple[str, str]:
        path, entries = staged[file.key], contents[file.key]
        if _is_tarball(file):
            write_tar_gz(path, entries, materials.compressor)
        else:
            with path.open("wb") as target:
                write_zip(target, entries, materials.compressor)
        digest = readers.submit(sha256_of, path)
        verifier.check(path, file.key, entries)
        return file.key, digest.result()

    with ThreadPoolExecutor(READERS) as readers, ThreadPoolExecutor(CORES) as writers:
        verifier = Verifier(readers)
        return dict([*writers.map(finish, zips), *map(finish, filter(_is_tarball, files))])


def _inventory(file: PackageFile, digests: Mapping[str, str], materials: Materials) -> str:
    """The SBOM or the list of checksums. The plan puts the checksums last, so that they cover the SBOM."""
    if file.kind != SBOM:
        return checksums(file, digests, materials.packaged)
    beside = (each for each in materials.packaged.files if each.channel == file.channel)
    return sbom([each for each in beside if not each.is_companion], digests, materials)


def checksums(file: PackageFile, digests: Mapping[str, str], packaged: Plan) -> str:
    """The plan puts the checksums after the SBOM, which they cover."""
    beside = [each for each in packaged.files if each.channel == file.channel and each is not file]
    return "".join(
        f"{digests[each.key]}  {each.name}\n" for each in sorted(beside, key=lambda each: each.name)
    )
