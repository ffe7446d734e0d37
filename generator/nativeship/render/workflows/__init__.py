from pathlib import Path

from nativeship.plan.model import Plan


def workflow_files(plan: Plan, root: Path) -> dict[str, str]:
    return {}
