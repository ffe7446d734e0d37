"""What a job's `runs-on` labels say about its machine."""

import re

from nativeship.formats.workflows.evaluate import Partial

_HOSTED = r"(?:ubuntu|macos|windows)-(?:latest|[\d.]+)(?:-arm|-intel|-x?large)?"


def runner_architecture(labels: str) -> frozenset[str]:
    labels = labels.lower()
    if re.search(r"macos-(?:1[0-3]|\S+-large)|intel", labels):
        return frozenset({"x86_64"})
    if re.search(r"macos|(?<![a-z])arm|aarch64", labels):
        return frozenset({"aarch64"})
    return frozenset({"x86_64"} if re.search("ubuntu|windows", labels) else ())


def runner_context(labels: str) -> Partial:
    """The `runner` context. Only the labels of GitHub's own runners settle the architecture."""
    context = Partial(temp="/temp")
    for word, system in (("ubuntu", "Linux"), ("linux", "Linux"), ("macos", "macOS"), ("windows", "Windows")):
        if word in labels.lower():
            context["os"] = system
    if re.fullmatch(_HOSTED, labels):
        context["arch"] = "ARM64" if runner_architecture(labels) == {"aarch64"} else "X64"
    return context
