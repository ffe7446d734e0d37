"""From the bytes of matrix.yaml to a `Spec`, or to every error in it at once."""

from pathlib import Path

from nativeship.core.findings import Failure, Place, fail_on_errors
from nativeship.core.layout import SPEC_FILE
from nativeship.core.yamlfile import Node, read_yaml
from nativeship.spec.model import SPEC, Spec
from nativeship.spec.platforms import declared_values
from nativeship.spec.references import check_references
from nativeship.spec.shapes import Reading


def load_spec(root: Path) -> Spec:
    if not (root / SPEC_FILE).exists():
        advice = "run `nativeship init` to write one, or name its folder with `-C DIR`"
        if (root / "matrix.yml").exists():
            advice = f"rename matrix.yml to {SPEC_FILE}"
        raise Failure.of("no-spec", f"there is no {SPEC_FILE} in {root.resolve()}", help=advice)
    return read_spec(read_yaml(root / SPEC_FILE, SPEC_FILE))


def read_spec(document: Node) -> Spec:
    reading = Reading(declared_values(document))
    spec: Spec = reading.value(SPEC, document, SPEC_FILE, Place(SPEC_FILE, 1))
    if isinstance(spec, Spec):
        reading.findings += check_references(spec)
    fail_on_errors(sorted(reading.findings, key=lambda finding: finding.places[:1]))
    return spec
