"""`audit` beside auditwheel and llvm-objdump, on published wheels and the libraries in them."""

import subprocess
import zipfile

from benchmarks.harness import Comparison, side_by_side
from tests.support.published import download
from tests.support.tools import need

ARM_RUNTIME = "onnxruntime==1.22.0 manylinux_2_28_aarch64"
ARM_NUMPY = "numpy==2.2.6 manylinux2014_aarch64"
X86_RUNTIME = "onnxruntime==1.22.0 manylinux_2_28_x86_64"
X86_NUMPY = "numpy==2.2.6 manylinux2014_x86_64"
SMALL = "markupsafe==3.0.4 manylinux2014_x86_64"
MEGABYTE = 1e6


def measure(scratch):
    return [
        *(_beside_auditwheel(download(source)) for source in (ARM_RUNTIME, X86_NUMPY, SMALL)),
        _beside_objdump("AArch64", _libraries(ARM_RUNTIME, scratch / "a"), goal=10),
        _beside_objdump("AArch64", _libraries(ARM_NUMPY, scratch / "b"), goal=10),
        _beside_objdump("x86-64", _libraries(X86_RUNTIME, scratch / "c"), goal=10),
        _beside_objdump("x86-64", _libraries(X86_NUMPY, scratch / "d"), goal=10),
    ]


def _quietly(*command):
    return lambda: subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)


def _libraries(source, folder):
    with zipfile.ZipFile(download(source)) as wheel:
        wheel.extractall(folder)
    return source.partition("==")[0], sorted(folder.rglob("*.so*"))


def _beside_auditwheel(wheel):
    ours, theirs = side_by_side(
        _quietly(need("nativeship"), "audit", "--no-scan", wheel), _quietly(need("auditwheel"), "show", wheel)
    )
    with zipfile.ZipFile(wheel) as archive:
        size = sum(entry.file_size for entry in archive.infolist()) / MEGABYTE
    work = f"Audit the {wheel.name.partition('-')[0]} wheel ({size:.2g} MB unpacked) without the scan"
    return Comparison(work, ours, "auditwheel show", theirs, 2)


def _beside_objdump(arch, libraries, goal):
    project, files = libraries
    ours, theirs = side_by_side(
        _quietly(need("nativeship"), "audit", "--external", "*", *files),
        _quietly(need("llvm-objdump"), "-d", *files),
        runs=1,
    )
    size = sum(file.stat().st_size for file in files) / MEGABYTE
    work = f"Audit and scan the {arch} libraries of {project} ({size:.0f} MB)"
    return Comparison(work, ours, "llvm-objdump -d", theirs, goal)
