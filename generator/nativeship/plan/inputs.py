"""The tracked files that count for a variant's build before anything is known about what it reads."""

import posixpath
import re

from nativeship.checkout.documentation import is_documentation
from nativeship.checkout.globs import Tree
from nativeship.checkout.state import Checkout
from nativeship.core.layout import DESCRIPTORS_DIRS, SPEC_FILE
from nativeship.core.yamlfile import texts_in
from nativeship.model.generated import is_generated
from nativeship.model.plan import Plan
from nativeship.model.variant import Variant
from nativeship.plan.tool import tool_path

_PATH = re.compile(r"[\w.@+/-]+")
# A command that installs or downloads, and reads no file of the project but those that it names.
_INSTALLS = re.compile(
    r"(sudo( -\S+)* )?(\w+=\S* )*"
    r"(apt(-get|-key)?|add-apt-repository|dpkg|dnf|yum|apk|choco|winget|brew (install|update|upgrade)"
    r"|rustup (target|toolchain|component)|sdkmanager|(python3? -m )?pipx?3? install(?!.* (\.|-e))"
    r"|curl|wget|echo)( [^`(<*]*)?"
)


def source_tree(checkout: Checkout) -> Tree:
    """Without matrix.yaml and generated files: what they say of a variant is in its settings."""

    def is_ours(path: str) -> bool:
        return path == SPEC_FILE or (
            path.partition("/")[0] in DESCRIPTORS_DIRS and is_generated(checkout.root / path)
        )

    return Tree({path: state for path, state in checkout.tracked.items() if not is_ours(path)})


def possible_inputs(tree: Tree) -> list[str]:
    """Every file that could feed a build, in the whole repository."""
    return sorted(path for path in tree.files if not is_documentation(path))


def declared_inputs(plan: Plan, variant: Variant, checkout: Checkout, tree: Tree) -> list[str]:
    """`inputs`, with the scripts and local actions that its settings name, and the tool's own source."""
    settings = variant.settings
    steps = (*settings.setup, *settings.after)
    commands = texts_in([steps, settings.command, settings.test, settings.sign])
    words = {posixpath.normpath(word).lstrip("/") for text in commands for word in _PATH.findall(text)}
    scripts = sorted(word for word in words if word in tree.files)
    # GitHub looks for a local action from the repository's root.
    local = (uses for step in steps if (uses := str(step.get("uses"))).startswith("./"))
    actions = filter(None, (checkout.name_of(checkout.top / uses) for uses in local))
    return [*settings.inputs, *scripts, *actions, *filter(None, [settings.prepare, _tool_source(plan)])]


def has_opaque_steps(variant: Variant) -> bool:
    """Whether something that is not watched may read any of the project's files before or after its build."""
    settings = variant.settings
    steps = (*settings.setup, *settings.after)
    scripts = (str(step.get("run") or "").replace("\\\n", " ") for step in steps)
    commands = (each.strip() for script in scripts for each in re.split(r"[\n;|]|&&", script))
    return (
        bool(settings.prepare)
        or any(str(step.get("uses")).startswith(("./", "$/")) for step in steps)
        or not all(_INSTALLS.fullmatch(each) for each in commands if each and not each.startswith("#"))
    )


def _tool_source(plan: Plan) -> str | None:
    path = tool_path(plan.spec)
    return "generator" if path and posixpath.normpath(path) == "." else path
