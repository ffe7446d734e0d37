"""Put a pipeline's wheel builds together as variants."""

from collections.abc import Iterable

from nativeship.adopt.draft import Block, Entry, uncommented
from nativeship.adopt.python_tags import in_order, tidied
from nativeship.adopt.variants import DraftVariant
from nativeship.facts.load import load, numbers

_NEWEST_DEFAULT_MACOS = (10, 15)


def wheel_identity(variant: DraftVariant) -> object:
    """Equal for the builds of one platform that can be one variant, whatever their Pythons."""
    settings = variant.settings
    # By default the oldest macOS depends on the Python, and one variant for the oldest of them serves all.
    is_default = "command" not in settings and numbers(settings.get("macos", "99")) <= _NEWEST_DEFAULT_MACOS
    keys = ("id", "glibc", "config-settings", "command", *(() if is_default else ("macos",)))
    return [settings.get(key) for key in keys]


def add_wheels(variant: DraftVariant, other: DraftVariant, keeps_step: bool) -> None:
    """Let a variant also build the wheels of another with the same identity."""
    ours, theirs = variant.settings, other.settings
    if not set(theirs.get("python", ())) - set(ours.get("python", ())):
        return
    ours["python"] = in_order([*ours["python"], *theirs["python"]])
    if "macos" in ours:
        ours["macos"] = min(ours["macos"], theirs["macos"], key=numbers)
    if groups := " ".join(each.get("env", {}).get("CIBW_ENABLE", "") for each in (ours, theirs)).split():
        ours["env"] = {**ours.get("env", {}), "CIBW_ENABLE": " ".join(sorted(set(groups)))}
    if keeps_step:
        *before, last = theirs["setup"]
        ours["setup"] += [
            *(step for step in before if uncommented(step) not in uncommented(ours["setup"])),
            last,
        ]


def tidy(variant: DraftVariant) -> None:
    if "python" in variant.settings:
        variant.settings = tidied({"arch": variant.axes["arch"], **variant.settings})
        del variant.settings["arch"]


def declared_platforms(variants: Iterable[DraftVariant]) -> Entry:
    """The spec's `platforms`, for cibuildwheel's iOS wheels. Their tags follow PEP 730."""
    tags = {}
    for variant in (each for each in variants if each.axes["os"] == "ios"):
        oldest = variant.settings.get("env", {}).get(
            "IPHONEOS_DEPLOYMENT_TARGET", load("cibuildwheel")["ios"]
        )
        tags[variant.axes["arch"]] = "ios_{}_{}_".format(*numbers(oldest)) + variant.axes["arch"]
    return {"ios": Block({"architectures": list(tags), "wheel-tags": Block(tags)})} if tags else {}
