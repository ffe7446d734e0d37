"""Recognise the test of the CPU that the NDK links into nearly every AArch64 library for its atomics helpers.

It calls `getauxval`, and then `__system_property_get` to rule out one faulty SoC (`init_have_lse_atomics` in
compiler-rt). It guards nothing but the helpers.
"""

import numpy as np

from nativeship.audit.scan import aarch64
from nativeship.audit.scan.addresses import Addresses
from nativeship.audit.scan.paths import Walker

_MAX_DISTANCE = 96
"""The two calls are about 50 bytes apart."""


def only_helpers_call_getauxval(walker: Walker) -> bool:
    """Whether the library's only call of `getauxval` is the one in the NDK's test."""
    if not {"getauxval", "__system_property_get"} <= set(walker.links.imports.values()):
        return False
    found = [aarch64.calls(chunk) for chunk in walker.chunks()]
    sites, targets = map(np.concatenate, zip(*found, strict=True))
    names = {at: walker.links.imports.get(walker.slot_at(at)) for at in np.unique(targets).tolist()}

    def calls_of(name: str) -> Addresses:
        found: Addresses = sites[np.isin(targets, [target for target in names if names[target] == name])]
        return found

    tests, checks = calls_of("getauxval"), calls_of("__system_property_get")
    is_followed = np.searchsorted(checks, tests + _MAX_DISTANCE) > np.searchsorted(checks, tests)
    return len(tests) == 1 and bool(is_followed[0])
