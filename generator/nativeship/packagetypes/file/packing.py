"""Take over a file that a custom job made."""

from dataclasses import replace

from nativeship.audit.job_file import audit_job_file
from nativeship.core.findings import Failure, fail_on_errors
from nativeship.core.yamlfile import places_of
from nativeship.model.files import PackageFile
from nativeship.package.entries import Entry, copied
from nativeship.package.materials import Materials
from nativeship.package.packer import Packer
from nativeship.packagetypes.file import JobFile


class JobFilePacker(Packer):
    """The packer that copies a custom job's file as it is."""

    def contents(self, file: PackageFile, materials: Materials) -> Entry:
        path = materials.root / file.source
        if not path.is_file() or not materials.shippable.admits(path, named=True):
            message = f"the job `{file.package.made_by_job}` has not made {file.source}"
            advice = f"run the job's commands first, or leave it out with `--without {file.package_name}`"
            raise Failure.of("missing-source", message, *places_of(file.source), help=advice)
        assert isinstance(file.package, JobFile)
        if file.package.audit:
            findings = audit_job_file(path, file.name, file.variants or materials.plan.variants)
            advice = f"; or set `audit: false` in the package `{file.package_name}`"
            fail_on_errors(
                replace(each, help=each.help + advice) for each in findings if each.severity == "error"
            )
            materials.warnings += findings
        return copied(file.name, path, file.source)


PACKER = JobFilePacker()
