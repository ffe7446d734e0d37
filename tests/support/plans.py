"""Plans from small specs, and variants that look built without a compiler."""

from pathlib import Path
from textwrap import dedent

from nativeship.build.manifest import describe, write_manifest
from nativeship.check.spec import check_spec
from nativeship.core.findings import Failure
from nativeship.core.yamlfile import parse_yaml
from nativeship.model.version import Version
from nativeship.plan.make import make_plan
from nativeship.spec.load import read_spec
from tests.support.tools import write_files

HEADER = """\
project: {name: demo, version: 1.0.0, description: A demo, url: "https://github.com/example/demo", \
license: MIT, developers: Example}
tool: vendor/nativeship
"""


def spec_text(body):
    """A whole spec. `body` starts on its line 3."""
    return HEADER + dedent(body).lstrip("\n")


def plan_of(body, version="1.0.0"):
    spec = read_spec(parse_yaml(spec_text(body).encode(), "matrix.yaml"))
    return make_plan(spec, Version.of_release(version))


def pretend_built(root, variant, libraries):
    """Put `libraries`, bytes by file name, where a build would, with their manifest."""
    folder = write_files(root / variant.out_dir, libraries)
    return write_manifest(root, variant, "pretend", [describe(folder, name, True) for name in libraries])


def findings_of(body):
    """What reading, planning and the spec rules say of a spec, whichever of them objects first."""
    try:
        return check_spec(plan_of(body))
    except Failure as failure:
        return list(failure.findings)


def large_spec(name):
    return (Path(__file__).with_name("specs") / f"{name}.yaml").read_text()
