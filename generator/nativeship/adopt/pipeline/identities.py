"""Which of a pipeline's builds are one variant, and which need an id of their own."""

from collections.abc import Mapping, Sequence

from nativeship.adopt.pipeline.model import Build
from nativeship.adopt.pipeline.roles import Roles
from nativeship.adopt.pipeline.tools.wheels.variants import add_wheels, wheel_identity
from nativeship.check.wiring.naming import has_word
from nativeship.facts.platforms import systems
from nativeship.formats.holes import without_holes
from nativeship.formats.names import platform_in, words_in
from nativeship.formats.workflows.model import ArtifactUpload

_MAX_ID_ENDING = 40


def merge_repeats(roles: Roles) -> None:
    """Jobs that build one platform's wheels for different Pythons are one variant, and so are equal jobs."""
    firsts: dict[str, Build] = {}
    merged: dict[Build, Build] = {}
    uploads: dict[Build, list[ArtifactUpload]] = {}
    for build, its in roles.uploads.items():
        settings = build.variant.settings
        if build.makes_wheels:
            for upload in its:
                roles.pythons.setdefault(upload, set()).update(settings.get("python", ()))
            deciding = wheel_identity(build.variant)
        else:
            deciding = [settings, [upload.name for upload in its]]
        first = merged[build] = firsts.setdefault(repr([build.variant.axes, deciding, build.left_out]), build)
        uploads.setdefault(first, []).extend(its)
        if build.makes_wheels:
            add_wheels(first.variant, build.variant, build.keeps_step)
    roles.uploads = uploads
    roles.builds = {leg: [merged[build] for build in builds] for leg, builds in roles.builds.items()}


def tell_apart(uploads: Mapping[Build, Sequence[ArtifactUpload]]) -> None:
    """Give an id to builds with the same axes, from the words in which their artifacts or jobs differ."""
    groups: dict[str, list[Build]] = {}
    for build in (each for each in uploads if not each.left_out):
        groups.setdefault(build.variant.id, []).append(build)
    for id, group in (each for each in groups.items() if each[1][1:]):
        by_artifact = _endings(["".join(each.name for each in uploads[build][:1]) for build in group])
        by_job = _endings([build.job for build in group])
        by_minimum = [each.variant.settings.get("glibc", "").replace(".", "_") for each in group]
        by_kind = ["wheels" * each.makes_wheels for each in group]
        by_number = ["", *map(str, range(2, len(group) + 1))]
        options = (by_kind, by_minimum, by_artifact, by_job, by_number)
        endings = next(each for each in options if len(set(each)) == len(group))
        for build, ending in zip(group, endings, strict=True):
            # A word such as `pypy` stays at the end, where a glob finds it.
            template = build.variant.settings.get("id", "")
            own = template.replace("{id}", f"{{id}}-{ending}") if "{id}" in template else f"{id}-{ending}"
            build.variant.settings |= {"id": own} if ending else {}


def _endings(names: Sequence[str]) -> list[str]:
    words = list(map(_telling_words, names))
    shared = set(words[0]).intersection(*words)
    return ["-".join(word for word in each if word not in shared)[:_MAX_ID_ENDING] for each in words]


def _telling_words(name: str) -> list[str]:
    of_arch = words_in(" ".join(platform_in(name).spellings))
    words = words_in(without_holes(name))
    telling = (word for word in words if word not in of_arch and platform_in(word).os not in systems())
    return [word for word in telling if not has_word(word, "libraries", "outputs")]
