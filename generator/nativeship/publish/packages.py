"""Check `dist/packages/` against its manifest, the spec and the tag."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from nativeship.core.files import sha256_of
from nativeship.core.findings import Finding, Place, Severity, listing
from nativeship.core.git import git
from nativeship.core.yamlfile import places_of
from nativeship.model.files import PackageFile
from nativeship.model.layout import PACKAGES_DIR
from nativeship.model.plan import Plan
from nativeship.model.publication import Mode
from nativeship.package.manifest import MANIFEST_PATH, PackagesManifest
from nativeship.plan.ref_filters import passes
from nativeship.plan.version import DEFAULT_TAGS, version_of_tag
from nativeship.publish.history import resolve
from nativeship.publish.model import ATTESTATION_SUFFIX, Upload
from nativeship.publish.pacing import in_parallel

_AGAIN = "run `nativeship package` again"


def packaged_uploads(
    root: Path, plan: Plan, manifest: PackagesManifest
) -> tuple[list[Upload], list[Finding]]:
    """The planned files that `package` made, and what is wrong with the others."""

    def upload_of(file: PackageFile) -> Upload | Finding:
        path, packed = root / file.path, manifest.files.get(file.key)
        if not packed or not path.is_file():
            return Finding("package-missing", f"{file.path} is planned and missing", help=_AGAIN)
        planned = {variant.id for variant in file.variants}
        if packed.variants is not None and (changed := sorted(planned ^ set(packed.variants))):
            message = f"{file.path} and the spec disagree on whether it holds {listing(changed)}"
            return Finding("package-changed", message, help=_AGAIN)
        return Upload(file, path, packed.sha256, path.stat().st_size)

    results = [upload_of(file) for file in plan.files]
    findings = [each for each in results if isinstance(each, Finding)]
    if unplanned := sorted(manifest.files.keys() - {file.key for file in plan.files}):
        message = f"the packages were made from another spec, which had {listing(unplanned)}"
        findings.append(Finding("package-changed", message, (Place(MANIFEST_PATH),), _AGAIN))
    return [each for each in results if isinstance(each, Upload)], findings


def changed_files(uploads: Sequence[Upload]) -> Iterator[Finding]:
    """The files that no longer have the digest that the manifest gives them."""
    digests = in_parallel(sha256_of, [upload.path for upload in uploads])
    for upload, digest in zip(uploads, digests, strict=True):
        if digest != upload.sha256:
            message = f"{upload.file.path} has changed since it was packaged"
            yield Finding("package-changed", message, help=_AGAIN)


def foreign_files(
    root: Path, plan: Plan, manifest: PackagesManifest, severity: Severity
) -> Iterator[Finding]:
    """Files that someone put beside the packages, perhaps expecting them to be published."""
    folder = root / PACKAGES_DIR
    ours = {*manifest.files, *(file.key for file in plan.files), Path(MANIFEST_PATH).name}
    keys = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir())
    visible = (key for key in keys if "/." not in f"/{key}")
    if foreign := sorted(key for key in visible if key.removesuffix(ATTESTATION_SUFFIX) not in ours):
        message = f"{PACKAGES_DIR}/ has {listing(foreign)}, which the spec does not publish"
        advice = "move or delete it, or add a package for it to the spec"
        yield Finding("foreign-file", message, (Place(f"{PACKAGES_DIR}/{foreign[0]}"),), advice, severity)


def unfit_to_share(plan: Plan, manifest: PackagesManifest, mode: Mode) -> Iterator[Finding]:
    """Why these packages may go to `local` only."""
    version, declared = manifest.version, plan.spec.project.version
    if manifest.is_partial:
        message = f"the packages lack {listing([*manifest.left_out, *manifest.without])}"
        yield Finding("package-missing", message, help="build and package everything, or use `--to local`")
    for reason in manifest.local_only:
        yield Finding("local-only", reason, help="use `--to local`, or publish the workflow's packages")
    if manifest.of_other_code:
        message = f"files that the build read were changed after building {listing(manifest.of_other_code)}"
        yield Finding("outdated-build", message, help="run `nativeship build` and `nativeship package` again")
    if version.snapshot and manifest.commit and not manifest.commit_count:
        message = "the packages were made in a shallow clone, which cannot tell a snapshot's number"
        advice = "run `git fetch --unshallow --tags`, then `nativeship package --snapshot`"
        yield Finding("version", message, help=advice)
    if version.snapshot != (mode == "snapshot"):
        advice = "run `nativeship package --snapshot`" if mode == "snapshot" else f"{_AGAIN}, for a release"
        yield Finding("version", f"the packages are of {version.maven}, which is no {mode}", help=advice)
    elif mode == "release" and isinstance(declared, str) and declared != version.base:
        message = f"the packages are of {version.base}, and the spec says {declared}"
        yield Finding("version", message, places_of(declared), _AGAIN)


def uncommitted_changes(manifest: PackagesManifest) -> Iterator[Finding]:
    """A snapshot may have edits, but no file that git does not know: that could be a secret."""
    if changed := manifest.untracked if manifest.version.snapshot else manifest.uncommitted:
        message = f"the packages were made with uncommitted changes to {listing(changed)}"
        advice = (
            "commit or undo them, or delete those that an earlier build made or fetched; "
            "then build and package again. `--allow-dirty` publishes them as they are"
        )
        yield Finding("uncommitted", message, help=advice)


def release_tag(root: Path, plan: Plan, manifest: PackagesManifest) -> tuple[str, Finding | None]:
    """The tag that the release goes under, and what is wrong with it, if anything."""
    version, commit = manifest.version.base, manifest.commit
    publication = plan.publications.get("release")
    filters = (publication.tags if publication else ()) or DEFAULT_TAGS
    ref = os.environ.get("GITHUB_REF", "").strip()
    if ref.startswith("refs/tags/"):
        tags = [ref.removeprefix("refs/tags/")]
    else:
        released = resolve(root, commit or "HEAD")
        at_commit = (git(root, "tag", "--no-column", "--points-at", released) or "") if released else ""
        tags = [tag for tag in at_commit.split() if passes(tag, filters)]
    tag = next((each for each in tags if version_of_tag(each) == version), _usual_tag(version, filters))
    tagged = resolve(root, f"refs/tags/{tag}")
    if tags and tag not in tags:
        message = f"the tag is {listing(tags)}, and the packages are of version {version}"
        return tag, Finding("tag", message, help="make the tag and `project.version` agree")
    if tagged and commit and tagged != commit:
        message = f"{tag} is commit {tagged[:10]}, and the packages were made from {commit[:10]}"
        return tag, Finding("tag", message, help="build and package the tagged commit, or raise the version")
    from_branch = publication and publication.branches
    if not tags and not from_branch and (ref or resolve(root, "HEAD")):
        message = f"a release of {version} needs its tag, and this commit has none"
        return tag, Finding("tag", message, help=f"run `git tag {tag}`, or use `--to local`")
    return tag, None


def _usual_tag(version: str, filters: Sequence[str]) -> str:
    """The version with a filter's prefix, such as `lib-v1.0` for the filter `lib-v[0-9]*`."""
    prefixes = [re.split(r"[*\[]", each)[0] for each in filters]
    candidates = (prefix + version for prefix in (*prefixes, "v"))
    fitting = (tag for tag in candidates if passes(tag, filters) and version_of_tag(tag) == version)
    return next(fitting, f"v{version}")
