from nativeship.plan.model import Plan


def preset_files(plan: Plan) -> dict[str, str]:
    return {}
