"""The plan: every variant, file, job and destination of a spec."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from nativeship.core.findings import Failure, Place, suggest
from nativeship.facts.registries import Registry
from nativeship.model.files import PackageFile
from nativeship.model.jobs import PlannedJob
from nativeship.model.publication import Mode, Publication
from nativeship.model.variant import Variant
from nativeship.model.version import Version
from nativeship.spec.model import Spec


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Everything that a spec yields, with every name decided. Later stages only read it."""

    spec: Spec
    version: Version
    variants: tuple[Variant, ...]
    files: tuple[PackageFile, ...]
    jobs: tuple[PlannedJob, ...]
    registries: Mapping[str, Registry]
    publications: Mapping[Mode, Publication]

    def destinations(self, file: PackageFile, mode: Mode) -> tuple[Registry, ...]:
        publication = self.publications.get(mode)
        return tuple(filter(file.goes_to, publication.registries)) if publication else ()

    def select(self, only: Sequence[str]) -> tuple[Variant, ...]:
        """The variants that `--only` names, or all of them."""
        ids = [variant.id for variant in self.variants]
        for pattern in only:
            if not any(fnmatchcase(id, pattern) for id in ids):
                message = f"no variant's id matches `{pattern}`"
                raise Failure.of(
                    "unknown-variant", message, Place(self.spec.place.file), help=suggest(pattern, ids)
                )
        return tuple(
            variant
            for variant in self.variants
            if any(fnmatchcase(variant.id, each) for each in only or ["*"])
        )
