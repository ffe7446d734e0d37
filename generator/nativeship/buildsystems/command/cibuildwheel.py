"""The variables that make cibuildwheel, in a `command`, build just one variant's wheels.

See https://cibuildwheel.pypa.io/en/stable/options/
"""

from collections.abc import Iterator

from nativeship.buildsystems.pep517.options import version_environment
from nativeship.formats.python.cibuildwheel import Options, platform_of_tag
from nativeship.formats.python.project import PythonProject
from nativeship.model.pythons import CPYTHON_MINORS, Python, pythons_of
from nativeship.model.variant import Variant


def cibuildwheel_environment(variant: Variant, project: PythonProject) -> dict[str, str]:
    platform, ending = platform_of_tag(variant.platform.wheel_tag(variant) or "")
    builds = (f"{name}-{ending}" for python in pythons_of(variant) for name in _interpreters(python))
    version = version_environment(project, variant.placeholders["version"])
    options = Options(project.get("tool.cibuildwheel", dict), platform, variant.settings.env)
    return {
        **version,
        "CIBW_PLATFORM": platform,
        "CIBW_ARCHS": "all",
        "CIBW_BUILD": " ".join(builds),
        "CIBW_ENVIRONMENT_PASS_LINUX": " ".join([*options.words("environment-pass"), *version]),
    }


def _interpreters(python: Python) -> Iterator[str]:
    """A wheel for many Pythons is built with the first that the project selects, and tested with the rest."""
    if python.spans_versions:
        yield from (f"cp3{minor}" for minor in range(max(python.minor, 6), CPYTHON_MINORS.stop))
    else:
        yield python.name.partition("-")[0]
