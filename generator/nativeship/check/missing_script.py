"""The script that `prepare` names does not exist, so every build that has it would fail.

Give its path from the folder of matrix.yaml. A path that holds `${VAR}`, or that a `setup` step, a job or a
submodule may supply, is not checked.
"""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath

from nativeship.check.missing_source import supplied_later
from nativeship.core.findings import Finding
from nativeship.core.yamlfile import places_of, texts_in
from nativeship.model.plan import Plan

RULE = "missing-script"


def check(plan: Plan, root: Path) -> Iterator[Finding]:
    missing = {
        script: None
        for variant in plan.variants
        if (script := variant.settings.prepare) and "${" not in script and not (root / script).is_file()
        if not (variant.settings.setup and (script.startswith("/") or PureWindowsPath(script).is_absolute()))
        if not any(PurePosixPath(script).name in text for text in texts_in(variant.settings.setup))
    }
    supplied = supplied_later(plan, root) if missing else []
    for script in missing:
        if not any(map(PurePosixPath(script).is_relative_to, supplied)):
            advice = "give its path from the folder of matrix.yaml"
            yield Finding(RULE, f"`prepare`: {script} does not exist", places_of(script), advice)
