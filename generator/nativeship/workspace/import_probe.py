"""Import an installed wheel. A script for the wheel's own environment, so it needs only Python 3.8.

Its arguments are the distribution, and the modules to import, joined by commas.
"""

import ctypes
import importlib
import importlib.machinery
import importlib.metadata
import sys
import traceback


def main(distribution: str, modules: str) -> None:
    for module in filter(None, modules.split(",")):
        importlib.import_module(module)
    # A package may import its extensions later, or fall back to Python code when they do not load.
    suffixes = tuple(each for each in importlib.machinery.EXTENSION_SUFFIXES if each != ".so")
    for file in (importlib.metadata.files(distribution) or ()) if modules else ():
        if file.name.endswith(suffixes):
            ctypes.CDLL(str(file.locate()))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as error:
        frames = [
            each for each in traceback.extract_tb(error.__traceback__) if "site-packages" in each.filename
        ]
        sys.exit(
            "".join([*traceback.format_list(frames), *traceback.format_exception_only(type(error), error)])
        )
