"""Replace the downloads of artifacts that no longer exist by copies from where nativeship puts the files."""

import re
from shlex import quote

from nativeship.adopt.draft import Block, Note
from nativeship.adopt.pipeline.model import Build
from nativeship.adopt.pipeline.roles import Roles
from nativeship.adopt.pipeline.tools.wheels import sdist_steps
from nativeship.adopt.python_tags import in_order
from nativeship.formats.paths import Glob, is_known, shown
from nativeship.formats.workflows.model import ArtifactDownload, ArtifactUpload, WorkflowJob
from nativeship.model.layout import PACKAGES_DIR, VARIANTS_DIR
from nativeship.model.pythons import Python

_EXTENSION = re.compile(r"(\.tar)?\.[a-z]+$")


class ArtifactSteps:
    """The artifact steps of custom jobs, rewired for the generated workflow.

    `inputs` has the upload of each custom job that builds download. It becomes that job's `artifact`.
    """

    def __init__(self, roles: Roles) -> None:
        self.roles = roles
        self.inputs: dict[WorkflowJob, ArtifactUpload] = {}
        for leg, builds in roles.builds.items():
            downloads = [each for each in leg.all(ArtifactDownload) if not self._is_the_sdist(each)]
            for upload in (each for download in downloads for each in roles.delivered(download)):
                self._make_input(upload)
            if lines := [line for each in downloads for line in self.copies(each)]:
                for settings in (build.variant.settings for build in builds):
                    settings["setup"] = [script_step(lines), *settings.get("setup", ())]

    def _is_the_sdist(self, download: ArtifactDownload) -> bool:
        """Wheels are now built from the checkout."""
        return any(sdist_steps(self.roles.rows[each.leg]) for each in self.roles.delivered(download))

    def _make_input(self, upload: ArtifactUpload) -> None:
        paths = [shown(path) for path in upload.paths]
        is_one_path = len(paths) == len(upload.job.legs) == 1 and not re.search(r"[*«]|^[/~]|^\.$", paths[0])
        if not (
            is_one_path
            and upload.job in self.roles.kept
            and self.inputs.setdefault(upload.job, upload) is upload
        ):
            message = f"builds no longer get `{upload.name}`: a job passes on one path, under `artifact`"
            self.roles.notes.append(Note(message, upload.name.place))

    def still_exists(self, upload: ArtifactUpload) -> bool:
        is_kept = any(job in self.roles.kept for job in upload.job.callers)
        return is_kept and self.inputs.get(upload.job) is not upload

    def copies(self, download: ArtifactDownload) -> list[str]:
        """The commands that put files where the download did."""
        lines: list[str] = []
        for upload in (each for each in self.roles.delivered(download) if not self.still_exists(each)):
            folder = self.roles.folder_of(download, upload)
            if is_known(folder):
                lines += self._copies(upload, folder)
            else:
                message = f"only a run can tell where this puts `{upload.name}`: copy its files from dist/"
                self.roles.notes.append(Note(message, download.step.place))
        return lines

    def _copies(self, upload: ArtifactUpload, folder: Glob) -> list[str]:
        target = shown(folder)
        if self.inputs.get(upload.job) is upload:
            path = upload.paths[0]
            is_a_file = bool(_EXTENSION.search(path[-1]))
            is_in_place = folder == (path[:-1] if is_a_file else path)
            return [] if is_in_place else _copy(quote(shown(path) + "/." * (not is_a_file)), target)
        if not (builds := self.roles.builds_in(upload)):
            endings = (found[0] if (found := _EXTENSION.search(shown(path))) else "" for path in upload.paths)
            return _copy(" ".join(f"{PACKAGES_DIR}/*{each}" for each in dict.fromkeys(endings)), target)
        lines = []
        for build in (each for each in builds if not each.left_out):
            inner, source = f"{target}/{build.folder}".rstrip("/"), f"{VARIANTS_DIR}/{build.variant.id}"
            lines += _copy(
                self._wheels(upload, build, source) if build.makes_wheels else f"{source}/.", inner
            )
            lines += [] if build.makes_wheels else [f"rm {quote(f'{inner}/manifest.json')}"]
        return lines

    def _wheels(self, upload: ArtifactUpload, build: Build, folder: str) -> str:
        """Globs for those of a variant's wheels that the upload held."""
        built, held = set(build.variant.pythons), self.roles.pythons[upload]
        globs = ["*"] if built <= held else [f"*-{Python(name).tag}-*" for name in in_order(built & held)]
        return " ".join(f"{folder}/{each}.whl" for each in globs)


def script_step(lines: list[str]) -> Block:
    return Block(shell="bash", run="\n".join([*_without_repeats(lines), ""]))


def _without_repeats(lines: list[str]) -> list[str]:
    return [line for at, line in enumerate(lines) if not line.startswith("mkdir") or line not in lines[:at]]


def _copy(sources: str, folder: str) -> list[str]:
    return [f"mkdir -p {quote(folder)}", f"cp -R {sources} {quote(folder)}"]
