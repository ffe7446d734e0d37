"""Put a pipeline's wheel builds together as variants."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from nativeship.adopt.draft import Block, Entry, uncommented
from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.python_tags import in_order, tidied
from nativeship.adopt.variants import DraftVariant
from nativeship.facts.load import load, numbers

ANY_PLATFORM = {"os": "any", "arch": "noarch"}
"""The axes of a wheel without native code."""
_LONGEST_JOB_MINUTES = 360
_OBSOLETE_VARIABLE = re.compile(
    r"ARCHFLAGS=|PYO3_CROSS\w*=|UV_SYSTEM_PYTHON=|RUSTFLAGS=.*profile-use|PATH=(?!.*\$\{PATH\})"
)
"""What served cross-compiling, the runner's Python or a dropped profile, or would hide nativeship's tools."""


def wheel_identity(variant: DraftVariant) -> object:
    """Equal for the builds of one platform that can be one variant, whatever their Pythons."""
    settings = variant.settings
    keys = ["id", "source", "glibc", "macos", "config-settings"]
    keys.append("container" if _has_script_in_container(settings) else "command")
    # Kept steps cannot share a job if their ids would clash.
    has_ids = "command" in settings and any("id" in step for step in uncommented(settings.get("setup", ())))
    return [settings.get(key) for key in (*keys, *(("python",) if has_ids else ()))]


def add_wheels(variant: DraftVariant, other: DraftVariant, keeps_step: bool) -> None:
    """Let a variant also build the wheels of another with the same identity."""
    ours, theirs = variant.settings, other.settings
    if not set(theirs.get("python", ())) - set(ours.get("python", ())):
        return
    ours["python"] = in_order([*ours["python"], *theirs["python"]])
    if groups := " ".join(each.get("env", {}).get("CIBW_ENABLE", "") for each in (ours, theirs)).split():
        ours["env"] = {**ours.get("env", {}), "CIBW_ENABLE": " ".join(sorted(set(groups)))}
    if "timeout-minutes" in ours and "timeout-minutes" in theirs:
        minutes = int(ours["timeout-minutes"]) + int(theirs["timeout-minutes"])
        ours["timeout-minutes"] = str(min(minutes, _LONGEST_JOB_MINUTES))
    if _has_script_in_container(ours):
        (*first, _), second = (each["command"][-1].splitlines() for each in (ours, theirs))
        shared = next((at for at, line in enumerate(first) if second[at : at + 1] != [line]), len(first))
        ours["command"] = [*ours["command"][:-1], "\n".join([*first, *second[shared:]])]
    elif keeps_step:
        *before, last = theirs["setup"]
        ours["setup"] += [
            *(step for step in before if uncommented(step) not in uncommented(ours["setup"])),
            last,
        ]


def _has_script_in_container(settings: Entry) -> bool:
    return "container" in settings and "\n" in "".join(settings.get("command", ()))


def tidy(variant: DraftVariant) -> None:
    if "python" in variant.settings:
        variant.settings = tidied({"arch": variant.axes["arch"], **variant.settings})
        del variant.settings["arch"]
        env = variant.settings.get("env", {})
        for name in [name for name, value in env.items() if _OBSOLETE_VARIABLE.match(f"{name}={value}")]:
            del env[name]
        variant.settings = {key: value for key, value in variant.settings.items() if value != {}}


def explanations(variants: Iterable[DraftVariant]) -> dict[str, str]:
    """Comments for the spec, by top-level key."""
    if not any({"python", "command"} <= each.settings.keys() for each in variants):
        return {}
    return {
        "targets": "Variants with a `command` keep your own tool, for wheels that nativeship does not build."
    }


def declared_platforms(variants: Iterable[DraftVariant]) -> Entry:
    """The spec's `platforms`, for iOS wheels and for wheels without native code."""
    tags: dict[str, dict[str, str]] = {}
    for variant in (each for each in variants if "python" in each.settings and not each.is_supported):
        system, arch = variant.axes["os"], variant.axes["arch"]
        oldest = variant.settings.get("env", {}).get(
            "IPHONEOS_DEPLOYMENT_TARGET", load("cibuildwheel")["ios"]
        )
        # https://peps.python.org/pep-0730/#packaging
        tag = "any" if system == ANY_PLATFORM["os"] else "ios_{}_{}_".format(*numbers(oldest)) + arch
        tags.setdefault(system, {})[arch] = tag
    return {
        name: Block({"architectures": list(each), "wheel-tags": Block(each)}) for name, each in tags.items()
    }


def is_removed(variant: DraftVariant, calls: Iterable[ProgramRun]) -> bool:
    """Whether a job deletes a platform's wheels before it publishes, as `rm dist/*wasm32.whl` does."""
    system, arch = variant.axes["os"], variant.axes["arch"]
    prefixes = {"pyodide": ["pyodide", "pyemscripten"], "android": ["android"], "ios": ["ios"]}.get(
        system, []
    )
    names = [f"name-1-cp3-cp3-{prefix}_1_0_{arch}.whl" for prefix in prefixes]
    removals = (call for call in calls if call.runs("rm") or (call.runs("find") and call.has("-delete")))
    globs = [word.rpartition("/")[2] for call in removals for word in call.words[1:]]
    # A glob that takes every wheel only clears a folder.
    narrow = [glob for glob in globs if not fnmatchcase("name-1-cp3-cp3-win32.whl", glob)]
    return any(fnmatchcase(name, glob) for name in names for glob in narrow)
