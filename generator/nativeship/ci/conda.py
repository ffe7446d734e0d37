"""A script that installs packages from conda-forge: `python conda.py LIBRARY_FOLDER PREFIX SPEC...`.

It runs in the runner's Python, with conda's own py-rattler library installed in LIBRARY_FOLDER.
"""

import asyncio
import os
import sys
from importlib import import_module


async def install(prefix: str, specs: list[str]) -> None:
    rattler = import_module("rattler")
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    asyncio.run(install(sys.argv[2], sys.argv[3:]))
    # py-rattler's threads may still run while Python shuts down, which then crashes.
    os._exit(0)
