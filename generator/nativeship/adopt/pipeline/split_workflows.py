"""Join a release of wheels that is spread over several workflows, such as one for each system."""

from collections.abc import Sequence

from nativeship.adopt.draft import Note
from nativeship.adopt.pipeline.roles import Roles
from nativeship.adopt.pipeline.tools.wheels.frontends import builds_a_distribution
from nativeship.core.findings import Place, listing


def join_workflows(chosen: Roles, workflows: Sequence[Roles]) -> list[Roles]:
    """Add to the chosen workflow what the others do for the same release. Returns those that were joined."""
    joined = []
    for other in (each for each in workflows if each is not chosen and _wheels(chosen)):
        if _only_uploads(other) or _builds_the_rest(chosen, other):
            joined.append(other)
            chosen.uploads = {**chosen.uploads, **other.uploads}
            chosen.builds |= other.builds
            chosen.rows |= other.rows
            chosen.joined += other.uploads
            chosen.notes += other.notes
            left = listing(f"`{job.id}`" for job in other.kept)
            message = f"imported too{f', but for {left}' * bool(left)}: delete it as well when you switch"
            chosen.notes.append(Note(message, Place(other.file)))
    return joined


def _only_uploads(other: Roles) -> bool:
    """Whether it builds nothing, and sends to PyPI what another workflow left in a release or in its run."""
    builds = other.uploads or any(map(builds_a_distribution, other.rows.values()))
    return not builds and {each.channel for each in other.shipments} == {"PyPI"}


def _builds_the_rest(chosen: Roles, other: Roles) -> bool:
    """Whether it releases as the chosen one does, and builds only wheels of that project that this lacks."""
    ours, theirs = _wheels(chosen), _wheels(other)
    is_alike = _releases(chosen) == _releases(other) and bool(chosen.shipments) == bool(other.shipments)
    is_same_project = {each[0] for each in theirs} <= {each[0] for each in ours}
    only_wheels = bool(theirs) and all(build.makes_wheels for build in other.uploads)
    return is_alike and is_same_project and only_wheels and ours.isdisjoint(theirs)


def _releases(roles: Roles) -> bool:
    return any("release" in each.stages for each in roles.shipments)


def _wheels(roles: Roles) -> set[tuple[str, ...]]:
    """Each wheel as its project's folder, its Python and its axes."""
    variants = (build.variant for build in roles.uploads if build.makes_wheels)
    return {
        (each.settings.get("source", "."), python, *each.axes.values())
        for each in variants
        for python in each.settings.get("python", ())
    }
