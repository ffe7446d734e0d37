"""A second start with each loader, beside a bare load of the same library, and JavaCPP's loader."""

import compileall
import os
import random
import sys
import zipfile
from functools import partial

from benchmarks.harness import Comparison, side_by_side
from tests.support.packages import packaged, unzipped
from tests.support.published import artifact
from tests.support.tools import run, write_files

BODY = """
targets: {os: linux, arch: x86_64, march: [baseline, x86-64-v2]}
packages:
  jars: {type: jar, coordinates: com.example:demo, loader: true, main: {os: linux}}
  wheels: {type: wheel, loader: true}
"""
MAIN = "public static void main(String[] arguments)"
PROGRAMS = {
    "Bare.java": f"public class Bare {{ {MAIN} {{ System.load(arguments[0]); }} }}",
    "Ours.java": f"public class Ours {{ {MAIN} {{ com.example.demo.NativeLoader.load(); }} }}",
    "Peer.java": f"""@org.bytedeco.javacpp.annotation.Platform(library = "demo")
        public class Peer {{ {MAIN} {{ org.bytedeco.javacpp.Loader.load(Peer.class); }} }}""",
}
RUNS = 21


def library_of_100_mb(variant, folder):
    """Only the variant that gets chosen is large. It compresses to about half, as machine code does."""
    size = 100_000_000 if variant.march != "baseline" else 16
    data = random.Random(0).randbytes(size).translate(bytes(range(16)) * 16)
    write_files(folder, {"data": data, "demo.s": '.section .rodata\n.incbin "data"\n'})
    run("gcc", "-shared", "-Wl,-z,noexecstack", "demo.s", "-o", "libdemo.so", cwd=folder)
    return ["libdemo.so"]


def measure(scratch):
    packages = packaged(scratch / "project", BODY, build=library_of_100_mb)
    library = next(packages.parent.glob("variants/*-v2/libdemo.so"))
    return [*java_starts(scratch, packages, library), python_start(scratch, packages, library)]


def java_starts(scratch, packages, library):
    """Each program runs from a jar, as applications do."""
    ours, javacpp = packages / "demo-1.0.0.jar", artifact("org.bytedeco:javacpp:1.5.10:jar")
    run("javac", "-cp", f"{ours}{os.pathsep}{javacpp}", *PROGRAMS, cwd=write_files(scratch, PROGRAMS))
    with zipfile.ZipFile(scratch / "app.jar", "w") as app:
        for path in scratch.glob("*.class"):
            app.write(path, path.name)
        app.write(library, "linux-x86_64/libdemo.so")

    def start(jar, *program):
        folders = [f"-Djava.io.tmpdir={scratch}", f"-Dorg.bytedeco.javacpp.cachedir={scratch / 'javacpp'}"]
        return partial(run, "java", *folders, "-cp", f"app.jar{os.pathsep}{jar}", *program, cwd=scratch)

    cached, bare, peer = side_by_side(
        start(ours, "Ours"), start(ours, "Bare", library), start(javacpp, "Peer"), runs=RUNS
    )
    work = "Second JVM start, 100 MB library"
    return [
        Comparison(work, cached, "A bare `System.load`", bare, 0.5),
        Comparison(work, cached, "JavaCPP 1.5.10", peer, 1),
    ]


def python_start(scratch, packages, library):
    site = write_files(scratch / "site", unzipped(next(packages.glob("*.whl"))))
    compileall.compile_dir(site, quiet=1)
    programs = ("import demo; demo.load()", f"import ctypes; ctypes.CDLL({str(library)!r})", "pass")
    starts = (partial(run, sys.executable, "-S", "-c", f"import os; {each}", cwd=site) for each in programs)
    ours, bare, empty = side_by_side(*starts, runs=RUNS)
    note = f"Python alone: {empty * 1000:.1f} ms"
    return Comparison("Python start with the loader", ours, "A bare `ctypes.CDLL`", bare, 0.7, note)
